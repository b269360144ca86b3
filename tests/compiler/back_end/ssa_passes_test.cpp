#include <fmt/core.h>
#include <gmock/gmock.h>

#include "tests/compiler/back_end/pass_harness.h"

namespace qpulab::testing {
namespace {

using ::testing::Contains;
using ::testing::HasSubstr;
using ::testing::Not;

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

TEST(ReuseValues, AddsOffsetsUpUnlessTheFirstSumIsNeededToo) {
    EXPECT_EQ(run_ssa_passes({"reuse-values"}, "%1 = add %101, 8\n%2 = add %1, -3\nyield %2\n").text,
              "%2 = add %101, 5\nyield %2\n");
    const std::string both = "%1 = add %101, 8\n%2 = add %1, -3\n%3 = xor %1, %2\nyield %3\n";
    EXPECT_EQ(run_ssa_passes({"reuse-values"}, both).text, both);
}

TEST(ReuseValues, MergesCountersThatStartAndStepAlike) {
    const auto phis = [](const std::string& start, const std::string& step) {
        const std::string body = fmt::format("%7 = phi b0 {}, b1 %8\n%8 = sub %7, {}\n%3 = mov %7\n", start, step);
        return occurrences(run_ssa_passes({"reuse-values"}, loop_around(body)).text, "phi");
    };
    EXPECT_EQ(phis("10", "1"), 2);
    EXPECT_EQ(phis("11", "1"), 3);
    EXPECT_EQ(phis("10", "2"), 3);
}

TEST(ReuseValues, TakesTheGreaterOrTheLesserWithoutTheFlags) {
    const auto choose = [](const std::string& choice) {
        return run_ssa_passes({"reuse-values"},
                              "%1 = itof %101\n?2 = fmax.setf %1, 4.0\n%3 = " + choice + "\nyield %3\n")
            .text;
    };
    EXPECT_THAT(choose("mov.ifc %1 by ?2 else 4.0"), HasSubstr("%3 = fmax %1, 0x40800000\n"));
    EXPECT_THAT(choose("mov.ifcc %1 by ?2 else 4.0"), HasSubstr("%3 = fmin %1, 0x40800000\n"));
    EXPECT_THAT(choose("mov.ifc %1 by ?2 else 2.0"), HasSubstr("%3 = mov.ifc"));
}

TEST(SimplifyMasks, ChoosesByArithmeticOnlyWithATrueMask) {
    const auto choose_by = [](const std::string& mask, const std::string& choice) {
        return run_ssa_passes(
                   {"simplify-masks"},
                   fmt::format("%0 = sub %101, 5\n%1 = {}\n?2 = mov.setf %1\n%3 = {}\nyield %3\n", mask, choice))
            .text;
    };
    EXPECT_THAT(choose_by("asr %0, 31", "mov.ifnz %0 by ?2 else 0"), HasSubstr("%3 = and %0, %1\n"));
    EXPECT_THAT(choose_by("asr %0, 31", "mov.ifnz 0 by ?2 else %0"), HasSubstr("%3 = v8subs %0, %1\n"));
    EXPECT_THAT(choose_by("asr %0, 31", "mov.ifnz -1 by ?2 else %101"), HasSubstr("%3 = or %101, %1\n"));
    EXPECT_THAT(choose_by("asr %0, 2", "mov.ifnz %0 by ?2 else 0"), HasSubstr("%3 = mov.ifnz"));
}

TEST(SimplifyMasks, TakesTheSecondPartFromTheFirstAndAbsorbsAComparison) {
    const std::string test = "?1 = sub.setf %101, 5\n";
    EXPECT_THAT(
        run_ssa_passes(
            {"simplify-masks"},
            test + "%2 = mov.ifc %101 by ?1 else 0\n%3 = mov.ifc 0 by ?1 else %101\n%4 = sub %2, %3\nyield %4\n")
            .text,
        HasSubstr("%3 = xor %101, %2\n"));
    EXPECT_EQ(
        run_ssa_passes({"simplify-masks"}, test + "%2 = mov.ifc -1 by ?1 else 0\n%3 = and %2, %101\nyield %3\n").text,
        test + "%3 = mov.ifcc 0 by ?1 else %101\nyield %3\n");
}

TEST(BalanceAlus, UsesTheMulAluOnlyWhereItGivesTheSameBits) {
    const auto form_of = [](const std::string& operation) {
        const std::string text =
            run_ssa_passes({"balance-alus"}, "%0 = sub 3, %101\n%1 = add %101, 200\n%2 = " + operation + "\nyield %2\n")
                .text;
        const std::size_t start = text.find("%2 = ") + 5;
        return text.substr(start, text.find('\n', start) - start);
    };
    EXPECT_EQ(form_of("shl %1, 3"), "mul24 %1, 8");
    EXPECT_EQ(form_of("shl %0, 3"), "shl %0, 3");
    EXPECT_EQ(form_of("and %0, 0xff00ff"), "v8min %0, 0xff00ff");
    EXPECT_EQ(form_of("and %0, 254"), "and %0, 254");
    EXPECT_EQ(form_of("not %0"), "v8subs -1, %0");
    EXPECT_EQ(form_of("add %101, 100"), "v8adds %101, 100");
    EXPECT_EQ(form_of("add %1, 100"), "add %1, 100");
    EXPECT_EQ(form_of("max %101, 7"), "v8max %101, 7");
    EXPECT_EQ(form_of("max %0, 7"), "max %0, 7");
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
    EXPECT_THAT(run.remarks, ::testing::ElementsAre(HasSubstr("not hoisted: no register is free")));
    EXPECT_THAT(run.text, Not(HasSubstr("spill")));
    EXPECT_LT(run.cycles_after, run.cycles_before);
}

TEST(Predicate, MakesTheOperationConditional) {
    const auto run = run_ssa_passes(
        {"predicate"}, "%1 = add %101, 3\n?2 = sub.setf %101, 5\n%3 = mov.ifc 9 by ?2 else %1\nyield %3\n");
    EXPECT_EQ(run.text, "?2 = sub.setf %101, 5\n%3 = add.ifcc %101, 3 by ?2 else 9\nyield %3\n");
}

TEST(Predicate, MakesARotationConditional) {
    const auto run = run_ssa_passes(
        {"predicate"}, "%1 = rotate %101, 3\n?2 = sub.setf %101, 5\n%3 = mov.ifc %1 by ?2 else %101\nyield %3\n");
    EXPECT_THAT(run.text, HasSubstr("%3 = rotate.ifc %101, 3 by ?2 else %101\n"));
}

TEST(Predicate, LeavesAValueThatIsReadAgain) {
    const std::string blocks = "%1 = add %101, 3\n?2 = sub.setf %1, 5\n%3 = mov.ifc %1 by ?2 else 9\nyield %3\n";
    EXPECT_EQ(run_ssa_passes({"predicate"}, blocks).text, blocks);
}

TEST(Predicate, StartsAChoiceFromTheLastOnlyIfThatIsDead) {
    const auto second = [](const std::string& end) {
        return run_ssa_passes({"predicate"},
                              "?1 = sub.setf %101, 5\n%2 = mov.ifc %101 by ?1 else 9\n%3 = shl %2, 4\n%4 = mov.ifc 1 "
                              "by ?1 else 9\n%5 = add %3, %4\n" +
                                  end)
            .text;
    };
    EXPECT_THAT(second("yield %5\n"), HasSubstr("%4 = mov.ifc 1 by ?1 else %2\n"));
    EXPECT_THAT(second("%6 = add %5, %2\nyield %6\n"), HasSubstr("%4 = mov.ifc 1 by ?1 else 9\n"));
}

TEST(OrderWrites, LetsACounterKeepItsRegisterUnlessBothValuesAreNeededAtOnce) {
    const auto copies = [](const std::vector<std::string>& passes, const std::string& reads) {
        return run_ssa_passes(passes, loop_around("%7 = phi b0 0, b1 %8\n%8 = add %7, 3\n%3 = xor " + reads + "\n"))
            .remarks;
    };
    EXPECT_THAT(copies({"coalesce"}, "%7, 5"), Contains(HasSubstr("not coalesced")));
    EXPECT_THAT(copies({"order-writes", "coalesce"}, "%7, 5"), Not(Contains(HasSubstr("not coalesced"))));
    EXPECT_THAT(copies({"order-writes", "coalesce"}, "%7, %8"), Contains(HasSubstr("not coalesced")));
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

TEST(Coalesce, JoinsAPhiToItsInputsUnlessBothAreLive) {
    EXPECT_THAT(run_ssa_passes({"coalesce"}, loop_around("%3 = mov 1\n")).remarks, ::testing::IsEmpty());
    EXPECT_THAT(run_ssa_passes({"coalesce"}, loop_around("%3 = mov 1\n", "%9 = xor %1, %4\nyield %9\n")).remarks,
                Contains(HasSubstr("not coalesced: %1 and %4")));
}

TEST(Coalesce, GivesOneRegisterToCopiesOfOneValueThoughBothAreLive) {
    const std::string uses = "%3 = shl %2, 4\n%4 = add %3, %1\nyield %4\n";
    EXPECT_THAT(run_ssa_passes({"coalesce", "allocate", "lower"}, "%1 = add %101, 3\n%2 = mov %1\n" + uses).text,
                Not(HasSubstr("= mov %1:")));
    EXPECT_THAT(run_ssa_passes({"allocate", "lower"}, "%1 = add %101, 3\n%2 = mov %1\n" + uses).text,
                HasSubstr("= mov %1:"));
}

}  // namespace
}  // namespace qpulab::testing
