#pragma once

#include "compiler/middle/remark.h"

namespace llvm {
class Function;
}  // namespace llvm

namespace qpulab::middle {

/// How many bits of each factor `mul24` reads.
inline constexpr unsigned multiplier_bits = 24;

/// Marks the factors that scalar evolution shows to fit the 24-bit multiplier. The product stays a `mul`, so that
/// addresses can still be analysed.
void mark_short_factors(llvm::Function& kernel, const Remark& remark);

[[nodiscard]] bool is_short_factor(const llvm::Instruction& product, unsigned operand);

}  // namespace qpulab::middle
