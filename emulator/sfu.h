#pragma once

#include <cstdint>

namespace qpulab::emulator {

/// In the order of their write addresses.
enum class SpecialFunction : std::uint8_t { recip, recipsqrt, exp2, log2 };

/// Every result seen on silicon has 15 bits after the leading one.
inline constexpr int sfu_result_bits = 15;
/// With the truncation, reciprocals are low by 6e-5 to 9e-5; silicon's are within 1e-4.
inline constexpr double sfu_reciprocal_bias = 1 - 0x1p-14;

/// The chip's tables are unpublished. These results have its precision, its special cases, and errors as large as
/// the largest seen on silicon (VC4C's doc/sfu_accuracy.txt), so that code that leaves out a refinement shows it.
[[nodiscard]] std::uint32_t special_function(SpecialFunction function, std::uint32_t operand);

}  // namespace qpulab::emulator
