#include <llvm/IR/Function.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/Local.h>

#include "compiler/middle/passes.h"

namespace qpulab::middle {

void tidy_blocks(llvm::Function& kernel) {
    for (llvm::BasicBlock& block : kernel) llvm::ConstantFoldTerminator(&block, true);
    llvm::removeUnreachableBlocks(kernel);
    for (llvm::BasicBlock& block : llvm::make_early_inc_range(kernel)) llvm::MergeBlockIntoPredecessor(&block);
}

}  // namespace qpulab::middle
