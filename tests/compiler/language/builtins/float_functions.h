#pragma once

// The maths and common functions on floats: the exact value of each, and how far from it a result may be.

#include <array>
#include <string_view>
#include <vector>

#include "tests/compiler/language/builtins/operands.h"
#include "tests/compiler/language/builtins/trial.h"

namespace qpulab::testing {

struct FloatFunction {
    using Exact = Number (*)(double x, double y, double z);

    std::string_view name;
    Exact exact = nullptr;
    /// In ulp. It is the embedded profile's, or our own where that sets none.
    double bound = 0;
    Spread spread;
    Exact second = nullptr;  ///< What it stores through a pointer.
    /// If not zero: the error is in ulp of the result, or of this if that is smaller.
    double least_scale = 0;
};

[[nodiscard]] const std::vector<FloatFunction>& float_functions();

enum class Rounding : std::uint8_t { to_nearest_even, toward_zero, upward, downward };

/// What a built-in's suffix asks for.
[[nodiscard]] Rounding rounding_of(std::string_view name, Rounding otherwise);
[[nodiscard]] Number rounded_to_integer(Number value, Rounding rounding);
/// To a float of so many significant bits, whose least normal value is 2^least_exponent. It never overflows.
[[nodiscard]] Number rounded_to_float(Number value, Rounding rounding, int bits = FLT_MANT_DIG,
                                      int least_exponent = FLT_MIN_EXP - 1);

}  // namespace qpulab::testing
