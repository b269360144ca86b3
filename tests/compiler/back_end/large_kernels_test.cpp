// The ways that the compiler saves time on large kernels must not change what it finds.

#include <fmt/core.h>
#include <gmock/gmock.h>

#include <ranges>
#include <set>

#include "compiler/compiler.h"
#include "compiler/mir/liveness.h"
#include "compiler/mir/parse.h"
#include "tests/compiler/back_end/pass_harness.h"
#include "tests/oracle/oracle.h"

namespace qpulab::testing {
namespace {

/// `pattern` once for each number below `count`, which is its argument.
std::string repeated(int count, const std::string& pattern) {
    std::string text;
    for (int i = 0; i < count; ++i) text += fmt::format(fmt::runtime(pattern), i) + "\n";
    return text;
}

const KernelText long_lived_values{
    "kernel void k(global const uint* in, global uint* out) { const uint id = get_global_id(0); uint last = id;\n" +
        repeated(150, "uint v{0} = in[id + {0}];") + "for (uint round = 0; round < in[id] % 3; ++round) {\n" +
        repeated(150, "for (uint i = 0; i < (last + {0}) % 3; ++i) last = v{0} += last * {0}7;") + "}\n" +
        repeated(150, "last = 3 * last + v{0};") + "out[id] = last; }",
    "global = [20]\nargs = { in = { count = 170, fill = 'random' }, out = { count = 20 } }"};

using Values = std::set<mir::ValueId>;

/// By the textbook's equations.
Values live_before(const mir::Block& block, Values live) {
    for (const mir::Instruction& instruction : block.instructions | std::views::reverse) {
        if (instruction.result.needs_location()) live.erase(instruction.result.number);
        mir::for_each_use(instruction, [&](const mir::Operand& operand) {
            if (operand.needs_location()) live.insert(operand.number);
        });
    }
    for (const mir::Phi& phi : block.phis) live.erase(phi.result.number);
    return live;
}

TEST(LargeKernels, LivenessInBatchesIsTheLeastSolutionOfItsEquations) {
    const compiler::Options options{.level = 0, .guards = {{}}, .stop_after = "build-ssa"};
    const mir::Function function =
        mir::parse(compiler::compile_to_machine_ir({"k.cl", long_lived_values.source}, options).output, "k.mir").at(0);
    const mir::ControlFlow flow(function);
    std::vector<Values> live_in(function.blocks.size());
    std::vector<Values> live_out(function.blocks.size());
    for (bool changed = true; std::exchange(changed, false);) {
        for (const mir::BlockId id : flow.order() | std::views::reverse) {
            for (const mir::BlockId successor : function.blocks[id].successors) {
                live_out[id].insert(live_in[successor].begin(), live_in[successor].end());
                for (const mir::Phi& phi : function.blocks[successor].phis) {
                    if (phi.input_from(id).needs_location()) live_out[id].insert(phi.input_from(id).number);
                }
            }
            const Values before = live_before(function.blocks[id], live_out[id]);
            changed |= std::exchange(live_in[id], before) != before;
        }
    }
    const mir::Liveness liveness(function, flow);
    EXPECT_GT(std::ranges::max(live_in, {}, &Values::size).size(), 150);
    for (const mir::BlockId id : flow.order()) {
        ASSERT_TRUE(std::ranges::equal(liveness.live_in(id), live_in[id])) << id;
        ASSERT_TRUE(std::ranges::equal(liveness.live_out(id), live_out[id])) << id;
    }
}

TEST(LargeKernels, ManyValuesSpillRightlyAcrossManyBlocks) { expect_matches_pocl(long_lived_values, {{.level = 2}}); }

TEST(LargeKernels, AHugeOneKeepsOnlyTheGeneralVariantAndThatOfItsLaunch) {
    const auto guards_of = [](int statements, compiler::Options options) {
        options.stop_after = "select";
        const std::string source = "kernel void k(global int16* p) { int16 v = p[get_global_id(0)];\n" +
                                   repeated(statements, "v = v.s123456789abcdef0 / (v + {0});") + "*p = v; }";
        options.lanes = compiler::LaneUse::vector;
        std::vector<isa::Guard> guards;
        for (const auto& function : mir::parse(compile_to_machine_ir({"k.cl", source}, options).output, "k.mir"))
            guards.push_back(function.variant.guard);
        return guards;
    };
    using ::testing::ElementsAre;
    const isa::Guard general;
    const isa::Guard distinct{.distinct_buffers = true};
    const isa::Guard of_launch{.local_size = isa::Extent{4, 1, 1}, .distinct_buffers = true};
    EXPECT_THAT(guards_of(10, {}), ElementsAre(distinct, general));
    EXPECT_THAT(guards_of(60, {}), ElementsAre(general));
    EXPECT_THAT(guards_of(60, {.guards = {of_launch, distinct, general}}), ElementsAre(of_launch, general));
    EXPECT_THAT(guards_of(60, {.disabled_passes = {"limit-variants"}}), ElementsAre(distinct, general));
}

TEST(LargeKernels, OnlySoManyLoopsAreUnrolledToOverlapTheirLoads) {
    const auto loads_added = [](int loops) {
        const compiler::Source source{
            "k.cl", "kernel void k(global int* p, int n) { int x = get_global_id(0), sum = 0;" +
                        repeated(loops, "for (int i = 0; i < n + {0}; ++i) sum = 3 * sum + p[x + i];") +
                        "p[x] = sum; }"};
        const auto loads_after = [&](const char* pass) {
            return occurrences(compile_to_llvm_ir(source, {.stop_after = pass}).output, " = load ");
        };
        return loads_after("overlap-loads") - loads_after("pair-rows");
    };
    EXPECT_EQ(loads_added(40), 16 * loads_added(2));
    EXPECT_GT(loads_added(2), 0);
}

// Over 50,000 operations as Clang writes them, nearly all of them loads and stores of the copies.
TEST(LargeKernels, FunctionsThatAreShrunkBeforeInliningStillWriteThroughTheirPointers) {
    expect_matches_pocl(
        KernelText{"void stir(uint* state, uint word) { uint a = *state, b = word;" + repeated(100, "a = a; b = b;") +
                       "*state = rotate(a, 5u) + b; }\n"
                       "kernel void k(global uint* out) { uint state = get_global_id(0);" +
                       repeated(150, "stir(&state, {0});") + "out[get_global_id(0)] = state; }",
                   "options = '-w'\nglobal = [20]\nargs.out = { count = 20 }"},
        {{.level = 2}});
}

TEST(LargeKernels, TheVariablesOfACallEndWithIt) {
    const compiler::Source source{"k.cl", R"(
        uint steps_from(uint start) {
            uint steps = 0;
            for (uint n = start; n > 1; n /= 3) ++steps;
            return steps;
        }
        kernel void k(global uint* out) {
            const uint id = get_global_id(0), steps = steps_from(id);
            for (uint i = 0; i < steps; ++i)
                out[8 * id + i] = id;
        })"};
    const isa::DebugInfo debug = compiler::compile(source, {.level = 0}).output.kernels[0].variants[0].debug;
    const auto lines_with = [&](const std::string& name) {
        std::set<std::uint32_t> lines;
        for (const auto& piece : std::ranges::find(debug.variables, name, &isa::Variable::name)->pieces) {
            for (auto at = piece.residence.begin; at < piece.residence.end; ++at) lines.insert(debug.lines[at].line);
        }
        return lines;
    };
    EXPECT_TRUE(lines_with("id").contains(10));
    EXPECT_TRUE(lines_with("start").contains(4));
    EXPECT_FALSE(lines_with("start").contains(10));
}

}  // namespace
}  // namespace qpulab::testing
