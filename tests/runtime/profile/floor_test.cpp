// The limit, and the floor.

#include "compiler/assembler/assembler.h"
#include "runtime/profile/arithmetic.h"
#include "tests/runtime/profile/specimen.h"

namespace qpulab::testing {
namespace {

using profile::Limit;

/// A letter for each instruction: `a`, `m` or `b` for own work on the add ALU, the mul ALU or both; `s` for the SFU.
std::string own_work(const std::string& assembly) {
    std::string letters;
    for (const profile::OwnWork& work : profile::find_own_work(assembler::assemble(assembly).variant())) {
        letters += work.sfu ? 's' : ".amb"[(work.add ? 1 : 0) + (work.mul ? 2 : 0)];
    }
    return letters;
}

TEST(OwnWork, FloatsAlwaysAreAndMovesNeverAre) {
    EXPECT_EQ(own_work("fadd r0, r1, r2; fmul r3, r1, r2\nmov r1, r0\nfmul r1, r1, r1\nmov recip, r1\nmov vpm, r1"),
              "b.ms.");
}

TEST(OwnWork, IntegersAreWhenTheyBecomeDataButNotAddresses) {
    EXPECT_EQ(own_work("add r0, r1, r2\nshl r1, r0, 2\nmov vpm, r1"), "aa.");
    EXPECT_EQ(own_work("add r0, r1, r2\nshl r1, r0, 2\nmov vw_addr, r1"), "...");
    EXPECT_EQ(own_work("add r0, r1, r2\nmov t0s, r0\nldtmu0\nxor vpm, r4, r3"), "...a");
    EXPECT_EQ(own_work("add r0, 3, 3\nxor r1, r2, r2\nadd vpm, r0, r1"), "..a");
}

TEST(OwnWork, OnlyAWriteOfEveryLaneEndsAValue) {
    EXPECT_EQ(own_work("add r0, r1, r2\nmov r0, r3\nmov vpm, r0"), "...");
    EXPECT_EQ(own_work("add r0, r1, r2\nmov.ifz r0, r3\nmov vpm, r0"), "a..");
}

TEST(OwnWork, TestsOfLoadedDataAreButLoopCountersAreNot) {
    EXPECT_EQ(own_work("ldtmu0\nand r0, r4, 1\nsub.setf -, r0, r1\nsub.setf r3, r3, 1"), ".aa.");
}

TEST(OwnWork, ValuesAreFollowedRoundLoopsThroughDelaySlotsAndOutOfSubroutines) {
    EXPECT_EQ(own_work(":top\nmov vpm, r0\nbrr -, r:top\nnop\nnop\nadd r0, r0, 1\nadd r0, r0, 1"), "....a.");
    EXPECT_EQ(own_work("brr ra0, r:f\nnop\nnop\nnop\nmov vpm, r0\n:f\nbra -, ra0\nnop\nnop\nadd r0, r1, 1"),
              "........a");
}

TEST(Floor, CodeThatDoesNothingButArithmeticComesCloseToIt) {
    const Specimen busy(loop(100, repeat(200, "fadd r0, r1, r2; fmul r1, r2, r2")), 12);
    const profile::Floor floor = busy.bound().floor;
    EXPECT_EQ(floor.add_operations, 12U * 100 * 200);
    EXPECT_EQ(floor.cycles(), 100U * 200 * 4);
    EXPECT_LT(busy.report.results.cycles, floor.cycles() * 11 / 10);
}

TEST(Floor, IsForAllQpusHoweverFewTheLaunchUses) {
    EXPECT_EQ(Specimen(repeat(120, "fadd r0, r1, r2")).bound().floor.cycles(), 120U * 4 / 12);
}

TEST(Floor, CountsEachByteOnceAndNotWhatIsReadBack) {
    const std::string read_a_row = "shl r0, elem_num, 2\nadd t0s, r0, ra0\nldtmu0\n";
    const profile::Floor floor = Specimen(loop(5, read_a_row) + store_a_row + store_a_row, 3).bound().floor;
    EXPECT_EQ(floor.bytes_read, 64U);
    EXPECT_EQ(floor.bytes_written, 64U);
    EXPECT_EQ(Specimen(store_a_row + read_a_row).bound().floor.bytes_read, 0U);
    EXPECT_EQ(Specimen("mov unif_addr, ra0\nnop\nnop\n" + repeat(3, "mov r0, unif")).bound().floor.bytes_read, 12U);
}

TEST(Floor, CodeThatDoesNothingButStoreComesCloseToIt) {
    const Specimen stream("mov r0, ra0\nldi r1, 4096\nmov vw_setup, vdw_setup_0(64, 16, dma_h32(0, 0))\n" +
                          loop(64, "mov vw_addr, r0\nadd r0, r0, r1") + "read vw_wait");
    const profile::Floor floor = stream.bound().floor;
    EXPECT_EQ(floor.bytes_written, 256U << 10);
    EXPECT_NEAR(static_cast<double>(stream.report.results.cycles) / static_cast<double>(floor.cycles()), 1.03, 0.05);
}

TEST(Floor, BandwidthFollowsTheBoardAndStaysUnderItsPeak) {
    const profile::Bandwidth stock = profile::measure_bandwidth(emulator::find_board("pi2"));
    EXPECT_GT(stock.read, stock.write);
    EXPECT_LT(stock.read, stock.both);
    EXPECT_LT(profile::measure_bandwidth(emulator::find_board("pi2,sdram_mhz=100")).read, stock.read / 2);
}

TEST(Floor, IdleLanesDoNotRaiseIt) {
    const auto floor_of = [](int work_items) {
        return Specimen("k.cl",
                        "kernel void k(global float* out, int n) { float x = out[get_global_id(0)];"
                        "for (int i = 0; i < n; ++i) x = x * x + 0.1f; out[get_global_id(0)] = x; }",
                        fmt::format("global = [{}]\nargs = {{ out = {{ count = 16 }}, n = 2000 }}", work_items))
            .bound()
            .floor.arithmetic;
    };
    EXPECT_NEAR(static_cast<double>(floor_of(16)), 2000.0 * 4 / 12, 40);
    EXPECT_NEAR(static_cast<double>(floor_of(4)), 2000.0 * 4 / 12 / 4, 40);
}

TEST(Limit, IsNamedForAProgramBoundByEach) {
    EXPECT_EQ(Specimen(loop(500, "nop")).bound().limit, Limit::issue);
    EXPECT_EQ(Specimen("mov r0, ra0\nldi r1, 256\n" + loop(200, "mov t0s, r0\nadd r0, r0, r1\nldtmu0")).bound().limit,
              Limit::tmu);
    EXPECT_EQ(Specimen(loop(100, store_a_row), 12).bound().limit, Limit::dma);
    EXPECT_EQ(Specimen(loop(100, "read mutex\n" + repeat(8, "nop") + "mov mutex, 0"), 12).bound().limit, Limit::mutex);
    EXPECT_EQ(Specimen(repeat(2000, "nop")).bound().limit, Limit::instruction_cache);
}

}  // namespace
}  // namespace qpulab::testing
