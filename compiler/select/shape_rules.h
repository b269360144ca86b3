#pragma once

#include <llvm/ADT/STLFunctionalExtras.h>

#include "compiler/select/shape.h"

namespace llvm {
class Instruction;
class Value;
}  // namespace llvm

namespace qpulab::select {

/// The shape of a value that all lanes at once take from one source or from the other.
[[nodiscard]] Shape either(Shape a, Shape b);

/// The shape of the result of an instruction of legal IR, other than a phi.
[[nodiscard]] Shape shape_of_result(const llvm::Instruction& instruction,
                                    llvm::function_ref<Shape(const llvm::Value*)> shape_of);

}  // namespace qpulab::select
