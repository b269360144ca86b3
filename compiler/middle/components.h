#pragma once

#include <llvm/IR/Instructions.h>

namespace qpulab::middle {

/// 1 for what is not a vector.
[[nodiscard]] inline unsigned components_in(const llvm::Type* type) {
    const auto* vector = llvm::dyn_cast<llvm::FixedVectorType>(type);
    return vector == nullptr ? 1 : vector->getNumElements();
}

[[nodiscard]] inline bool only_moves_components(const llvm::Instruction& instruction) {
    return llvm::isa<llvm::ShuffleVectorInst, llvm::InsertElementInst, llvm::ExtractElementInst>(instruction);
}

}  // namespace qpulab::middle
