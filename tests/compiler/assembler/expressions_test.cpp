#include <bit>

#include "tests/compiler/assembler/assembled.h"

namespace qpulab::assembler {
namespace {

std::int64_t integer_of(const std::string& expression) {
    return static_cast<std::int64_t>(test::words_of(".long " + expression).at(0));
}
double float_of(const std::string& expression) {
    return std::bit_cast<double>(test::words_of(".double " + expression).at(0));
}

TEST(Expressions, BindAsInC) {
    EXPECT_EQ(integer_of("1 + 2 * 3 << 1 | 1"), 15);
    EXPECT_EQ(integer_of("20 - 5 - 3"), 12);
    EXPECT_EQ(integer_of("-7 / 2 * 10 + -7 % 2"), -31);
    EXPECT_EQ(integer_of("1 < 2 == 1 && !0 || 0"), 1);
    EXPECT_EQ(integer_of("2 * 3 ** 2"), 18);
    EXPECT_EQ(integer_of("6 & 3 ^ 1"), 3);
}

TEST(Expressions, ReadNumbersInEveryBase) {
    EXPECT_EQ(integer_of("0xFe + 0b101 + 0o17 + 010"), 254 + 5 + 15 + 10);
    EXPECT_EQ(integer_of("0x1e-1"), 29);
    EXPECT_EQ(float_of("25e-2 + 1."), 1.25);
    EXPECT_THAT(error_of(".long 12ab"), HasSubstr("'12ab' is not a number"));
}

TEST(Expressions, ShiftAndRotate) {
    EXPECT_EQ(integer_of("-16 >> 2"), -4);
    EXPECT_EQ(integer_of("-1 >>> 60"), 15);
    EXPECT_EQ(integer_of("16 << -2"), 4);
    EXPECT_EQ(integer_of("1 << 64"), 0);
    EXPECT_EQ(integer_of("3 >>< 1"), 0x80000001);
    EXPECT_EQ(integer_of("0x8000000000000000 ><<< 1"), 1);
    EXPECT_EQ(float_of("3.0 >> 1"), 1.5);
}

TEST(Expressions, MixIntegersAndFloats) {
    EXPECT_EQ(float_of("1 / 4."), 0.25);
    EXPECT_EQ(integer_of("floor(log2 40) + ceil 0.5 + abs -3"), 9);
    EXPECT_DOUBLE_EQ(float_of("log(exp(2)) * cos M_PI"), -2);
    EXPECT_EQ(integer_of("(1 == 1.0) + 2 * (1 === 1.0) + 4 * (M_NAN === M_NAN) + 8 * (M_NAN == M_NAN)"), 5);
    EXPECT_EQ(integer_of("2 <=> 3"), -1);
}

TEST(Expressions, RefuseWhatHasNoValue) {
    EXPECT_THAT(error_of(".long 1 / 0"), HasSubstr("1:9: error: division by zero"));
    EXPECT_EQ(integer_of("0x8000000000000000 / -1"), INT64_MIN);
    EXPECT_THAT(error_of(".long r0 * 2"), HasSubstr("'*' does not apply to a register and an integer"));
    EXPECT_THAT(error_of(".long (1"), HasSubstr("expected ')'"));
    EXPECT_THAT(error_of(".long " + std::string(100000, '(')), HasSubstr("nested more than 256 deep"));
}

TEST(Expressions, CountThroughRegisters) {
    EXPECT_EQ(assembled(".set base, ra4.8a | add rb0 + 31, base + 2, r3 - 2 | mov t0s + 4, r0"),
              "add rb31, ra6.8ai, r1 | mov t1s, r0");
    EXPECT_EQ(assembled("mov exp, r0 | mov -, sacq(3) + 1 | mov -, srel9"), "mov exp, r0 | sacq -, 4 | srel -, 9");
    EXPECT_THAT(error_of("mov r0, ra31 + 1"), HasSubstr("no register 1 places"));
}

TEST(Helpers, BuildSetupWords) {
    EXPECT_EQ(integer_of("vpm_setup(16, 1, h32(0))"), 0x1a00);
    EXPECT_EQ(integer_of("vpm_setup(2, -16, v32(16, 3))"), 0x230213);
    EXPECT_EQ(integer_of("h16l(5, 1)"), 0xd0b);
    EXPECT_EQ(integer_of("v8p(48, 1, 2)"), 0xc6);
    EXPECT_EQ(integer_of("vdw_setup_0(1, 16, dma_h32(0, 0))"), 0x80904000);
    EXPECT_EQ(integer_of("dma_v16p(2, 3, 1)"), 0x11b);
    EXPECT_EQ(integer_of("vdw_setup_1(65472)"), 0xc000ffc0);
    EXPECT_EQ(integer_of("vdr_setup_0(3, 16, 4, vdr_v32(16, 0, 15))"), 0x8304080f);
    EXPECT_EQ(integer_of("vdr_setup_1(100)"), 0x90000064);
    EXPECT_THAT(error_of(".long v32(8, 0)"), HasSubstr("1:11: error: y must be 0, 16, 32 or 48"));
    EXPECT_THAT(error_of(".long h32(64)"), HasSubstr("y must be from 0 to 63, not 64"));
}

TEST(Helpers, DoArithmeticAndTellKinds) {
    EXPECT_EQ(integer_of("min(2, 3) * 10 + max(2, 3)"), 23);
    EXPECT_EQ(integer_of("ilog2(0) + ilog2(9) + countBits(0xf0)"), 6);
    EXPECT_EQ(integer_of("reverseBits(0b1101, 3) * 256 + reverseBits8(1)"), 0x580);
    EXPECT_EQ(integer_of("isRegfileA(ra1) + isAccu(r5) + isSmallImmd(0.5) + isConstant(1.5) + isRotate(r0 << 1)"), 5);
    EXPECT_EQ(integer_of("isRegfileA(rb1) + isAccu(ra1) + isSmallImmd(16) + isConstant(r0) + isWritable(r4)"), 0);
}

TEST(Helpers, GiveWayToTheSourcesOwn) {
    EXPECT_EQ(assembled(".include <vc4.qinc> | .set h32(y) y + 1 | .set log, 2 | ldi r0, h32(1) + log"), "ldi r0, 4");
}

}  // namespace
}  // namespace qpulab::assembler
