#pragma once

// Arithmetic on integers that are lists of 32-bit words, least significant first. Operands and results have the same
// length. Words that are known to be zero cost nothing, given a builder that simplifies.

#include <llvm/IR/InstrTypes.h>

#include "compiler/middle/splitter.h"

namespace qpulab::middle {

/// The upper word of the unsigned product of two words.
[[nodiscard]] llvm::Value* multiply_high(llvm::IRBuilderBase& builder, llvm::Value* a, llvm::Value* b);

[[nodiscard]] Parts add_words(llvm::IRBuilderBase& builder, const Parts& a, const Parts& b);
[[nodiscard]] Parts subtract_words(llvm::IRBuilderBase& builder, const Parts& a, const Parts& b);
[[nodiscard]] Parts multiply_words(llvm::IRBuilderBase& builder, const Parts& a, const Parts& b);

/// shl, lshr or ashr, by less than the whole width.
[[nodiscard]] Parts shift_words(llvm::IRBuilderBase& builder, llvm::Instruction::BinaryOps opcode, const Parts& value,
                                llvm::Value* amount);

[[nodiscard]] llvm::Value* compare_words(llvm::IRBuilderBase& builder, llvm::CmpInst::Predicate predicate,
                                         const Parts& a, const Parts& b);

}  // namespace qpulab::middle
