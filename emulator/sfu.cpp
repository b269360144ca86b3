#include "emulator/sfu.h"

#include <bit>
#include <cmath>

#include "emulator/alu.h"

namespace qpulab::emulator {
namespace {

/// Truncates to `kept_bits` of fraction, with the chip's overflow and underflow.
std::uint32_t to_float(double value, int kept_bits) {
    const auto bits = std::bit_cast<std::uint64_t>(value);
    const auto sign = static_cast<std::uint32_t>(bits >> 32) & sign_bit;
    const int exponent = static_cast<int>(bits >> 52 & 0x7ff) - 1023 + 127;
    if (exponent <= 0) return 0;
    if (exponent >= 255) return sign | float_infinity;
    const auto fraction = static_cast<std::uint32_t>(bits >> (52 - kept_bits)) & ((1U << kept_bits) - 1);
    return sign | static_cast<std::uint32_t>(exponent) << 23 | fraction << (23 - kept_bits);
}

/// Silicon is one unit above the nearest value, so that exp2(0) is 1.000031.
std::uint32_t power_of_two(double x) {
    if (x >= 128) return float_infinity;
    if (x < -127) return 0;
    const double whole = std::floor(x);
    const double units = std::floor(std::exp2(x - whole) * (1 << sfu_result_bits) + 0.5) + 1;
    return to_float(std::ldexp(units, static_cast<int>(whole) - sfu_result_bits), sfu_result_bits);
}

/// Silicon works in fixed point and negates by complement, so that log2(0.5) is -0.9999847.
std::uint32_t logarithm(double x) {
    const double fixed = std::floor(std::log2(x) * 0x1p14) * 0x1p-14;
    return to_float(fixed < 0 ? fixed + 0x1p-16 : fixed, 23);
}

}  // namespace

std::uint32_t special_function(SpecialFunction function, std::uint32_t operand) {
    const bool is_zero = (operand & float_infinity) == 0;
    const bool is_infinite = (operand & float_infinity) == float_infinity;
    const std::uint32_t sign = operand & sign_bit;
    const double x = is_zero ? 0 : std::bit_cast<float>(is_infinite ? sign | float_infinity : operand);
    switch (function) {
        case SpecialFunction::recip:
            return is_zero ? sign | float_infinity : to_float(sfu_reciprocal_bias / x, sfu_result_bits);
        case SpecialFunction::recipsqrt:
            return is_zero ? float_infinity : to_float(sfu_reciprocal_bias / std::sqrt(std::abs(x)), sfu_result_bits);
        case SpecialFunction::exp2:
            return power_of_two(x);
        case SpecialFunction::log2:
            return is_zero ? sign_bit | float_infinity : logarithm(std::abs(x));
    }
    return 0;
}

}  // namespace qpulab::emulator
