// The two ways to read through the caches: the TMUs and the uniforms.

#include "tests/emulator/rig.h"

namespace qpulab::emulator {
namespace {

using testing::IsEmpty;

/// Leaves in r0 the address of each lane's word, from the first uniform.
const std::string lane_addresses = "mov ra1, unif\nshl r0, elem_num, 2\nadd r0, r0, ra1\n";

/// Stores 42 in the 16 words at ra1, and waits.
const std::string store_42 =
    "ldi vw_setup, 0x1a00\nldi vpm, 42\nldi vw_setup, 0x80904000\nmov vw_addr, ra1\nmov -, vw_wait\n";

TEST(Tmu, GathersAWordForEachLaneAndIgnoresTheLowAddressBits) {
    Rig rig;
    const Address data = rig.buffer(counting(1000, 1024));
    rig.run("ldi r1, 201\nmul24 r0, elem_num, r1\nadd t1s, r0, unif\nnop; ldtmu1", {data});
    EXPECT_EQ(rig.accumulator(4), words_from([](auto lane) { return 1000 + lane * 201 / 4; }));
    EXPECT_EQ(rig.machine.results().counter(24), 16U);
    EXPECT_EQ(rig.machine.results().counter(25), 16U);
    EXPECT_THAT(rig.diagnostics(), IsEmpty());
}

TEST(Tmu, ResultsComeInOrderAndReachTheNextInstruction) {
    Rig rig;
    rig.run(lane_addresses + "mov t0s, r0\nadd t0s, r0, 4\nnop; ldtmu0\nmov r1, r4; ldtmu0",
            {rig.buffer(counting(0, 17))});
    EXPECT_EQ(rig.accumulator(1), counting(0));
    EXPECT_EQ(rig.accumulator(4), counting(1));
}

TEST(Tmu, WarnsOfTheFirstLaneOutsideEveryBuffer) {
    const auto read_from = [](std::uint32_t bytes) {
        Rig rig;
        rig.run(lane_addresses + "mov t0s, r0\nnop; ldtmu0", {rig.machine.memory().allocate("text", bytes)});
        return rig;
    };
    EXPECT_THAT(read_from(61).diagnostics(), IsEmpty());
    const Rig short_buffer = read_from(56);
    EXPECT_THAT(short_buffer.diagnostics(), only("warning out-of-bounds at 3", "byte 56 of 'text', which has 56"));
    EXPECT_EQ(short_buffer.machine.results().diagnostics[0].lane, 14U);
}

TEST(Tmu, DoesNotSeeAStoreToALineThatItHolds) {
    Rig rig;
    const Address data = rig.buffer(counting(0));
    const std::string load = "mov t0s, r0\nnop; ldtmu0\n";
    rig.run(lane_addresses + load + store_42 + load, {data});
    EXPECT_EQ(rig.read(data, 16), all(42));
    EXPECT_EQ(rig.accumulator(4), counting(0));
    EXPECT_THAT(rig.diagnostics(), only("warning stale-read at 10", "0x2a"));
}

TEST(Tmu, SeesTheHostsWritesOnlyAfterBothLevelsAreCleared) {
    Rig rig;
    const Address data = rig.buffer(all(1));
    const auto first_lane = [&] {
        rig.run(lane_addresses + "mov t0s, r0\nnop; ldtmu0", {data});
        return rig.accumulator(4)[0];
    };
    EXPECT_EQ(first_lane(), 1U);
    rig.machine.memory().write_word(data, 2);
    rig.machine.clear_caches({.l2c = false});
    EXPECT_EQ(first_lane(), 1U);
    rig.machine.clear_caches();
    EXPECT_EQ(first_lane(), 2U);
}

TEST(Tmu, FourLookupsAreSoundFiveDrawAWarningAndNineHang) {
    const auto with_lookups = [](unsigned count) {
        Rig rig;
        rig.run(lane_addresses + repeated(count, "mov t0s, r0") + repeated(count, "nop; ldtmu0"), {rig.buffer(all(0))});
        return rig.diagnostics();
    };
    EXPECT_THAT(with_lookups(4), IsEmpty());
    EXPECT_THAT(with_lookups(5), only("warning hazard at 7", "restriction 18"));
    EXPECT_THAT(with_lookups(9).back(), testing::StartsWith("error deadlock at 11"));
}

TEST(Tmu, ALoadWithNoRequestIsADeadlock) {
    Rig rig;
    EXPECT_EQ(rig.run("nop; ldtmu1"), Status::deadlock);
    EXPECT_THAT(rig.diagnostics(), only("error deadlock at 0", "has requested none"));
}

TEST(Tmu, TheLastTwoQpusOfASliceUseTheOtherTmuUnlessToldNotTo) {
    const auto misses = [](const std::string& start) {
        Rig rig;
        rig.run(start + lane_addresses + "mov t0s, r0\nnop; ldtmu0", {rig.buffer(all(0))}, 4);
        return rig.machine.results().counter(25);
    };
    EXPECT_EQ(misses(""), 2U);
    EXPECT_EQ(misses("ldi tmu_noswap, 1\n"), 1U);
}

TEST(Uniforms, AdvanceOnceForEachInstructionThatNamesThem) {
    Rig rig;
    rig.run("mov r0, unif\nread unif\nmov r1, unif\nadd r2, unif, unif", {10, 11, 12, 13});
    EXPECT_EQ(rig.accumulator(0), all(10));
    EXPECT_EQ(rig.accumulator(1), all(12));
    EXPECT_EQ(rig.accumulator(2), all(26));
}

TEST(Uniforms, RestartAtAnAddressAndCrossLines) {
    Rig rig;
    const Address data = rig.buffer(counting(0, 64));
    rig.run("mov unif_addr, unif\nldi r0, 0\nnop\n" + repeated(50, "add r0, r0, unif"), {data + 14 * 4});
    EXPECT_EQ(rig.accumulator(0), all((14 + 63) * 25));
    EXPECT_THAT(rig.diagnostics(), IsEmpty());
}

TEST(Uniforms, OnlyARealReadPastTheEndDrawsAWarning) {
    Rig rig;
    rig.run(repeated(3, "mov r0, unif"), {1});
    EXPECT_THAT(rig.diagnostics(), only("warning out-of-bounds at 2"));
}

TEST(Uniforms, GoStale) {
    Rig rig;
    const std::string load = "mov unif_addr, ra1\nnop\nnop\nmov r0, unif\n";
    rig.run("mov ra1, unif\nnop\n" + load + store_42 + load, {rig.buffer(all(7))});
    EXPECT_EQ(rig.accumulator(0), all(7));
    EXPECT_THAT(rig.diagnostics(), only("warning stale-read at 14"));
}

TEST(Uniforms, AreOffAtAddressZero) {
    Rig rig;
    rig.queue(rig.load("mov r0, unif"));
    rig.machine.run();
    EXPECT_THAT(rig.diagnostics(), only("error out-of-bounds at 0", "turns them off"));
}

}  // namespace
}  // namespace qpulab::emulator
