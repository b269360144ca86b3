#pragma once

// Operations of legal IR that take the chip more than one instruction.

#include <llvm/IR/InstrTypes.h>

#include "compiler/mir/builder.h"

namespace qpulab::select {

/// An operand, and how many of its low bits may be set.
struct Factor {
    mir::Operand value;
    unsigned bits = 32;
    unsigned signed_bits = 32;  ///< That hold it as a signed number.
};

/// The low 32 bits of the product.
mir::Operand multiply(mir::Builder& builder, Factor a, Factor b);

/// Any integer or floating-point comparison.
mir::Test compare(mir::Builder& builder, llvm::CmpInst::Predicate predicate, mir::Operand a, mir::Operand b);

}  // namespace qpulab::select
