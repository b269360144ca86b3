#include "runtime/run.h"

#include <fmt/core.h>

#include <algorithm>

#include "runtime/cpu_timer.h"
#include "runtime/data/npy.h"
#include "runtime/launch_checks.h"
#include "runtime/load_program.h"
#include "runtime/printf.h"
#include "runtime/report/lane_sampler.h"
#include "runtime/report/text.h"
#include "runtime/vc4c/dispatch.h"
#include "support/files.h"

namespace qpulab::runtime {
namespace {

void upload_buffers(PreparedLaunch& launch) {
    emulator::Memory& memory = launch.machine.memory();
    for (const Buffer& buffer : launch.arguments.buffers) {
        launch.addresses.push_back(set_aside(memory, buffer.name, buffer.bytes.size()));
        memory.write(launch.addresses.back(), std::as_bytes(std::span(buffer.bytes)));
    }
}

/// A variant that keeps local memory in the VPM reads and rewrites whole rows, so no check could tell its accesses
/// apart.
void keep_checkable_variants(isa::Kernel& kernel, const LaunchFile& file) {
    std::erase_if(kernel.variants, [](const isa::Variant& variant) { return variant.guard.local_in_vpm; });
    if (kernel.variants.empty())
        file.fail_at("source", "--check needs a variant that keeps local memory out of the VPM");
}

void prepare_kernel(PreparedLaunch& launch, const LaunchFile& file, std::uint32_t qpus) {
    if (!file.range) file.settings.fail("the launch file gives no range: add global = [WORK_ITEMS] above [args]");
    const bool is_vc4c = launch.variant().vc4c.has_value();
    if (const auto fault = is_vc4c ? vc4c::launch_fault(launch.kernel, *file.range, qpus)
                                   : launch_fault(launch.kernel, *file.range, {}, qpus)) {
        file.fail_at(file.range->local ? "local" : "global", *fault);
    }
    launch.arguments = read_arguments(file, launch.kernel);
    upload_buffers(launch);

    std::vector<Argument> arguments;
    for (const auto& parameter : launch.arguments.parameters) {
        if (const auto* buffer = std::get_if<BufferIndex>(&parameter)) {
            const auto size = static_cast<std::uint32_t>(launch.arguments.buffers[buffer->index].bytes.size());
            arguments.emplace_back(BufferArgument{launch.addresses[buffer->index], size});
        } else if (const auto* local = std::get_if<LocalArgument>(&parameter)) {
            arguments.emplace_back(*local);
        } else {
            arguments.emplace_back(std::get<Bytes>(parameter));
        }
    }
    const auto load = is_vc4c ? vc4c::load_kernel : load_kernel;
    launch.dispatch = load(launch.machine.memory(), launch.kernel, *file.range, arguments, qpus);
}

void prepare_assembly(PreparedLaunch& launch, const LaunchFile& file, std::uint32_t programs) {
    launch.arguments = read_assembly_arguments(file, programs);
    upload_buffers(launch);

    std::vector<std::vector<std::uint32_t>> uniforms;
    for (const auto& stream : launch.arguments.uniforms) {
        std::vector<std::uint32_t>& words = uniforms.emplace_back();
        for (const auto& word : stream) {
            const auto* buffer = std::get_if<BufferIndex>(&word);
            words.push_back(buffer != nullptr ? launch.addresses[buffer->index] : std::get<std::uint32_t>(word));
        }
    }
    launch.dispatch = load_code(launch.machine.memory(), launch.variant().code, uniforms);
}

void check_expectations(const Arguments& arguments, Report& report) {
    for (const Expectation& expectation : arguments.expectations) {
        const Buffer& buffer = arguments.buffers[expectation.buffer];
        if (const auto difference = describe_difference(buffer, expectation.bytes, expectation.tolerance)) {
            report.diagnostics.push_back(
                {.kind = "wrong-result", .message = *difference, .source = expectation.position});
        } else {
            report.matched.push_back(buffer.name);
        }
    }
}

void add_printed(const PreparedLaunch& launch, Report& report) {
    Printed printed = read_printed(launch.machine.memory(), launch.dispatch);
    report.printed = std::move(printed.text);
    if (!printed.is_cut_short) return;
    report.diagnostics.push_back({.severity = emulator::Severity::warning,
                                  .kind = "printf-limit",
                                  .message = "printf's buffer was full, so the output is cut short"});
}

}  // namespace

std::string shape_of(const Dispatch& dispatch) {
    if (!dispatch.plan) return count_of(dispatch.uniforms.size(), "program");
    const Range& range = dispatch.plan->range;
    if (volume(range.global) == 1) return "1 work-item";
    std::string shape = format_extent(range.global, range.dimensions) + " work-items";
    if (dispatch.plan->tiling != isa::Tiling::groups) return shape;
    return fmt::format("{} in groups of {}", shape, format_extent(*range.local, range.dimensions));
}

PreparedLaunch prepare_launch(const LaunchFile& launch, const isa::Program& program, const SimulationOptions& options) {
    PreparedLaunch prepared{.machine = emulator::Machine(options.board, options.machine()),
                            .timed = options.timed,
                            .check = options.check,
                            .jitter = options.jitter,
                            .on_progress = options.on_progress,
                            .kernel = kernel_for(launch, program)};
    if (options.check) keep_checkable_variants(prepared.kernel, launch);
    const std::optional<std::uint32_t> qpus = options.qpus ? options.qpus : launch.qpus;
    if (prepared.variant().tiling == isa::Tiling::none) {
        prepare_assembly(prepared, launch, qpus.value_or(1));
    } else {
        prepare_kernel(prepared, launch, qpus.value_or(max_qpus));
    }
    prepared.dispatch.start(prepared.machine);
    return prepared;
}

RunResult finish_launch(PreparedLaunch launch) {
    const CpuTimer timer;
    std::optional<LaunchChecks> checks;
    if (launch.check) checks.emplace(launch);
    WatchedRun run(launch.machine, launch.on_progress,
                   [&] { return share_done(launch.machine, launch.variant(), launch.dispatch); });
    const auto lanes_in_mask = run_sampling_lanes(run, launch.variant(), launch.dispatch);
    for (std::size_t round = 1;
         round < launch.dispatch.rounds() && launch.machine.status() == emulator::Status::finished; ++round) {
        launch.dispatch.start(launch.machine, round);
        run.run_until();
    }
    if (checks) checks->finish();
    const double simulate_seconds = timer.seconds();

    Report report = make_report(launch.machine, launch.variant(), launch.dispatch.code);
    if (run.is_interrupted()) add_interruption(report, launch.machine, launch.variant().debug, launch.dispatch.code);
    report.kernel = launch.kernel.name;
    report.shape = shape_of(launch.dispatch);
    report.timed = launch.timed;
    report.jitter = launch.jitter;
    report.lanes_in_mask = lanes_in_mask;
    report.simulate_seconds = simulate_seconds;
    add_printed(launch, report);

    std::vector<Buffer>& buffers = launch.arguments.buffers;
    for (std::size_t i = 0; i < buffers.size(); ++i) {
        launch.machine.memory().read(launch.addresses[i], std::as_writable_bytes(std::span(buffers[i].bytes)));
    }
    if (launch.machine.status() == emulator::Status::finished) check_expectations(launch.arguments, report);
    return {.report = std::move(report), .buffers = std::move(buffers)};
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
