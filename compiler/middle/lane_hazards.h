#pragma once

#include <llvm/ADT/ArrayRef.h>

#include <vector>

namespace llvm {
class Instruction;
}  // namespace llvm

namespace qpulab::middle {

/// Of these loads and stores of vectors, those through which a component that one lane writes may be read or written
/// by another. Every later analysis sees one lane alone, so they must be made volatile when they are spread.
[[nodiscard]] std::vector<llvm::Instruction*> accesses_that_cross_lanes(llvm::ArrayRef<llvm::Instruction*> accesses);

}  // namespace qpulab::middle
