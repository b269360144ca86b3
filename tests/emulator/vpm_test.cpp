// The VPM, and DMA to and from it.

#include <fmt/core.h>

#include "isa/setup_words.h"
#include "tests/emulator/rig.h"

namespace qpulab::emulator {
namespace {

using isa::DmaWidth;
using isa::VdrSetup;
using isa::VdwSetup;
using isa::VpmSetup;
using isa::VpmSize;
using testing::IsEmpty;

std::string read_setup(const auto& setup) { return fmt::format("ldi vr_setup, {:#x}\n", setup.encode()); }
std::string write_setup(const auto& setup) { return fmt::format("ldi vw_setup, {:#x}\n", setup.encode()); }

/// Word (y, x) becomes 0x100 * y + x.
const std::string number_the_vpm =
    write_setup(VpmSetup{}) + "mov r0, elem_num\nldi r1, 0x100\n" + repeated(64, "mov vpm, r0; v8adds r0, r0, r1");
const std::string dma_load = "mov vr_addr, unif\nmov -, vr_wait\n";
const std::string dma_store = "mov vw_addr, unif\nmov -, vw_wait\n";

Words read_through(const VpmSetup& setup) {
    Rig rig;
    rig.run(number_the_vpm + read_setup(setup) + repeated(setup.count, "mov r0, vpm"));
    EXPECT_THAT(rig.diagnostics(), IsEmpty());
    return rig.accumulator(0);
}

TEST(Vpm, ReadsRowsAndColumns) {
    EXPECT_EQ(read_through({.count = 3, .stride = 2, .address = 61}), counting(0x100));
    EXPECT_EQ(read_through({.count = 2, .horizontal = false, .address = 0x23}), counting(0x2004, 16, 0x100));
}

TEST(Vpm, ReadsHalvesAndBytesLanedOrPacked) {
    EXPECT_EQ(read_through({.count = 1, .laned = true, .size = VpmSize::bits8, .address = 5 * 4 + 1}), all(5));
    EXPECT_EQ(read_through({.count = 1, .laned = true, .size = VpmSize::bits16, .address = 5 * 2}), counting(0x500));
    EXPECT_EQ(read_through({.count = 1, .size = VpmSize::bits16, .address = 5 * 2 + 1}),
              words_from([](auto lane) { return lane % 2 == 0 ? 0x508 + lane / 2 : 0; }));
    EXPECT_EQ(read_through({.count = 1, .horizontal = false, .size = VpmSize::bits8, .address = 0x17 * 4 + 2}),
              (Words{7, 24, 0, 0, 7, 25, 0, 0, 7, 26, 0, 0, 7, 27, 0, 0}));
}

TEST(Vpm, ANarrowWriteLeavesTheOtherBytes) {
    Rig rig;
    rig.run(number_the_vpm + write_setup(VpmSetup{.laned = true, .size = VpmSize::bits8, .address = 2 * 4 + 3}) +
            "ldi vpm, 0x1234\n" + write_setup(VpmSetup{.size = VpmSize::bits16, .address = 3 * 2 + 1}) +
            "mov vpm, elem_num");
    EXPECT_EQ(rig.vpm_row(2), counting(0x34000200));
    EXPECT_EQ(rig.vpm_row(3), words_from([](auto x) { return x < 8 ? 0x300 + x : 0x10000 + (x - 8) * 0x20002; }));
}

TEST(Vpm, AReadSetupFetchesAtOnce) {
    Rig rig;
    rig.run(number_the_vpm + read_setup(VpmSetup{.count = 1}) + write_setup(VpmSetup{}) + "ldi vpm, 9\nmov r0, vpm");
    EXPECT_EQ(rig.accumulator(0), counting(0));
}

TEST(Vpm, ReadsMustMatchTheirSetup) {
    const auto diagnostics_of = [](const std::string& text) {
        Rig rig;
        rig.run(text);
        return rig.diagnostics();
    };
    const std::string two = read_setup(VpmSetup{.count = 2});
    const std::string read = "mov r0, vpm\n";
    EXPECT_THAT(diagnostics_of(two + read + two + read + read + read), IsEmpty());
    EXPECT_THAT(diagnostics_of(two + two + read + read), only("error hazard at 1", "ignored"));
    EXPECT_THAT(diagnostics_of(two + read), only("error hazard", "1 unread"));
    EXPECT_THAT(diagnostics_of(two + read + read + read), only("error deadlock at 3"));
}

TEST(Vpm, WritesBeyondTheUserAreaAreDropped) {
    Rig rig;
    const Words before = rig.vpm_row(4);
    rig.machine.set_user_vpm_rows(4);
    rig.run(number_the_vpm);
    EXPECT_EQ(rig.vpm_row(3), counting(0x300));
    EXPECT_EQ(rig.vpm_row(4), before);
}

TEST(Vdr, LoadsRowsAtEitherPitch) {
    Rig rig;
    const Address data = rig.buffer(counting(0, 256));
    rig.run(read_setup(VdrSetup{.rows = 2, .vpm_pitch = 3, .y = 1}) + dma_load + read_setup(isa::VdrPitch{100}) +
                read_setup(VdrSetup{.pitch_code = 0, .rows = 2, .y = 40}) + dma_load,
            {data, data});
    EXPECT_EQ(rig.vpm_row(1), counting(0));
    EXPECT_EQ(rig.vpm_row(4), counting(16));
    EXPECT_EQ(rig.vpm_row(41), counting(25));
    EXPECT_EQ(rig.machine.results().dma_bytes_loaded, 256U);
    EXPECT_THAT(rig.diagnostics(), IsEmpty());
}

TEST(Vdr, VerticalRowsStackDownOneColumn) {
    Rig rig;
    rig.run("ldi vr_setup, 0x8304080f\n" + dma_load, {rig.buffer(counting(0, 64))});
    for (unsigned y = 0; y < vpm_rows; ++y) EXPECT_EQ(rig.vpm_row(y)[15], y);
    EXPECT_THAT(rig.diagnostics(), IsEmpty());
}

TEST(Vdr, LoadsASingleByteOrHalfIntoTheLowEndOfAWord) {
    Rig rig;
    const Address data = rig.buffer({0xddccbbaa});
    rig.run(number_the_vpm + read_setup(VdrSetup{.width = DmaWidth::of(1), .row_length = 1, .y = 7, .x = 3}) +
                dma_load + read_setup(VdrSetup{.width = DmaWidth::of(2), .row_length = 1, .y = 7, .x = 4}) + dma_load,
            {data + 3, data + 2});
    EXPECT_EQ(rig.vpm_row(7)[3], 0x7ddU);
    EXPECT_EQ(rig.vpm_row(7)[4], 0xddccU);
    EXPECT_THAT(rig.diagnostics(), IsEmpty());
}

Words stored_by(const std::string& setup, std::uint32_t words) {
    Rig rig;
    const Address data = rig.buffer(Words(words, 0xffffffff));
    rig.run(number_the_vpm + setup + dma_store, {data});
    EXPECT_THAT(rig.diagnostics(), IsEmpty());
    return rig.read(data, words);
}

TEST(Vdw, StoresRowsOrColumnsWithAGapBetween) {
    const std::string gap = write_setup(isa::VdwStride{4});
    EXPECT_EQ(stored_by(gap + write_setup(VdwSetup{.units = 2, .depth = 2, .y = 5, .x = 3}), 5),
              (Words{0x503, 0x504, 0xffffffff, 0x603, 0x604}));
    EXPECT_EQ(stored_by(gap + write_setup(VdwSetup{.units = 2, .depth = 2, .horizontal = false, .y = 15, .x = 3}), 5),
              (Words{0xf03, 0x1003, 0xffffffff, 0xf04, 0x1004}));
}

TEST(Vdw, NarrowStoresChangeOnlyTheirBytes) {
    VdwSetup setup{.units = 3, .depth = 1, .horizontal = false, .y = 9, .x = 4, .width = DmaWidth::of(1)};
    EXPECT_EQ(stored_by(write_setup(setup), 1), Words{0xff060504});
    setup.width = DmaWidth::of(2);
    EXPECT_EQ(stored_by(write_setup(setup), 2), (Words{0x09050904, 0xffff0906}));
    EXPECT_EQ(stored_by(write_setup(VdwSetup{.depth = 5, .y = 9, .x = 1, .width = DmaWidth::of(1, 1)}), 2),
              (Words{0x02000009, 0xffffff09}));
}

TEST(Dma, QueuedTransfersKeepTheirOwnSetupsAndOneWaitCoversThem) {
    Rig rig;
    const Address data = rig.buffer(all(0));
    std::string text = number_the_vpm + "mov -, vw_wait\n";
    for (std::uint32_t x = 0; x < 4; ++x) {
        text += write_setup(VdwSetup{.depth = 1, .y = 2, .x = x}) + "mov vw_addr, unif\n";
    }
    rig.run(text + "mov -, vw_wait\n" + read_setup(VdrSetup{.y = 2}) + dma_load,
            {data + 12, data + 8, data + 4, data, data});
    EXPECT_THAT(rig.vpm_row(2), testing::ElementsAre(0x203, 0x202, 0x201, 0x200, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0));
    EXPECT_EQ(rig.machine.results().dma_stores, 4U);
    EXPECT_THAT(rig.diagnostics(), IsEmpty());
}

TEST(Dma, OverwritingARowBeforeTheWaitStoresTheWrongDataAndIsARace) {
    Rig rig;
    const Address data = rig.buffer(all(0));
    rig.run(write_setup(VpmSetup{.stride = 64}) + "ldi vpm, 1\n" + write_setup(VdwSetup{}) +
                "mov vw_addr, unif\nldi vpm, 2\nmov -, vw_wait",
            {data});
    EXPECT_EQ(rig.read(data, 16), all(2));
    EXPECT_THAT(rig.diagnostics(), only("error race at 4", "row 0, column 0"));
    EXPECT_EQ(rig.machine.results().diagnostics[0].parties.at(0).pc, physical(rig.code) + 3 * 8);
}

TEST(Dma, ReadingARowBeforeTheWaitIsARace) {
    Rig rig;
    rig.run(read_setup(VdrSetup{}) + "mov vr_addr, unif\n" + read_setup(VpmSetup{.count = 1}) + "mov r0, vpm",
            {rig.buffer(all(5))});
    EXPECT_NE(rig.accumulator(0), all(5));
    EXPECT_THAT(rig.diagnostics(), only("error race at 2", "vr_wait"));
}

TEST(Dma, OutsideEveryBufferOrMisalignedIsAnError) {
    const auto store_at = [](std::uint32_t offset) {
        Rig rig;
        rig.run(write_setup(VdwSetup{}) + dma_store, {rig.buffer(counting(0, 17), "out") + offset});
        return rig.diagnostics();
    };
    EXPECT_THAT(store_at(4), IsEmpty());
    EXPECT_THAT(store_at(8), only("error out-of-bounds at 1", "byte 68 of 'out'"));
    EXPECT_THAT(store_at(2), only("error hazard at 1", "not aligned"));
    EXPECT_THAT(store_at(0x3ffefff0), only("error out-of-bounds at 1"));
}

}  // namespace
}  // namespace qpulab::emulator
