// What the passes are held to, on whole kernels.

#include <fmt/core.h>
#include <gmock/gmock.h>

#include "compiler/compiler.h"
#include "runtime/load_program.h"
#include "tests/compiler/back_end/pass_harness.h"
#include "tests/oracle/oracle.h"

namespace qpulab::testing {
namespace {

using ::testing::HasSubstr;

runtime::LaunchFile benchmark(const std::string& name) {
    return runtime::read_launch_file(fmt::format("{}/kernels/bench/{}.toml", QPULAB_SOURCE_DIR, name));
}

std::size_t constant_loads(const isa::Variant& variant, std::optional<std::uint32_t> bits = {}) {
    return std::ranges::count_if(variant.code, [&](std::uint64_t word) {
        const isa::Instruction instruction = isa::decode(word);
        return instruction.signal == isa::Signal::load_immediate &&
               bits.value_or(instruction.immediate) == instruction.immediate;
    });
}

TEST(MergeConstants, LoadsAtMost25InRepeatedConstants) {
    const runtime::LaunchFile launch = benchmark("repeated_constants");
    const auto loads = [&](const compiler::Options& options) {
        return constant_loads(
            compiler::compile(*runtime::read_source(launch.source), runtime::options_for(launch, options))
                .output.kernels[0]
                .variants[0]);
    };
    EXPECT_LE(loads({}), 25);
    EXPECT_GT(loads({.disabled_passes = {"merge-constants"}}), loads({}));
}

TEST(MergeConstants, LoadsOnceWhatALoopAddsToFourAdjacentFloats) {
    const compiler::Source source{"k.cl", R"(kernel void k(global float* data, int count) {
        for (int i = 0; i < count; ++i) {
            global float* four = data + 4 * (i * get_global_size(0) + get_global_id(0));
            four[0] += 129.0f; four[1] += 129.0f; four[2] += 129.0f; four[3] += 129.0f;
        }
    })"};
    EXPECT_EQ(constant_loads(compiler::compile(source, {}).output.kernels[0].variants[0],
                             std::bit_cast<std::uint32_t>(129.0F)),
              1);
}

TEST(MergeConstants, SpillsNothingInAKernelWithMoreConstantsThanRegisters) {
    std::string body;
    for (std::uint32_t use = 0; use < 240; ++use)
        body += fmt::format("x = rotate(x, 5u) {} {}u;\n", use % 2 == 0 ? '+' : '^', 100003 * (use % 120 + 1));
    const auto results = expect_matches_pocl(KernelText{"kernel void k(global uint* out, int passes) { uint x = "
                                                        "get_global_id(0); for (int i = 0; i < passes; ++i) {" +
                                                            body + "} out[get_global_id(0)] = x; }",
                                                        "global = [16]\nargs = { out = { count = 16 }, passes = 3 }"},
                                             {{}});
    EXPECT_EQ(results[0].report.code.spills, 0);
}

// Twenty of them shift the table and take the sample in.
TEST(Coalesce, ShiftsTheTableOfShiftWindowWithOneMoveForEachEntry) {
    const runtime::LaunchFile launch = benchmark("shift_window");
    const auto moves_in_a_pass = [&](const compiler::Options& options) {
        const isa::Program program =
            compiler::compile(*runtime::read_source(launch.source), runtime::options_for(launch, options)).output;
        const runtime::RunResult result = runtime::finish_launch(prepare_launch(launch, program, {}));
        EXPECT_EQ(result.report.code.spills, 0);
        constexpr double passes = 16 * 6 * 8;  // groups, frames, samples
        return static_cast<double>(result.report.executed.moves) / passes;
    };

    EXPECT_LE(moves_in_a_pass({}), 24);
    EXPECT_GT(moves_in_a_pass({.disabled_passes = {"coalesce"}}), 50);
}

TEST(Remarks, NameTheVariable) {
    const compiler::Source source{"k.cl", R"(kernel void k(global uint* out, uint count) {
        uint older = get_global_id(0), newer = 1;
        for (uint i = 0; i < count; ++i) { uint next = older ^ (newer * 3); older = newer; newer = next; }
        out[get_global_id(0)] = older;
    })"};
    EXPECT_THAT(compiler::compile(source, {.level = 1, .remarks = {"coalesce"}}).warnings, HasSubstr("older (%"));
}

}  // namespace
}  // namespace qpulab::testing
