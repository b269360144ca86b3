// Instructions, branches, restrictions and faults, on one QPU.

#include <bit>

#include "isa/instruction.h"
#include "tests/emulator/rig.h"

namespace qpulab::emulator {
namespace {

using testing::Each;
using testing::IsEmpty;
using testing::Not;

TEST(Qpu, BothAlusReadTheirOperandsBeforeEitherWrites) {
    Rig rig;
    EXPECT_EQ(rig.run("mov r0, elem_num\nldi r1, 7\nadd r0, r1, r1; mul24 r1, r0, r0"), Status::finished);
    EXPECT_EQ(rig.accumulator(0), all(14));
    EXPECT_EQ(rig.accumulator(1), words_from([](auto lane) { return lane * lane; }));
    EXPECT_THAT(rig.diagnostics(), IsEmpty());
}

TEST(Qpu, RegistersStartAsGarbage) {
    Rig rig;
    rig.run("mov r0, ra3");
    EXPECT_THAT(rig.accumulator(0), Each(Not(0U)));
}

TEST(Qpu, FlagsChangeOnlyInLanesWhoseConditionHolds) {
    Rig rig;
    rig.run("sub.setf -, elem_num, 4\nldi r0, 0\nor.ifn.setf r1, r0, r0");
    EXPECT_EQ(rig.machine.qpu(0).zero, 0x001f);
    EXPECT_EQ(rig.machine.qpu(0).negative, 0);
    const Results results = rig.machine.results();
    EXPECT_EQ(results.add_operations, 3U);
    EXPECT_EQ(results.active_lanes, 16U + 16 + 4);
}

TEST(Qpu, OnlyAccumulatorsRotateAcrossQuads) {
    Rig rig;
    rig.run("mov r0, elem_num\nmov ra0, r0\nnop\nmov r1, r0 >> 1\nmov r2, ra0 >> 1");
    EXPECT_EQ(rig.accumulator(1), words_from([](auto lane) { return (lane - 1) & 15; }));
    EXPECT_EQ(rig.accumulator(2), words_from([](auto lane) { return (lane & 12) + ((lane - 1) & 3); }));
}

TEST(Qpu, R5ReplicatesALaneOrEachQuadsFirst) {
    Rig rig;
    rig.run("add r0, elem_num, 1\nmov r5quad, r0\nmov r1, r5\nmov r5rep, r0");
    EXPECT_EQ(rig.accumulator(1), words_from([](auto lane) { return (lane & 12) + 1; }));
    EXPECT_EQ(rig.accumulator(5), all(1));
}

TEST(Qpu, AnUnmappedReadAndAMulNopRepeatTheLastQuad) {
    Rig rig;
    rig.run("mov r0, elem_num\nnop; mul24 r3, r0, 2\nnop\nmov r1, ra39\nmnop r2");
    EXPECT_EQ(rig.accumulator(1), words_from([](auto lane) { return 12 + lane % 4; }));
    EXPECT_EQ(rig.accumulator(2), words_from([](auto lane) { return 24 + lane % 4 * 2; }));
}

TEST(Qpu, TheSfuResultReachesTheThirdInstruction) {
    Rig rig;
    rig.run("ldi r0, 4.0\nmov log, r0\nnop\nnop\nmov r1, r4");
    EXPECT_EQ(rig.accumulator(1), all(std::bit_cast<std::uint32_t>(2.0F)));
    EXPECT_THAT(rig.diagnostics(), IsEmpty());

    Rig early;
    early.run("ldi r0, 4.0\nmov log, r0\nnop\nmov r1, r4");
    EXPECT_NE(early.accumulator(1), early.accumulator(4));
    EXPECT_THAT(early.diagnostics(), only("error hazard at 3", "restriction 2"));
}

TEST(Branch, RunsThreeDelaySlotsAndLinksOnlyWhenTaken) {
    Rig rig;
    rig.run("ldi r0, 0\nmov.setf r2, r0\nbrr.anynz r2, r:end\n" + repeated(3, "add r0, r0, 1") + "brr r1, r:end\n" +
            repeated(5, "add r0, r0, 1") + ":end");
    EXPECT_EQ(rig.accumulator(0), all(6));
    EXPECT_EQ(rig.accumulator(1), all(rig.code + 10 * 8));
    EXPECT_EQ(rig.accumulator(2), all(0));
}

TEST(Branch, TakesItsTargetFromLane15) {
    Rig rig;
    rig.run("ldi r0, 0\nshl ra0, elem_num, 3\nnop\nbrr -, ra0, 0\nnop\nnop\nnop\n" + repeated(20, "add r0, r0, 1"));
    EXPECT_EQ(rig.accumulator(0), all(5));
}

TEST(Branch, InAThirdDelaySlotHasItsOwnSlotsAtTheFirstTarget) {
    Rig rig;
    rig.run("ldi r0, 0\nbrr -, r:first\nnop\nnop\nbrr -, r:end\nldi r0, 100\n:first\n" + repeated(5, "add r0, r0, 1") +
            ":end");
    EXPECT_EQ(rig.accumulator(0), all(3));
    EXPECT_THAT(rig.diagnostics(), IsEmpty());
}

TEST(Hazard, AnEarlyReadGivesTheOldValue) {
    Rig rig;
    rig.run("ldi ra0, 1\nnop\nldi ra0, 2\nmov r0, ra0\nmov r1, ra0");
    EXPECT_EQ(rig.accumulator(0), all(1));
    EXPECT_EQ(rig.accumulator(1), all(2));
    EXPECT_THAT(rig.diagnostics(), only("error hazard at 3", "ra0"));
}

TEST(Hazard, AnEarlyReadOfOtherLanesIsHarmless) {
    const auto run_with = [](const std::string& condition) {
        Rig rig;
        rig.run("sub.setf -, elem_num, 4\nldi.ifz ra0, 2\nmov." + condition + " r0, ra0");
        return rig.machine.results().diagnostics;
    };
    EXPECT_THAT(run_with("ifn"), IsEmpty());
    EXPECT_THAT(run_with("ifnn"), testing::ElementsAre(testing::Field(&Diagnostic::lane, 4U)));
}

TEST(Hazard, IsFoundAcrossABranchOnlyWhenItIsTaken) {
    const auto run_with = [](const std::string& branch) {
        Rig rig;
        rig.run("ldi ra2, 8\nmov.setf -, elem_num\n" + branch + "\nnop\nnop\nldi rb1, 2\nnop\n:target\nmov r0, rb1");
        return rig.diagnostics();
    };
    EXPECT_THAT(run_with("brr.anyz -, r:target"), only("error hazard at 7", "rb1"));
    EXPECT_THAT(run_with("brr -, ra2, 0"), only("error hazard at 7", "rb1"));
    EXPECT_THAT(run_with("brr.allz -, r:target"), IsEmpty());
}

TEST(Hazard, AnEarlyRotationSpoilsOnlyWhatMovesToALowerQuad) {
    Rig rig;
    rig.run("ldi r0, 99\nmov r0, elem_num\nmov r1, r0 >> 2");
    EXPECT_EQ(rig.accumulator(1), words_from([](auto lane) { return lane < 2 ? 99 : lane - 2; }));
    EXPECT_THAT(rig.diagnostics(), only("error hazard at 2", "restriction 4"));
}

// All three are in py-videocore's or QMKL's sgemm.
TEST(Hazard, WhatWorkingProgramsDoIsAccepted) {
    Rig rig;
    rig.run("mov r0, elem_num\nmov r5rep, r0 << 3\nanop r0\nmov r0, r0; mov r0, r0");
    EXPECT_EQ(rig.accumulator(5), all(3));
    EXPECT_EQ(rig.accumulator(0), counting(0));
    EXPECT_THAT(rig.diagnostics(), IsEmpty());

    Rig near_misses;
    near_misses.run("mov r0, elem_num\nmov r5rep, r0 << 4\nmov r0, r0; mov r0, r1");
    EXPECT_THAT(near_misses.diagnostics(),
                testing::ElementsAre(testing::HasSubstr("restriction 4"), testing::HasSubstr("restriction 7")));
}

TEST(Hazard, IsReportedOnceWithItsCount) {
    Rig rig;
    rig.run("ldi r1, 5\n:loop\nsub.setf r1, r1, 1\nbrr.anynz -, r:loop\nldi ra0, 1\nmov r0, ra0\nnop", {}, 3);
    const Results results = rig.machine.results();
    ASSERT_EQ(results.diagnostics.size(), 1U);
    EXPECT_EQ(results.diagnostics[0].occurrences, 15U);
    EXPECT_EQ(results.diagnostics[0].qpu, 0U);
}

TEST(Hazard, AFloodIsCapped) {
    Rig rig;
    rig.run(repeated(51, "add ra0, ra0, 1"));
    EXPECT_EQ(rig.machine.results().diagnostics.size(), 20U);
    EXPECT_EQ(rig.machine.results().diagnostics_dropped, 30U);
}

TEST(Fault, StopsTheQpuAndNamesTheCause) {
    const auto run_after_a_nop = [](std::vector<std::uint64_t> code) {
        Rig rig;
        code.insert(code.begin(), isa::nop_word);
        rig.queue(rig.load_words(code));
        EXPECT_EQ(rig.machine.run(), Status::fault);
        return rig.diagnostics();
    };
    EXPECT_THAT(run_after_a_nop({0}), only("error breakpoint at 1"));
    EXPECT_THAT(run_after_a_nop({}), only("error out-of-bounds at 0", "byte 8 of 'code'"));
    EXPECT_THAT(run_after_a_nop({isa::nop_word | 9U << 24}), only("error illegal-instruction at 1", "reserved add"));
}

TEST(Qpu, RunsOverTheEndOfMemoryAndOnFromItsStart) {
    Rig rig;
    rig.load(repeated(12, "add r0, r0, 1") + "mov r1, 7");
    const Words code = rig.read(rig.code, 32);
    const Address start = Memory::capacity - 32;
    rig.machine.memory().add_region("end", start, 32);
    rig.machine.memory().add_region("start", 0, 96);
    rig.machine.memory().write(start, std::as_bytes(std::span(code)));
    rig.queue(start);
    rig.queue(16);
    EXPECT_EQ(rig.machine.run(), Status::finished);
    EXPECT_EQ(rig.accumulator(1, 1), all(7));
    EXPECT_EQ(rig.machine.results().instructions_executed(), 16U + 10U);
}

TEST(Fault, CodeBeyondFourMebibytesStopsTheQpu) {
    Rig rig({.timed = false});
    constexpr std::size_t most = (4 << 20) / isa::instruction_bytes;
    rig.queue(rig.load_words(std::vector(most + 100, isa::nop_word)));
    EXPECT_EQ(rig.machine.run(), Status::fault);
    EXPECT_THAT(rig.diagnostics(), only("error unsupported at " + std::to_string(most), "more than 4 MiB of code"));
    EXPECT_EQ(rig.machine.results().instructions_executed(), most);
}

TEST(CycleLimit, StopsAnEndlessLoopAndSaysWhereItWas) {
    Rig rig({.max_cycles = 1000});
    EXPECT_EQ(rig.run(":loop\nbrr -, r:loop\nnop\nnop\nnop", {}, 2), Status::cycle_limit);
    EXPECT_EQ(rig.machine.now(), 1000U);
    EXPECT_THAT(rig.diagnostics(), only("error cycle-limit", "1000 cycles"));
    EXPECT_EQ(rig.machine.results().diagnostics[0].parties.size(), 2U);
}

TEST(CycleLimit, AllowsARunThatEndsOnIt) {
    Rig rig({.timed = false, .max_cycles = 16});
    EXPECT_EQ(rig.run("nop"), Status::finished);
    EXPECT_EQ(rig.machine.now(), 16U);
}

}  // namespace
}  // namespace qpulab::emulator
