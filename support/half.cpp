#include "support/half.h"

#include <algorithm>
#include <cmath>
#include <limits>

namespace qpulab {
namespace {

constexpr int half_fraction_bits = 10;
constexpr int half_least_exponent = -14;
constexpr std::uint64_t half_sign = 0x8000;
constexpr std::uint64_t half_infinity = 0x7c00;
constexpr std::uint64_t half_nan = 0x7e00;

}  // namespace

long double from_half(std::uint64_t bits) {
    const std::uint64_t magnitude = bits & ~half_sign;
    if (magnitude > half_infinity) return std::numeric_limits<long double>::quiet_NaN();
    const int steps = std::max(static_cast<int>(magnitude >> half_fraction_bits) - 1, 0);
    const long double significand = magnitude - (static_cast<std::uint64_t>(steps) << half_fraction_bits);
    const long double value = magnitude == half_infinity
                                  ? std::numeric_limits<long double>::infinity()
                                  : std::ldexp(significand, steps + half_least_exponent - half_fraction_bits);
    return (bits & half_sign) != 0 ? -value : value;
}

std::uint64_t to_half(long double value) {
    const std::uint64_t sign = std::signbit(value) ? half_sign : 0;
    if (std::isnan(value)) return sign | half_nan;
    const long double magnitude = std::min<long double>(std::abs(value), 65536);
    const int exponent = std::max(std::ilogb(magnitude), half_least_exponent);
    // The leading bit of the significand carries into the exponent field, as does rounding up.
    const auto significand = std::llrint(std::ldexp(magnitude, half_fraction_bits - exponent));
    const std::uint64_t bits = ((exponent - half_least_exponent) << half_fraction_bits) + significand;
    return sign | bits;
}

}  // namespace qpulab
