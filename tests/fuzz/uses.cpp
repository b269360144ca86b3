#include "tests/fuzz/uses.h"

#include <algorithm>

#include "isa/disassembler.h"
#include "isa/program_file.h"
#include "runtime/launch/draft.h"
#include "runtime/report/json.h"
#include "runtime/report/text.h"
#include "support/error.h"
#include "tests/fuzz/harness.h"

namespace qpulab::fuzz {
namespace {

/// Inputs can name any file, and none is to be read.
std::string any_line(const std::string& /*file*/, std::uint32_t /*line*/) { return "\tsource();"; }

bool has_large_buffer(const runtime::Setting& setting) {
    const bool is_large = setting.key == "count" && setting.kind == runtime::Setting::Kind::integer &&
                          setting.value > 8192 && setting.value <= runtime::max_buffer_bytes;
    return is_large || std::ranges::any_of(setting.items, has_large_buffer);
}

}  // namespace

void use_as_text(const isa::Program& program) {
    (void)isa::listing(program, any_line);
    (void)runtime::to_json(program, 0);
    if (program.kernels.front().variants.front().vc4c) return;
    const std::string file = isa::to_program_file(program);
    try {
        require(isa::to_program_file(isa::parse_program_file(file, "stored")) == file, "a program file loses nothing");
    } catch (const InputError& refusal) {
        require(false, std::string("a program file that we wrote opens, for ") + refusal.what());
    }
}

void use_launch(const runtime::LaunchFile& launch, const isa::Program& program, std::size_t variety) {
    if (has_large_buffer(launch.settings)) return;
    const runtime::SimulationOptions options{.timed = variety % 3 != 0, .max_cycles = 2000, .check = variety % 4 == 0};
    use_result(runtime::finish_launch(runtime::prepare_launch(launch, program, options)));
}

void use_program(const isa::Program& program, std::size_t variety) {
    if (program.kernels.empty()) return;
    use_as_text(program);
    const runtime::Draft draft = runtime::draft_launch(program.kernels.front(), "kernel", {.side = 4, .integer = 4});
    use_launch(runtime::parse_launch_file(runtime::to_launch_file(draft), "launch.toml"), program, variety);
}

void use_result(const runtime::RunResult& result) {
    (void)runtime::to_text(result.report);
    (void)runtime::to_text(result.report.diagnostics, any_line);
    (void)runtime::to_json(result.report);
}

std::vector<std::filesystem::path> sample_kernels() {
    std::vector<std::filesystem::path> paths;
    for (const char* name : {"bench/saxpy", "bench/gcd", "bench/histogram", "bench/struct_args", "cases/local_arg_sum",
                             "cases/constant_struct_copy"}) {
        paths.push_back(std::filesystem::path(QPULAB_SOURCE_DIR) / "kernels" / (std::string(name) + ".cl"));
    }
    return paths;
}

}  // namespace qpulab::fuzz
