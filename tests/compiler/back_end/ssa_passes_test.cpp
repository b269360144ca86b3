#include <fmt/core.h>
#include <gmock/gmock.h>

#include "tests/compiler/back_end/pass_harness.h"

namespace qpulab::testing {
namespace {

using ::testing::Contains;
using ::testing::HasSubstr;
using ::testing::Not;

/// Adds %3 to a sum ten times. `body` makes it, and may read the sum, %1.
std::string loop_around(const std::string& body, const std::string& after = "yield %4\n") {
    return "jump to b1\nb1:\n%1 = phi b0 %101, b1 %4\n%2 = phi b0 10, b1 %5\n" + body +
           "%4 = add %1, %3\n%5 = sub %2, 1\n?6 = mov.setf %5\nbranch.ifnz by ?6 to b1, b2\nb2:\n" + after;
}

TEST(ReuseValues, MergesEqualOperationsWhicheverWayRound) {
    const auto run =
        run_ssa_passes({"reuse-values"}, "%1 = add %101, 3\n%2 = add 3, %101\n%3 = mul24 %1, %2\nyield %3\n");
    EXPECT_EQ(run.text, "%1 = add %101, 3\n%3 = mul24 %1, %1\nyield %3\n");
}

TEST(ReuseValues, KeepsComparisonsThatDifferInOrder) {
    const std::string blocks =
        "?1 = max.setf %101, 3\n%2 = mov.ifc 1 by ?1 else %101\n?3 = max.setf 3, %101\n%4 = mov.ifc 2 by ?3 else "
        "%2\nyield %4\n";
    EXPECT_EQ(run_ssa_passes({"reuse-values"}, blocks).text, blocks);
}

TEST(ReuseValues, TestsTheComparisonBehindATruthValue) {
    const auto run = run_ssa_passes({"reuse-values"}, R"(?1 = sub.setf %101, 5
        %2 = mov.ifc 0 by ?1 else -1
        ?3 = mov.setf %2
        %4 = mov.ifnz 7 by ?3 else %101
        yield %4)");
    EXPECT_EQ(run.text, "?1 = sub.setf %101, 5\n%4 = mov.ifcc 7 by ?1 else %101\nyield %4\n");
}

TEST(ReuseValues, RemovesABranchThatConstantsSettle) {
    const auto run = run_ssa_passes({"reuse-values"}, R"(?1 = sub.setf 2, 5
        branch.ifc by ?1 to b2, b1
        b1:
        jump to b2
        b2:
        %2 = phi b0 %101, b1 9
        yield %2)");
    EXPECT_EQ(run.text, "yield %101\n");
}

TEST(HoistInvariants, MovesWhatTheLoopDoesNotChange) {
    const auto run =
        run_ssa_passes({"hoist-invariants"}, loop_around("%7 = shl %101, 2\n%8 = add %7, 1\n%3 = xor %8, %1\n"));
    EXPECT_THAT(run.text, ::testing::StartsWith("%7 = shl %101, 2\n%8 = add %7, 1\njump to b1\n"));
    EXPECT_LT(run.cycles_after, run.cycles_before);
}

TEST(HoistInvariants, MovesOnlyTheLoadsThatTheLoopIsSureToMake) {
    const auto hoisted = [](const std::string& blocks) { return run_ssa_passes({"hoist-invariants"}, blocks).text; };
    EXPECT_THAT(hoisted(loop_around("%3 = tmu_load %100\n")), ::testing::StartsWith("%3 = tmu_load %100\n"));
    EXPECT_THAT(hoisted(loop_around("stream_seek %100\n%7 = stream_read\n%8 = stream_read\n%3 = xor %8, %1\n")),
                ::testing::StartsWith("stream_seek %100\n%7 = stream_read\n%8 = stream_read\njump"));
    EXPECT_THAT(hoisted("stream_seek %100\n" + loop_around("%3 = stream_read\n")),
                ::testing::StartsWith("stream_seek %100\njump"));
    EXPECT_THAT(hoisted(R"(jump to b1
        b1:
        %1 = phi b0 3, b2 %3
        ?2 = mov.setf %1
        branch.ifnz by ?2 to b2, b3
        b2:
        %4 = tmu_load %100
        %5 = and %4, 0
        %6 = sub %1, 1
        %3 = add %6, %5
        jump to b1
        b3:
        yield %1)"),
                ::testing::StartsWith("jump to b1\n"));
}

TEST(HoistInvariants, StopsBeforeValuesWouldSpill) {
    std::string body = "%200 = mov %1\n";
    for (int term = 1; term <= 80; ++term) {
        body += fmt::format("%{} = mul24 %101, {}\n%{} = xor %{}, %{}\n", 300 + term, term, 200 + term, 199 + term,
                            300 + term);
    }
    const auto run = run_ssa_passes({"hoist-invariants", "spill"}, loop_around(body + "%3 = mov %280\n"));
    EXPECT_THAT(run.remarks, Contains(HasSubstr("not hoisted: no register is free")));
    EXPECT_THAT(run.text, Not(HasSubstr("spill")));
    EXPECT_LT(run.cycles_after, run.cycles_before);
}

TEST(Predicate, MakesTheOperationConditional) {
    const auto run = run_ssa_passes(
        {"predicate"}, "%1 = add %101, 3\n?2 = sub.setf %101, 5\n%3 = mov.ifc 9 by ?2 else %1\nyield %3\n");
    EXPECT_EQ(run.text, "?2 = sub.setf %101, 5\n%3 = add.ifcc %101, 3 by ?2 else 9\nyield %3\n");
}

TEST(Predicate, LeavesAValueThatIsReadAgain) {
    const std::string blocks = "%1 = add %101, 3\n?2 = sub.setf %1, 5\n%3 = mov.ifc %1 by ?2 else 9\nyield %3\n";
    EXPECT_EQ(run_ssa_passes({"predicate"}, blocks).text, blocks);
}

TEST(PlaceFlags, SetsTheFlagsAgainAfterAnotherSetter) {
    const auto run = run_ssa_passes({"place-flags"}, R"(?1 = sub.setf %101, 5
        ?2 = sub.setf %101, 9
        %3 = mov.ifc 1 by ?2 else 2
        %4 = mov.ifc 3 by ?1 else %3
        yield %4)");
    EXPECT_EQ(run.text,
              "?2 = sub.setf %101, 9\n%3 = mov.ifc 1 by ?2 else 2\n?103 = sub.setf %101, 5\n%4 = mov.ifc 3 by ?103 "
              "else %3\nyield %4\n");
}

TEST(MergeConstants, LoadsAConstantOnceAndBeforeTheLoop) {
    const auto run = run_ssa_passes({"merge-constants"}, loop_around("%7 = xor %1, 1000\n%3 = mul24 %7, 1000\n"));
    EXPECT_THAT(run.text, ::testing::StartsWith("%103 = mov 1000\njump to b1\n"));
    EXPECT_THAT(run.text, HasSubstr("%7 = xor %1, %103\n%3 = mul24 %7, %103\n"));
    EXPECT_THAT(run.remarks, Contains("1000 is loaded once for 2 uses"));
}

TEST(MergeConstants, UsesSmallImmediatesWhereTheyCanStandIn) {
    const auto run = run_ssa_passes(
        {"merge-constants"}, "%1 = add 16, %101\n%2 = shl %1, 23\n%3 = fadd %2, -2.0\n%4 = add %3, 17\nyield %4\n");
    EXPECT_EQ(run.text, "%1 = sub %101, -16\n%2 = shl %1, -9\n%3 = fsub %2, 0x40000000\n%4 = add %3, 17\nyield %4\n");
}

TEST(MergeConstants, ReloadsRatherThanSpillsWithMoreConstantsThanRegisters) {
    std::string body = "%200 = mov %1\n";
    for (int use = 1; use <= 200; ++use)
        body += fmt::format("%{} = {} %{}, {}\n", 200 + use, use % 2 == 0 ? "xor" : "add", 199 + use, 1000 + use % 100);
    const auto run = run_ssa_passes({"merge-constants", "spill"}, loop_around(body + "%3 = mov %400\n"));
    EXPECT_THAT(run.text, Not(HasSubstr("spill")));
    EXPECT_THAT(run.remarks, Contains(HasSubstr("is loaded once for 2 uses")));
    EXPECT_THAT(run.remarks, Contains(HasSubstr("is loaded 2 times for 2 uses")));
    EXPECT_THAT(run.remarks, Not(Contains(HasSubstr("recomputed"))));
}

TEST(Schedule, KeepsAtMostFourLookupsOnEachTmu) {
    std::string blocks = "%200 = mov 0\n";
    for (int load = 1; load <= 12; ++load) {
        blocks += fmt::format("%{0} = add %100, {1}\n%{2} = tmu_load %{0}\n%{3} = add %{4}, %{2}\n", 300 + load,
                              4 * load, 400 + load, 200 + load, 199 + load);
    }
    const auto run = run_ssa_passes({"schedule"}, blocks + "yield %212\n");
    const std::string before_first_result = run.text.substr(0, run.text.find("tmu_receive"));
    std::size_t requests = 0;
    for (std::size_t at = 0; (at = before_first_result.find("tmu_request", at + 1)) != std::string::npos;) ++requests;
    EXPECT_EQ(requests, 8);
    EXPECT_LT(run.cycles_after, run.cycles_before);
}

TEST(Schedule, HasALookupBackBeforeALaterStore) {
    const auto run = run_ssa_passes({"schedule"}, R"(%1 = tmu_load %100
        dma_store_gap 0xc0000000
        yield %1)");
    EXPECT_THAT(run.text, ::testing::StartsWith("tmu_request %100\n%1 = tmu_receive\n"));
}

TEST(Coalesce, JoinsAPhiToItsInputsUnlessBothAreLive) {
    EXPECT_THAT(run_ssa_passes({"coalesce"}, loop_around("%3 = mov 1\n")).remarks, ::testing::IsEmpty());
    EXPECT_THAT(run_ssa_passes({"coalesce"}, loop_around("%3 = mov 1\n", "%9 = xor %1, %4\nyield %9\n")).remarks,
                Contains(HasSubstr("not coalesced: %1 and %4")));
}

}  // namespace
}  // namespace qpulab::testing
