#pragma once

// Optimisations that follow from what values an operand can have.

#include "compiler/middle/remark.h"

namespace llvm {
class Function;
}  // namespace llvm

namespace qpulab::middle {

/// Drops an addition of a float zero that another follows, and makes minima and maxima signed, as the chip's are, where
/// that is the same.
void use_cheaper_operations(llvm::Function& kernel);

/// Marks the factors that scalar evolution shows to fit the 24-bit multiplier. The product stays a `mul`, so that
/// addresses can still be analysed.
void mark_short_factors(llvm::Function& kernel, const Remark& remark);

[[nodiscard]] bool is_short_factor(const llvm::Instruction& product, unsigned operand);

}  // namespace qpulab::middle
