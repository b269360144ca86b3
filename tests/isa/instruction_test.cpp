#include "isa/instruction.h"

#include <gtest/gtest.h>

#include <bit>
#include <random>

#include "isa/setup_words.h"

namespace qpulab::isa {
namespace {

TEST(Instruction, DefaultIsTheCanonicalNop) { EXPECT_EQ(encode({}), 0x100009e7009e7000U); }

TEST(Instruction, EveryWordSurvivesDecoding) {
    std::mt19937_64 random(1);
    for (int count = 0; count < 10000; ++count) {
        const std::uint64_t word = random();
        ASSERT_EQ(encode(decode(word)), word);
    }
}

TEST(Instruction, RefusesAFieldThatDoesNotFit) {
    EXPECT_THROW((void)encode({.raddr_a = 64}), std::logic_error);
    EXPECT_THROW((void)encode({.signal = Signal::branch, .raddr_a = 32}), std::logic_error);
}

TEST(Instruction, BuildersGiveVc4asmsWords) {
    EXPECT_EQ(encode(make_load(File::b, 3, 0x80000000)), 0xe00210e780000000U);
    EXPECT_EQ(encode(make_semaphore(15, true)), 0xe80009e70000001fU);
    EXPECT_EQ(encode(make_branch(BranchCondition::always, 7, 7)), 0xf0f809e7ffffffe0U);
    EXPECT_EQ(branch_target(make_branch(BranchCondition::any_zs, 90, 3), 90), 3);
}

TEST(Instruction, NamesWhatIsReserved) {
    EXPECT_FALSE(undefined_encoding({}));
    EXPECT_TRUE(undefined_encoding({.add = {.op = AddOp{9}}}));
    EXPECT_TRUE(undefined_encoding({.pm = true, .pack = Pack::half_a}));
    EXPECT_TRUE(undefined_encoding({.signal = Signal::load_immediate, .load_kind = LoadKind{2}}));
    EXPECT_TRUE(undefined_encoding({.signal = Signal::branch, .branch_condition = BranchCondition{12}}));
}

TEST(Instruction, OppositeConditions) {
    EXPECT_EQ(opposite(Condition::cs), Condition::cc);
    EXPECT_EQ(opposite(BranchCondition::all_zs), BranchCondition::any_zc);
    EXPECT_EQ(opposite(BranchCondition::any_ns), BranchCondition::all_nc);
}

TEST(SmallImmediate, CodesAndValuesAgree) {
    for (std::uint8_t code = 0; code < rotate_by_r5; ++code)
        EXPECT_EQ(small_immediate_code(small_immediate_value(code)), code);
    EXPECT_EQ(small_immediate_value(39), std::bit_cast<std::uint32_t>(128.0F));
    EXPECT_EQ(small_immediate_value(40), std::bit_cast<std::uint32_t>(1.0F / 256));
    EXPECT_EQ(small_immediate_value(49), static_cast<std::uint32_t>(-15));
    EXPECT_FALSE(small_immediate_code(16));
    EXPECT_FALSE(small_immediate_code(static_cast<std::uint32_t>(-17)));
    for (const float value : {256.0F, 1.0F / 512, -1.0F, 1.5F})
        EXPECT_FALSE(small_immediate_code(std::bit_cast<std::uint32_t>(value)));
}

TEST(SetupWords, MatchThoseOfWorkingPrograms) {
    EXPECT_EQ(VpmSetup{}.encode(), 0x00001a00U);
    EXPECT_EQ(VdrSetup{.rows = 16}.encode(), 0x83001000U);
    EXPECT_EQ((VdrSetup{.rows = 4, .vpm_pitch = 16, .vertical = true, .x = 15}.encode()), 0x8304080fU);
    EXPECT_EQ(VdwSetup{}.encode(), 0x80904000U);
    EXPECT_EQ(VdwStride{65472}.encode(), 0xc000ffc0U);
    EXPECT_EQ(VdrPitch{64}.encode(), 0x90000040U);
    EXPECT_EQ(VdrPitch::decode(0x90003000U).bytes, 12288U);
}

TEST(SetupWords, ZeroStandsForTheLargestCount) {
    EXPECT_EQ(VpmSetup::decode(0).count, 16U);
    EXPECT_EQ(VpmSetup::decode(0).stride, 64U);
    EXPECT_EQ(VdwSetup::decode(0x80000000).units, 128U);
    EXPECT_EQ(VdrSetup::decode(0x80000000).vpm_pitch, 16U);
}

TEST(SetupWords, DecodingLosesNoField) {
    std::mt19937 random(2);
    for (int count = 0; count < 1000; ++count) {
        const auto word = static_cast<std::uint32_t>(random());
        ASSERT_EQ(VpmSetup::decode(word).encode(), word & 0x00f3ffff);
        ASSERT_EQ(VdrSetup::decode(word).encode(), word | 0x80000000);
        ASSERT_EQ(VdwSetup::decode(word).encode(), (word & 0x3fffffff) | 0x80000000);
    }
}

TEST(SetupWords, TheExtendedPitchIsToldFromALoad) {
    EXPECT_EQ(read_setup_kind(0x90000040), SetupKind::dma_stride);
    EXPECT_EQ(read_setup_kind(0xc3001000), SetupKind::dma);
    EXPECT_EQ(write_setup_kind(0xc0000000), SetupKind::dma_stride);
    EXPECT_EQ(write_setup_kind(0x40000000), SetupKind::undefined);
}

}  // namespace
}  // namespace qpulab::isa
