#include <fmt/core.h>
#include <gmock/gmock.h>

#include <random>

#include "compiler/compiler.h"
#include "compiler/mir/parse.h"
#include "compiler/mir/print.h"
#include "compiler/regalloc/allocate.h"
#include "compiler/regalloc/checker.h"
#include "compiler/regalloc/parallel_copy.h"
#include "runtime/load_program.h"
#include "support/error.h"
#include "tests/compiler/back_end/pass_harness.h"
#include "tests/oracle/oracle.h"

namespace qpulab::testing {
namespace {

using mir::Location;

mir::Function allocated_with(mir::Function function, mir::MaskedWrites rule) {
    mir::Remarks remarks;
    mir::split_critical_edges(function);
    regalloc::allocate_with(function, mir::Liveness(function, mir::ControlFlow(function), rule), remarks);
    return function;
}

TEST(LaneMasks, AValueThatLeavesADivergentLoopIsClobberedWithoutTheRuleAndTheCheckerSaysSo) {
    const compiler::Source source{"k.cl", R"(
        kernel void k(global uint* out) {
            uint n = get_global_id(0) + 1, mixed;
            do {
                mixed = (n << 3) ^ (n >> 1) ^ (n * n);
                n = n * 5 + 3;
            } while ((n & 15) != 6);
            out[get_global_id(0)] = mixed;
        })"};
    const mir::Function original =
        mir::parse(compiler::compile_to_machine_ir(source, {.level = 0}).output, "k.mir").at(0);
    const auto results_of = [](const mir::Function& function) {
        const auto program =
            compiler::compile({"k.mir", mir::print(function), compiler::Language::machine_ir}, {.level = 0}).output;
        const auto launch =
            runtime::parse_launch_file("source = 'k.mir'\nglobal = [16]\nargs.out = { count = 16 }", "k.toml");
        return values_of(runtime::finish_launch(prepare_launch(launch, program, {})), "out");
    };
    std::vector<runtime::Number> expected;
    for (std::uint32_t n = 1; n <= 16; ++n) {
        std::uint32_t last = n;
        while (((last * 5 + 3) & 15) != 6) last = last * 5 + 3;
        expected.push_back((last << 3) ^ (last >> 1) ^ (last * last));
    }

    const mir::Function right = allocated_with(original, mir::MaskedWrites::keep_old_value);
    EXPECT_EQ(regalloc::check_allocation(original, right), std::nullopt);
    EXPECT_EQ(results_of(right), expected);

    const mir::Function wrong = allocated_with(original, mir::MaskedWrites::end_old_value);
    EXPECT_THAT(regalloc::check_allocation(original, wrong).value_or("passed"),
                ::testing::HasSubstr("the lanes that are masked off lose their value"));
    EXPECT_NE(results_of(wrong), expected);
}

TEST(Checker, NoticesEveryOperandThatIsMovedToAnotherRegister) {
    const runtime::LaunchFile launch = runtime::read_launch_file(QPULAB_SOURCE_DIR "/kernels/bench/mandelbrot.toml");
    const std::string text =
        compiler::compile_to_machine_ir(*runtime::read_source(launch.source), runtime::options_for(launch, {})).output;
    const mir::Function original = mir::parse(text, "k.mir").at(0);
    mir::Function allocated = allocated_with(original, mir::MaskedWrites::keep_old_value);
    int mutations = 0;
    for (mir::Block& block : allocated.blocks) {
        for (mir::Instruction& instruction : block.instructions) {
            mir::for_each_use(instruction, [&](mir::Operand& operand) {
                if (!operand.is_word()) return;
                const Location right = std::exchange(operand.location, Location::file_a(29));
                EXPECT_NE(regalloc::check_allocation(original, allocated), std::nullopt) << mir::to_string(instruction);
                operand.location = right;
                ++mutations;
            });
        }
    }
    EXPECT_GT(mutations, 50);
    EXPECT_EQ(regalloc::check_allocation(original, allocated), std::nullopt);
}

TEST(ParallelCopy, MovesEveryValueAndSpendsOneCopyOnEachCycle) {
    std::mt19937 random(7);
    const auto at = [](std::uint32_t index) { return mir::Operand::fixed(Location::file_a(index)); };
    for (int round = 0; round < 300; ++round) {
        std::vector<regalloc::Copy> copies;
        std::map<Location, std::uint32_t> contents;
        std::size_t real_copies = 0;
        for (std::uint32_t to = 0; to < 6; ++to) {
            copies.push_back({at(to), at(random() % 7)});
            real_copies += copies.back().from == at(to) ? 0 : 1;
        }
        for (std::uint32_t index = 0; index < 7; ++index) contents[at(index).location] = index;

        const auto ordered = regalloc::order_parallel_copy(copies, Location::accumulator(3), {});
        for (const auto& [to, from] : ordered) contents[to.location] = contents.at(from.location);
        for (const auto& [to, from] : copies) EXPECT_EQ(contents[to.location], from.location.index);
        EXPECT_LE(ordered.size(), real_copies + real_copies / 2);
    }
}

/// A loop that carries `count` values, each of which takes its neighbour's place, so that the phis form one cycle.
std::string rotating_values(int count) {
    std::string start;
    std::string phis;
    std::string sum = "%3000 = mov 0\n";
    for (int index = 0; index < count; ++index) {
        start += fmt::format("%{} = add %101, {}\n", 1000 + index, index);
        phis += fmt::format("%{} = phi b0 %{}, b1 %{}\n", 2000 + index, 1000 + index, 2000 + (index + 1) % count);
        sum += fmt::format("%{0} = ror %{1}, 3\n%{2} = xor %{0}, %{3}\n", 4000 + index, 3000 + index, 3001 + index,
                           2000 + index);
    }
    return fmt::format(
        "{}jump to b1\nb1:\n{}%1 = phi b0 3, b1 %2\n%2 = sub %1, 1\n?3 = mov.setf %2\nbranch.ifnz by ?3 to b1, "
        "b2\nb2:\n{}yield %{}\n",
        start, phis, sum, 3000 + count);
}

TEST(Spill, HappensOnlyWhenTheRegistersRunOut) {
    EXPECT_THAT(run_ssa_passes({"spill"}, rotating_values(64)).remarks, ::testing::IsEmpty());
    EXPECT_THAT(run_ssa_passes({"spill"}, rotating_values(70)).remarks,
                ::testing::Contains(::testing::HasSubstr("spilled")));
}

TEST(Allocate, AsksForSpillWhenTheRegistersRunOut) {
    const compiler::Source source{"k.mir", ssa_function(rotating_values(70)), compiler::Language::machine_ir};
    EXPECT_THAT([&] { return compiler::run_machine_passes(source, {"allocate"}, {}); },
                ::testing::ThrowsMessage<InputError>(::testing::HasSubstr("run `spill` before `allocate`")));
}

TEST(Spill, RecomputesAConstantBeforeItStoresAnything) {
    std::string blocks;
    std::string sum = "%3000 = mov %101\n";
    for (int index = 0; index < 90; ++index) {
        blocks += fmt::format("%{} = mov {}\n", 1000 + index, 77 * index);
        sum += fmt::format("%{} = add %{}, %{}\n", 3001 + index, 3000 + index, 1000 + index);
    }
    const auto run = run_ssa_passes({"spill"}, blocks + sum + "yield %3090\n");
    EXPECT_THAT(run.remarks, ::testing::Each(::testing::HasSubstr("recomputed")));
    EXPECT_THAT(run.text, ::testing::HasSubstr("%3002 = add %3001, 77\n"));
}

TEST(Spill, KeepsValuesRightThroughDivergentLoopsAndBarriers) {
    const auto results = expect_matches_pocl(KernelText{R"(
        #define EACH _Pragma("unroll") for (int k = 0; k < 75; ++k)
        kernel void k(global const uint* in, global uint* out, local uint* shared) {
            uint id = get_global_id(0), v[75];
            EACH v[k] = in[id + k];
            for (int pass = 0; pass < 2; ++pass) {
                shared[get_local_id(0)] = v[pass];
                barrier(CLK_LOCAL_MEM_FENCE);
                uint other = shared[(get_local_id(0) + 5) % 20];
                barrier(CLK_LOCAL_MEM_FENCE);
                for (uint left = other & 3; left > 0; --left) {
                    uint first = v[0];
                    EACH v[k] = k == 74 ? first + left : v[k + 1] ^ (v[k] >> 1);
                    if ((first & 7) == 1) break;
                }
            }
            uint digest = 0;
            EACH digest = rotate(digest, 3u) + v[k];
            out[id] = digest;
        })",
                                                        R"(global = [40]
                                                 local = [20]
                                                 args.in = { count = 115, fill = "random", min = 0, max = 4000000000 }
                                                 args.out = { count = 40 }
                                                 args.shared = { local = 20 })"},
                                             {{.level = 1}, {.level = 2}, {.disabled_passes = {"coalesce"}}});
    EXPECT_GT(results[1].report.code.spills, 0);
}

}  // namespace
}  // namespace qpulab::testing
