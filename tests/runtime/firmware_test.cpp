#include "compiler/assembler/assembler.h"
#include "runtime/board/devices.h"
#include "tests/runtime/helpers.h"

namespace qpulab::board {
namespace {

using ::testing::ElementsAre;
using Words = std::vector<std::uint32_t>;

class PiDevices : public ::testing::Test {
protected:
    Words ask(Words tags) {
        tags.insert(tags.begin(), {static_cast<std::uint32_t>(4 * tags.size() + 8), 0});
        firmware.answer(tags);
        return {tags.begin() + 1, tags.end()};
    }

    std::uint32_t call(std::uint32_t tag, std::uint32_t a, std::uint32_t b = 0, std::uint32_t c = 0) {
        return ask({tag, 12, 12, a, b, c, 0})[4];
    }

    DeviceFiles files;
    std::vector<std::string> warnings;
    VirtualPi pi{
        emulator::find_board("pi3"),
        {},
        files.memory(),
        nullptr,
        {[this](const runtime::Diagnostic& found) { warnings.push_back(found.message); }, [] { return false; }}};
    Firmware firmware{pi};
};

TEST_F(PiDevices, AnswersSeveralTagsAndLeavesUnknownOnes) {
    EXPECT_THAT(ask({0x30002, 8, 4, 5, 0, 0x40001, 4, 4, 7, 0x10002, 4, 0, 0, 0}),
                ElementsAre(0x80000000, 0x30002, 8, 0x80000008, 5, 300'000'000, 0x40001, 4, 4, 7, 0x10002, 4,
                            0x80000004, 0xa02082, 0));
    EXPECT_THAT(warnings, ElementsAre(::testing::HasSubstr("0x40001")));
}

TEST_F(PiDevices, RefusesATagThatOverrunsItsMessage) {
    EXPECT_EQ(ask({0x30002, 0xffffffff, 0, 5})[0], 0x80000001);
    EXPECT_EQ(ask({0x30002, 8})[0], 0x80000001);
}

TEST_F(PiDevices, GivesTheAliasAndAlignmentAskedFor) {
    const std::uint32_t direct = call(0x3000d, call(0x3000c, 100, 16, 0x4));
    const std::uint32_t cached = call(0x3000d, call(0x3000c, 100, 0x100000, 0xc));
    EXPECT_EQ(direct >> 30, 3);
    EXPECT_EQ(cached >> 30, 1);
    EXPECT_EQ(cached % 0x100000, 0);
    EXPECT_EQ(call(0x3000c, 0xfffffff0, 16, 0x4), 0);
}

TEST_F(PiDevices, ClearsABlockWhenItIsFreed) {
    const std::uint32_t handle = call(0x3000c, 8192, 4096, 0x4);
    std::byte& last = files.memory()[emulator::physical(call(0x3000d, handle)) + 8191];
    last = std::byte{1};
    EXPECT_EQ(call(0x3000f, handle), 0);
    EXPECT_EQ(last, std::byte{0});
    EXPECT_NE(call(0x3000f, handle), 0);
    EXPECT_EQ(call(0x3000d, handle), 0);
}

TEST_F(PiDevices, ForgetsTheStrideOfStoresWhenTheQpusAreSwitchedOff) {
    const auto store_two_rows = [&](const std::string& setup) {
        const auto code = assembler::assemble(setup + R"(
            mov vw_setup, vpm_setup(2, 1, h32(0))
            mov vpm, 1
            mov vpm, 2
            mov vw_setup, vdw_setup_0(2, 1, dma_h32(0, 0))
            mov vw_addr, unif
            mov -, vw_wait
            mov interrupt, 1
            nop; thrend
            nop
            nop)")
                              .variant()
                              .code;
        const std::uint32_t block = call(0x3000d, call(0x3000c, 4096, 4096, 0x4));
        auto* words = reinterpret_cast<std::uint32_t*>(&files.memory()[emulator::physical(block)]);
        std::ranges::copy(Words{block + 8, block + 64, block + 16}, words);
        std::memcpy(words + 16, code.data(), code.size() * sizeof code[0]);
        EXPECT_TRUE(pi.execute(1, block, 1));
        return Words(words + 4, words + 7);
    };
    call(0x30012, 1);
    EXPECT_THAT(store_two_rows("mov vw_setup, vdw_setup_1(4)"), ElementsAre(1, 0, 2));
    call(0x30012, 1);
    EXPECT_THAT(store_two_rows(""), ElementsAre(1, 0, 2));
    call(0x30012, 0);
    call(0x30012, 1);
    EXPECT_THAT(store_two_rows(""), ElementsAre(1, 2, 0));
}

TEST_F(PiDevices, ChargesForCleaningOnlyWhatTheArmCaches) {
    Vcsm vcsm(pi);
    const auto seconds_to_clean = [&](std::uint32_t caching, std::uint32_t user_address) {
        Vcsm::Fields allocation{1 << 20, 1, caching};
        EXPECT_EQ(vcsm.control(0x5a, allocation), 0);
        EXPECT_TRUE(vcsm.map(allocation[11], 1 << 20, user_address).has_value());
        const double before = pi.now();
        Vcsm::Fields clean{1, 0, 2 | 2 << 16, 0, user_address, 0, 512 << 10};
        EXPECT_EQ(vcsm.control(0x70, clean), 0);
        return pi.now() - before;
    };
    EXPECT_EQ(seconds_to_clean(0, 0x10000000), 0);
    EXPECT_NEAR(seconds_to_clean(1, 0x20000000),
                pi.board().cache_maintenance_us * 1e-6 + 1024 * pi.board().cache_maintenance_ns_per_kib * 1e-9, 1e-7);
}

}  // namespace
}  // namespace qpulab::board
