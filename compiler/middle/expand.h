#pragma once

// The parts of expand_operations. Each `expand_` function that takes an instruction builds its replacement, which may
// need expanding in its turn, or returns null if the instruction can stay.

#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/Twine.h>

namespace llvm {
class BinaryOperator;
class Function;
class IntrinsicInst;
class IRBuilderBase;
class Type;
class Value;
}  // namespace llvm

namespace qpulab::middle {

/// udiv, sdiv, urem and srem.
[[nodiscard]] llvm::Value* expand_integer_division(llvm::IRBuilderBase& builder, llvm::BinaryOperator& division);
[[nodiscard]] llvm::Value* expand_float_division(llvm::IRBuilderBase& builder, llvm::BinaryOperator& division);
[[nodiscard]] llvm::Value* expand_intrinsic(llvm::IRBuilderBase& builder, llvm::IntrinsicInst& call);

/// Computes apart the two results of cmpxchg and of the `with.overflow` intrinsics.
void expand_paired_results(llvm::Function& function);

/// Makes instructions of the constant expressions among the operands.
void expand_constant_expressions(llvm::Function& function);

/// Calls a function of the built-in library, which expand_operations then links and inlines.
[[nodiscard]] llvm::Value* call_library(llvm::IRBuilderBase& builder, const llvm::Twine& name, llvm::Type* result,
                                        llvm::ArrayRef<llvm::Value*> operands);

}  // namespace qpulab::middle
