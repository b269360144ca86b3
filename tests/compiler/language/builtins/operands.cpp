#include "tests/compiler/language/builtins/operands.h"

#include <array>
#include <bit>
#include <cmath>
#include <numbers>

namespace qpulab::testing {
namespace {

using isa::ScalarType;
using runtime::Number;

bool admits(const Spread& spread, float value) {
    if (!std::isfinite(value)) return spread.has_infinities_and_nan;
    return std::fpclassify(value) != FP_SUBNORMAL && value >= spread.domain.least && value <= spread.domain.most;
}

}  // namespace

Number least_value(ScalarType type) { return runtime::is_signed(type) ? -runtime::greatest_value(type) - 1 : 0; }

std::uint64_t bits_of(Number value, ScalarType type) {
    std::uint64_t bits = 0;
    runtime::store_scalar(reinterpret_cast<std::uint8_t*>(&bits), type, value);
    return bits;
}

Number from_bits(std::uint64_t bits, ScalarType type) {
    return runtime::load_scalar(reinterpret_cast<const std::uint8_t*>(&bits), type);
}

Number Operands::any(ScalarType type, const Spread& spread) {
    if (type == ScalarType::f16) return from_bits(random_(), type);
    if (type != ScalarType::f32) return integer(type);
    for (;;) {
        if (const float value = real(spread); admits(spread, value)) return value;
    }
}

Number Operands::special(const Spread& spread) {
    constexpr std::array magnitudes{0.0F, 0.5F, 1.0F, 2.0F, 3.0F, FLT_MIN, FLT_MAX, INFINITY, NAN};
    for (;;) {
        const float magnitude = magnitudes[below(magnitudes.size())];
        if (const float value = below(2) == 0 ? magnitude : -magnitude; admits(spread, value)) return value;
    }
}

float Operands::between(const Interval& interval) {
    return interval.least + (interval.most - interval.least) * std::ldexp(random_(), -64);
}

Number Operands::integer(ScalarType type) {
    const unsigned bits = 8 * runtime::size_of(type);
    const std::array<std::uint64_t, 3> edges{0, 1ULL << (bits - 1), 1ULL << below(bits)};
    switch (below(4)) {
        case 0:
            return from_bits(random_(), type);
        case 1: {
            const std::uint64_t magnitude = random_() >> (63 - below(bits));
            return from_bits(below(2) == 0 ? magnitude : -magnitude, type);
        }
        default: {
            const std::uint64_t edge = edges[below(edges.size())];
            return from_bits(edge + below(5) - 2, type);
        }
    }
}

float Operands::real(const Spread& spread) {
    constexpr double quarter_turn = std::numbers::pi / 2;
    switch (below(9)) {
        case 0:
            return nudged(std::rint(2 * between(spread.focus)) / 2);
        case 1:
            return nudged(std::rint(between(spread.focus) / quarter_turn) * quarter_turn);
        case 2:
            return nudged(std::ldexp(std::copysign(1, between(spread.focus)), static_cast<int>(below(96)) - 30));
        case 3:
        case 4:
        case 5:
            return std::bit_cast<float>(static_cast<std::uint32_t>(random_()));
        default:
            return between(spread.focus);
    }
}

/// As often as not, it stays.
float Operands::nudged(double value) {
    const int reach = below(2) == 0 ? 0 : 1 << below(12);
    return std::bit_cast<float>(std::bit_cast<int>(static_cast<float>(value)) + below(2 * reach + 1) - reach);
}

}  // namespace qpulab::testing
