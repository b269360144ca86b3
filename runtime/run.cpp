#include "runtime/run.h"

#include <algorithm>

#include "runtime/cpu_timer.h"
#include "runtime/data/npy.h"
#include "runtime/load_program.h"
#include "support/files.h"

namespace qpulab::runtime {

PreparedLaunch prepare_launch(const LaunchFile& launch, const isa::Program& program, const SimulationOptions& options) {
    isa::Kernel kernel = kernel_for(launch, program);
    if (options.check) keep_checkable_variants(kernel);
    if (kernel.variants.empty())
        launch.fail_at("source", "--check needs a variant that keeps local memory out of the VPM");

    const bool is_assembly = kernel.variants.front().tiling == isa::Tiling::none;
    const std::uint32_t qpus = options.qpus.value_or(launch.qpus.value_or(is_assembly ? 1 : max_qpus));
    if (is_assembly) return prepare_launch(std::move(kernel), read_assembly_arguments(launch, qpus), {}, qpus, options);

    if (!launch.range) launch.settings.fail("the launch file gives no range: add global = [WORK_ITEMS] above [args]");
    if (const auto fault = why_unlaunchable(kernel, *launch.range, qpus))
        launch.fail_at(launch.range->local ? "local" : "global", *fault);
    Arguments arguments = read_arguments(launch, kernel);
    return prepare_launch(std::move(kernel), std::move(arguments), launch.range, qpus, options);
}

RunResult run_launch(const LaunchFile& launch, const compiler::Options& compilation,
                     const SimulationOptions& simulation,
                     const std::function<void(const PreparedLaunch&)>& on_prepared) {
    const CpuTimer timer;
    LoadedProgram loaded = load_program(launch, options_for(launch, compilation));
    const double compile_seconds = timer.seconds();

    PreparedLaunch prepared = prepare_launch(launch, loaded.program, simulation);
    if (on_prepared) on_prepared(prepared);
    RunResult result = finish_launch(std::move(prepared));
    result.report.compile_seconds = compile_seconds;
    result.warnings = std::move(loaded.warnings);
    return result;
}

std::filesystem::path saved_path(const Buffer& buffer, const std::filesystem::path& folder) {
    std::string name = buffer.name;
    std::ranges::replace(name, '/', '_');  // a launch file can give a buffer any name
    return folder / (name + ".npy");
}

void save_buffers(const std::vector<Buffer>& buffers, const std::filesystem::path& folder) {
    create_folder(folder);
    for (const Buffer& buffer : buffers) write_file(saved_path(buffer, folder), encode_npy(buffer));
}

}  // namespace qpulab::runtime
