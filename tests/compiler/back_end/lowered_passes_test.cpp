#include <gmock/gmock.h>

#include "compiler/compiler.h"
#include "tests/compiler/back_end/pass_harness.h"

namespace qpulab::testing {
namespace {

TEST(PairAlus, MergesIndependentAddAndMul) {
    const auto run = run_lowered_passes({"pair-alus"}, "r0 = fadd ra1, r1\nr2 = fmul rb2, r3\n");
    EXPECT_EQ(run.text, "r0 = fadd ra1, r1; r2 = fmul rb2, r3\n");
}

TEST(PairAlus, SaysWhyItRefuses) {
    const std::vector<std::pair<std::string, std::string>> cases{
        {"r0 = fadd ra1, r1\nr2 = fmul ra2, r3\n", "both need the file A read port"},
        {"r0 = fadd rb1, r1\nr2 = fmul r3, 0x40000000\n", "both need the file B read port"},
        {"ra1 = fadd r0, r1\nra2 = fmul r2, r3\n", "both results go to the same file"},
        {"r0 = fadd r0, r1\nr2 = fsub r2, r3\n", "both need the same ALU"},
        {"r0 = fadd r0, r1\nr2 = mov 1000\n", "a load immediate or a semaphore takes a whole instruction"},
    };
    for (const auto& [body, reason] : cases) {
        const auto run = run_lowered_passes({"pair-alus"}, body);
        EXPECT_EQ(run.text, body);
        EXPECT_THAT(run.remarks, ::testing::Contains("not paired: " + reason));
    }
}

TEST(PairAlus, PairsAWriteWithAnEarlierReadButNotALater) {
    EXPECT_EQ(run_lowered_passes({"pair-alus"}, "r0 = fadd r1, r1\nr1 = fmul r2, r2\n").text,
              "r0 = fadd r1, r1; r1 = fmul r2, r2\n");
    EXPECT_EQ(run_lowered_passes({"pair-alus"}, "r0 = fadd r1, r1\nr1 = fmul r0, r2\n").text,
              "r0 = fadd r1, r1\nr1 = fmul r0, r2\n");
}

TEST(PairAlus, FillsTheWaitForAFileWithOtherWork) {
    const auto run =
        run_lowered_passes({"pair-alus", "pad-hazards"}, "ra1 = fadd r0, r1\nr0 = fadd ra1, r1\nr2 = fadd r2, r3\n");
    EXPECT_EQ(run.text, "ra1 = fadd r0, r1\nr2 = fadd r2, r3\nr0 = fadd ra1, r1\n");
}

TEST(PadHazards, WaitsAsLongAsEachHazardNeedsAndNoLonger) {
    const std::vector<std::string> padded{
        "ra1 = fadd r0, r1\nnop\nr0 = fadd ra1, r1\n",
        "r1 = fadd r0, r1\nr0 = fadd r1, r1\n",
        "r1 = fadd r0, r1\nnop\nr0 = rotate r1, 3\n",
        "r5 = mov 2\nnop\nr0 = rotate r1, r5\n",
        "recip = mov r0\nnop\nnop\nr1 = mov r4\n",
        "recip = mov r0\nr2 = fadd r0, r0\nnop\nexp = mov r1\nnop\nnop\nr1 = mov r4\n",
        "t0s = mov rb4\nr4 = ldtmu\nr1 = mov r4\n",
    };
    for (const std::string& expected : padded) {
        std::string body = expected;
        for (std::size_t at = 0; (at = body.find("nop\n")) != std::string::npos;) body.erase(at, 4);
        EXPECT_EQ(run_lowered_passes({"pad-hazards"}, body).text, expected);
    }
}

TEST(FuseMoves, WritesAPortDirectlyOnlyIfTheRegisterIsDead) {
    const std::string rest = "r4 = ldtmu\nr1 = mov r4\n";
    EXPECT_EQ(run_lowered_passes({"fuse-moves"}, "r1 = add rb4, ra4\nt0s = mov r1\n" + rest).text,
              "t0s = add rb4, ra4\n" + rest);
    const std::string still_live = "r2 = mul24 ra4, 3\nrecip = mov r2\nr1 = mov r4\n";
    EXPECT_EQ(run_lowered_passes({"fuse-moves"}, still_live).text, still_live);
}

TEST(FuseMoves, SetsTheFlagsEarlyOnlyIfNothingNeedsTheOldOnes) {
    const std::string use = "r2 = mov.ifn r3 else r2\n";
    EXPECT_EQ(run_lowered_passes({"fuse-moves"}, "r0 = fsub r0, r1\nmov.setf r0\n" + use).text,
              "r0 = fsub.setf r0, r1\n" + use);
    const std::string in_between = "sub.setf r1, r3\nr0 = fsub r3, r1\nr1 = mov.ifn r3 else r1\nmov.setf r0\n" + use;
    EXPECT_EQ(run_lowered_passes({"fuse-moves"}, in_between).text, in_between);
}

TEST(DropRepeats, SetsTheFlagsAgainOnlyIfAnOperandHasChanged) {
    const auto setters = [](const std::string& between) {
        return occurrences(run_lowered_passes({"drop-repeats"}, "sub.setf r0, ra1\n" + between +
                                                                    "\nsub.setf r0, ra1\nr2 = mov.ifc r3 else r2\n")
                               .text,
                           "setf");
    };
    EXPECT_EQ(setters("r1 = mov.ifc r2 else r1"), 1);
    EXPECT_EQ(setters("ra1 = mov.ifc r0 else ra1"), 2);
    EXPECT_EQ(setters("sub.setf r1, r2"), 3);
}

TEST(BuildConstants, UsesAnOperationWhereOneGivesTheBits) {
    EXPECT_EQ(run_lowered_passes({"build-constants"}, "r0 = mov 64\nr1 = mov 3.0\nr2 = mov 1000\n").text,
              "r0 = mul24 8, 8\nr1 = itof 3\nr2 = mov 1000\n");
}

std::string after_pass(const std::string& pass, const std::string& blocks) {
    const std::string text =
        compiler::run_machine_passes({"k.mir", "kernel k\nstage lowered\n" + blocks, compiler::Language::machine_ir},
                                     {pass}, {.verify_each = true})
            .output;
    return text.substr(text.find("b0:"));
}

TEST(ArrangeBlocks, DoesASideBlockBeforeTheBranchOnlyIfTheOtherWayDoesNotMind) {
    const auto jumps_over = [](const std::string& other_way_reads) {
        return after_pass("arrange-blocks",
                          "b0:\nmov.setf elem_num\nbranch.ifz to b2, b1\nb1:\nr0 = mov 1\njump to b3\nb2:\nr0 = add " +
                              other_way_reads + ", 2\njump to b3\nb3:\nra1 = mov r0\nend");
    };
    EXPECT_THAT(jumps_over("r1"), ::testing::HasSubstr("r0 = mov 1\n    branch"));
    EXPECT_THAT(jumps_over("r0"), ::testing::HasSubstr("r0 = mov 1\n    jump"));
}

TEST(ArrangeBlocks, PutsColdBlocksAfterTheEnd) {
    const std::string text = after_pass(
        "arrange-blocks",
        "b0:\nmov.setf elem_num\nbranch.ifz to b2, b1\nb1: cold\nr0 = mov 1\njump to b2\nb2:\nra1 = mov r0\nend");
    EXPECT_THAT(text, ::testing::HasSubstr("end\nb2: cold\n"));
}

TEST(FillDelaySlots, RepeatsTheTopOfALoopOnlyIfTheWayOutDoesNotMind) {
    const auto fill = [](const std::string& temporary) {
        return run_lowered_passes({"pad-hazards", "fill-delay-slots"},
                                  temporary + " = fadd r0, r1\nr2 = fadd r2, r1\nr0 = fadd r0, " + temporary +
                                      "\nra4 = sub.setf ra4, 1\nbranch.ifnz to b1, b2\n");
    };
    EXPECT_THAT(fill("ra9").remarks, ::testing::Contains(::testing::HasSubstr("1 of 3")));
    EXPECT_THAT(fill("ra3").remarks, ::testing::Contains(::testing::HasSubstr("0 of 3")));
}

TEST(FillDelaySlots, TakesWhatFollowsTheCondition) {
    const auto fill = [](const std::string& work) {
        return run_lowered_passes({"pad-hazards", "fill-delay-slots"},
                                  "ra4 = sub.setf ra4, 1\n" + work + "branch.ifnz to b1, b2\n");
    };
    const std::string step = "r0 = fadd r0, r1\n";
    EXPECT_THAT(fill(step + step + step + step).text, ::testing::HasSubstr("branch.ifnz slots 3"));
    const auto run = fill(step);
    EXPECT_THAT(run.text, ::testing::HasSubstr("branch.ifnz slots 1"));
    EXPECT_THAT(run.remarks, ::testing::Contains("1 of 3 delay slots filled: its condition is not known any earlier"));
}

TEST(FillDelaySlots, TakesTheStartOfTheNextBlockOnlyIfTheOtherWayDoesNotMind) {
    const auto fill = [](const std::string& target_reads) {
        const std::string text =
            "kernel k\nstage lowered\nb0:\nmov.setf elem_num\nbranch.ifz to b2, b1\nb1:\nr0 = mov 1\nr1 = mov 2\n"
            "r2 = add r0, r1\njump to b2\nb2:\nra1 = mov " +
            target_reads + "\nend";
        return compiler::run_machine_passes({"k.mir", text, compiler::Language::machine_ir}, {"fill-delay-slots"},
                                            {.verify_each = true})
            .output;
    };
    EXPECT_THAT(fill("r2"), ::testing::HasSubstr("r0 = mov 1\n    r1 = mov 2\n    branch.ifz slots 2"));
    EXPECT_THAT(fill("r1"), ::testing::HasSubstr("r0 = mov 1\n    branch.ifz slots 1"));
}

TEST(FillDelaySlots, KeepsANopWhereTheTargetReadsTheLastWrite) {
    const auto run = run_lowered_passes({"pad-hazards", "fill-delay-slots"}, R"(r0 = fadd ra1, r1
        ra4 = sub.setf ra4, 1
        r2 = fadd r2, r1
        r3 = fadd r3, r1
        ra1 = fadd r0, r1
        branch.ifnz to b1, b2
    )");
    EXPECT_THAT(run.text, ::testing::HasSubstr("branch.ifnz slots 2"));
}

}  // namespace
}  // namespace qpulab::testing
