#pragma once

#include <cfloat>
#include <random>

#include "runtime/data/scalars.h"

namespace qpulab::testing {

struct Interval {
    double least = -FLT_MAX;
    double most = FLT_MAX;

    bool operator==(const Interval&) const = default;
};

/// Where a function's float operands are drawn from.
struct Spread {
    Interval focus{-4, 4};  ///< Where most of its behaviour is.
    Interval domain;        ///< No operand lies outside it, but for infinities and NaN.
    bool has_infinities_and_nan = true;
};

[[nodiscard]] runtime::Number least_value(isa::ScalarType type);
[[nodiscard]] std::uint64_t bits_of(runtime::Number value, isa::ScalarType type);
/// Of the low bits, as many as the type has.
[[nodiscard]] runtime::Number from_bits(std::uint64_t bits, isa::ScalarType type);

/// Seeded operands that favour the awkward ones. No float is denormal.
class Operands {
public:
    [[nodiscard]] unsigned below(unsigned limit) { return random_() % limit; }

    [[nodiscard]] runtime::Number any(isa::ScalarType type, const Spread& spread = {});
    /// Zero, a small whole number, an extreme, an infinity or NaN.
    [[nodiscard]] runtime::Number special(const Spread& spread);
    [[nodiscard]] float between(const Interval& interval);

private:
    [[nodiscard]] runtime::Number integer(isa::ScalarType type);
    [[nodiscard]] float real(const Spread& spread);
    [[nodiscard]] float nudged(double value);

    std::mt19937_64 random_{1};
};

}  // namespace qpulab::testing
