// Groups of more than 192, in which each QPU plays two members of the team.

#include <fmt/core.h>
#include <gmock/gmock.h>

#include <set>

#include "compiler/compiler.h"
#include "isa/program_file.h"
#include "runtime/debug_state.h"
#include "tests/oracle/oracle.h"

namespace qpulab::testing {
namespace {

/// Two groups, whose work-items know themselves as `me` of `size`, and each give one `result`.
KernelText in_groups_of(const isa::Extent& local, const std::string& body) {
    return {fmt::format(R"(kernel void k(global const uint* in, global uint* out, local uint* shelf, uint rounds) {{
                const uint size = get_local_size(0) * get_local_size(1) * get_local_size(2);
                const uint me = (get_local_id(2) * get_local_size(1) + get_local_id(1)) * get_local_size(0) + get_local_id(0);
                const uint first = get_group_id(0) * size;
                uint result = in[first + me];
                #define MEET barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)
                #define PASS(step) {{ shelf[me] = result; MEET; result = 3 * result + shelf[(me + step) % size]; MEET; }}
                {}
                out[first + me] = result;
            }})",
                        body),
            fmt::format("global = [{}, {}, {}]\nlocal = [{}, {}, {}]\n[args]\n"
                        "in = {{ count = 600, fill = 'random', min = 0, max = 1000000 }}\n"
                        "out = {{ count = 512 }}\nshelf = {{ local = 256 }}\nrounds = 3",
                        2 * local[0], local[1], local[2], local[0], local[1], local[2])};
}

runtime::LaunchFile launch_of(const KernelText& kernel) {
    return runtime::parse_launch_file("source = 'k.cl'\n" + kernel.launch, "k.toml");
}

const std::string spills_across_barriers = R"(
    uint kept[40];
    _Pragma("unroll") for (int i = 0; i < 40; ++i) kept[i] = in[first + me + i] * (me + i);
    for (uint round = 0; round < rounds; ++round) {
        PASS(17)
        _Pragma("unroll") for (int i = 0; i < 40; ++i) kept[i] += kept[(i + 7) % 40] ^ result;
    }
    _Pragma("unroll") for (int i = 0; i < 40; ++i) result = result * 5 + kept[i];)";

TEST(Turns, BarriersInLoopsHoldForEveryShapeOfGroup) {
    for (const isa::Extent local : {isa::Extent{256, 1, 1}, {193, 1, 1}, {15, 15, 1}, {16, 16, 1}, {4, 8, 7}}) {
        expect_matches_pocl(in_groups_of(local, "for (uint round = 0; round < rounds; ++round) PASS(113 * round + 1)"));
    }
}

// PoCL 3.1 miscompiles some of these, so the same work is also written without a condition round any barrier.
TEST(Turns, BarriersMayStandInBranches) {
    const auto results = [](const std::string& body) {
        return values_of(expect_runs_clean(in_groups_of({200, 1, 1}, body)), "out");
    };
    EXPECT_EQ(results(R"(for (uint round = 0; round < 4 + get_group_id(0); ++round) {
                             if (in[round] % 3 == 0) continue;
                             if (round & 1) PASS(5) else { PASS(130) result ^= me; }
                             if (me < 9 && rounds > 50) MEET;
                         })"),
              results(R"(for (uint round = 0; round < 5; ++round) {
                             const uint before = result;
                             PASS((round & 1 ? 5 : 130))
                             if (!(round & 1)) result ^= me;
                             if (in[round] % 3 == 0 || round >= 4 + get_group_id(0)) result = before;
                         })"));
}

TEST(Turns, EachMemberHasItsOwnPrivateArraysAndSpills) {
    for (const runtime::RunResult& result :
         expect_matches_pocl(in_groups_of({256, 1, 1}, spills_across_barriers), {{.level = 2}}))
        EXPECT_GT(result.report.code.spills, 0);
    expect_matches_pocl(in_groups_of({256, 1, 1}, spills_across_barriers), {{.level = 0}});
    expect_matches_pocl(in_groups_of({208, 1, 1}, R"(
        uint table[50];
        _Pragma("nounroll") for (uint i = 0; i < 50; ++i) table[i] = me * i;
        PASS(129)
        table[result % 50] = 1;
        PASS(3)
        result += table[result % 50] + table[me % 50];)"));
}

TEST(Turns, AtomicsAndCopiesServeTheWholeGroup) {
    expect_matches_pocl(in_groups_of({16, 16, 1}, R"(
        local uint counts[8];
        event_t copied = async_work_group_strided_copy(shelf, in, 256, 2, 0);
        if (me < 8) counts[me] = 0;
        wait_group_events(1, &copied);
        MEET;
        atomic_add(counts + result % 7, shelf[255 - me]);
        atomic_inc(counts + 7);
        MEET;
        result = counts[me % 8];)"));
}

TEST(Turns, GlobalMemoryIsSeenAfterABarrierWithoutLocalMemory) {
    expect_matches_pocl(in_groups_of({240, 1, 1}, R"(
        out[first + me] = result;
        MEET;
        result += out[first + (me + 128) % size] + in[rounds] + in[rounds + 1];
        MEET;
        result ^= in[rounds + 2];)"));
}

TEST(Turns, AStoredProgramRunsGroupsOfAnySizeAndPassesTheChecks) {
    const compiler::Source source{"k.cl", in_groups_of({1, 1, 1}, spills_across_barriers).source};
    const isa::Program program = isa::parse_program_file(to_program_file(compile(source, {}).output), "k.qprog");
    for (const auto& [size, qpus] : {std::pair(256U, 12U), {199U, 7U}, {40U, 2U}}) {
        const KernelText kernel = in_groups_of({size, 1, 1}, spills_across_barriers);
        runtime::PreparedLaunch launch = prepare_launch(launch_of(kernel), program, {.qpus = qpus, .check = true});
        EXPECT_TRUE(launch.variant().takes_turns);
        const runtime::RunResult result = finish_launch(std::move(launch));
        for (const auto& diagnostic : result.report.diagnostics) ADD_FAILURE() << diagnostic.message;
        EXPECT_EQ(values_of(result, "out"), values_of(expect_runs_clean(kernel), "out"));
    }
}

TEST(Turns, TheChecksFindABarrierThatOnlySecondTurnsMiss) {
    for (const char* condition : {"me != 250", "me < 128"}) {
        const KernelText kernel = in_groups_of({256, 1, 1}, fmt::format("if ({}) MEET;", condition));
        const isa::Program program = compiler::compile({"k.cl", kernel.source}, {}).output;
        const auto result = finish_launch(prepare_launch(launch_of(kernel), program, {.check = true}));
        EXPECT_TRUE(std::ranges::any_of(result.report.diagnostics, [](const auto& diagnostic) {
            return diagnostic.kind == "divergent-barrier";
        })) << condition;
    }
}

TEST(Turns, AMemberThatReturnsBeforeTheBarriersDeadlocksAndDoesNotEndTheOther) {
    for (const char* leaving : {"me >= 128", "me < 128"}) {
        for (const char* barriers : {"PASS(1) PASS(2)", "PASS(1) PASS(2) MEET;"}) {
            const KernelText kernel = in_groups_of({256, 1, 1}, fmt::format("if ({}) return; {}", leaving, barriers));
            const isa::Program program = compiler::compile({"k.cl", kernel.source}, {}).output;
            EXPECT_EQ(prepare_launch(launch_of(kernel), program, {}).machine.run(), emulator::Status::deadlock)
                << leaving << ", " << barriers;
        }
    }
}

TEST(Turns, DebugInformationFollowsTheMemberThatIsRunning) {
    const KernelText kernel = in_groups_of({200, 1, 1}, spills_across_barriers);
    const isa::Program program = compiler::compile({"k.cl", kernel.source}, {}).output;
    runtime::PreparedLaunch launch = prepare_launch(launch_of(kernel), program, {});
    const isa::DebugInfo& debug = launch.variant().debug;
    std::vector<isa::Residence> places;
    for (const auto& piece : std::ranges::find(debug.variables, "me", &isa::Variable::name)->pieces)
        places.push_back(piece.residence);

    std::set<std::uint32_t> seen;
    while (launch.machine.run_until(launch.machine.now() + 97) == emulator::Status::running) {
        const emulator::QpuView qpu = launch.machine.qpu(5);
        const runtime::DebugState state(qpu, debug, launch.dispatch, &launch.machine);
        const auto items = state.active_items();
        const auto me = state.read(places);
        if (!qpu.running || !items || !me || !items->front()) continue;
        ASSERT_EQ(items->front()->front() % 200, me->front()) << "at " << qpu.pc;
        seen.insert(items->front()->front());
    }
    EXPECT_THAT(seen, ::testing::ElementsAre(80, 192, 280, 392));
}

}  // namespace
}  // namespace qpulab::testing
