#include "runtime/data/scalars.h"

#include <gmock/gmock.h>

#include <cmath>
#include <cstring>

#include "runtime/data/buffer.h"
#include "tests/runtime/helpers.h"

namespace qpulab::runtime {
namespace {

using isa::ScalarType;

std::uint16_t half_bits(Number value) {
    std::uint16_t bits = 0;
    store_scalar(reinterpret_cast<std::uint8_t*>(&bits), ScalarType::f16, value);
    return bits;
}

TEST(Scalars, HalvesRoundToNearestEven) {
    EXPECT_EQ(half_bits(1), 0x3c00);
    EXPECT_EQ(half_bits(-2.5), 0xc100);
    EXPECT_EQ(half_bits(65504), 0x7bff);
    EXPECT_EQ(half_bits(1e9), 0x7c00);
    EXPECT_EQ(half_bits(2049), 0x6800);
    EXPECT_EQ(half_bits(2051), 0x6802);
    EXPECT_EQ(half_bits(std::ldexp(1.0, -24)), 0x0001);
}

TEST(Scalars, EveryHalfSurvivesLoadingAndStoring) {
    for (std::uint16_t bits = 0; bits <= 0x7c00; ++bits) {
        ASSERT_EQ(half_bits(load_scalar(reinterpret_cast<std::uint8_t*>(&bits), ScalarType::f16)), bits);
    }
}

TEST(Scalars, SaysWhyAValueDoesNotFit) {
    EXPECT_EQ(misfit(255, ScalarType::u8), std::nullopt);
    EXPECT_EQ(misfit(256, ScalarType::u8), "256 is outside the range of uchar, 0 to 255");
    EXPECT_EQ(misfit(2.5, ScalarType::i32), "2.5 is not a whole number, which the type int needs");
    EXPECT_EQ(misfit(1e39, ScalarType::f32), "1e+39 is too large for the type float");
    EXPECT_EQ(misfit(3.4028235e38, ScalarType::f32), std::nullopt);
}

TEST(Difference, PassesAValueWithinAnyOneTolerance) {
    const Buffer actual{"y", type("float"), bytes_of<float>({100.0F, 0.0F})};
    const Bytes expected = bytes_of<float>({std::nextafter(100.0F, 200.0F), -0.0F});
    EXPECT_EQ(describe_difference(actual, expected, {}),
              "1 of the 2 values of 'y' is wrong: y[0] is 100, not 100.00001");
    EXPECT_EQ(describe_difference(actual, expected, {.ulp = 1}), std::nullopt);
    EXPECT_EQ(describe_difference(actual, expected, {.absolute = 1e-5}), std::nullopt);
    EXPECT_EQ(describe_difference(actual, expected, {.relative = 1e-7}), std::nullopt);
    EXPECT_NE(describe_difference(actual, expected, {.absolute = 1e-6, .relative = 1e-8}), std::nullopt);
}

TEST(Difference, NoToleranceExcusesANaN) {
    const Buffer actual{"y", type("float"), bytes_of<float>({NAN})};
    EXPECT_NE(describe_difference(actual, bytes_of<float>({1}), {UINT32_MAX, 1e30, 1e30}), std::nullopt);
    EXPECT_EQ(describe_difference(actual, bytes_of<float>({-NAN}), {}), std::nullopt);
}

TEST(Difference, CanHoldIntegersToEquality) {
    const Buffer actual{"n", type("int"), bytes_of<int>({100000})};
    EXPECT_EQ(describe_difference(actual, bytes_of<int>({100001}), {.relative = 1e-3}), std::nullopt);
    EXPECT_NE(describe_difference(actual, bytes_of<int>({100001}), {.relative = 1e-3, .floats_only = true}),
              std::nullopt);
}

TEST(Difference, IgnoresPaddingAndNamesTheComponent) {
    const Buffer actual{"v", type("int3"), bytes_of<int>({1, 2, 3, 99})};
    EXPECT_EQ(describe_difference(actual, bytes_of<int>({1, 2, 3, 0}), {}), std::nullopt);
    EXPECT_THAT(*describe_difference(actual, bytes_of<int>({1, 2, 4, 0}), {}), HasSubstr("v[0].s2 is 3, not 4"));
}

}  // namespace
}  // namespace qpulab::runtime
