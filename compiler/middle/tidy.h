#pragma once

namespace llvm {
class Function;
}  // namespace llvm

namespace qpulab::middle {

/// Folds constant branches, and removes unreachable and needless blocks.
void tidy_blocks(llvm::Function& kernel);

/// Removes instructions whose results nothing needs, and keeps what debug records can say without them.
void remove_dead_code(llvm::Function& function);

}  // namespace qpulab::middle
