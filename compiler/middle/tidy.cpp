#include "compiler/middle/tidy.h"

#include <llvm/ADT/DenseSet.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/Local.h>

#include <vector>

namespace qpulab::middle {

void tidy_blocks(llvm::Function& kernel) {
    for (llvm::BasicBlock& block : kernel) llvm::ConstantFoldTerminator(&block, true);
    llvm::removeUnreachableBlocks(kernel);
    for (llvm::BasicBlock& block : llvm::make_early_inc_range(kernel)) llvm::MergeBlockIntoPredecessor(&block);
}

void remove_dead_code(llvm::Function& function) {
    // Marking from what has effects finds the cycles of dead phis too.
    llvm::DenseSet<const llvm::Instruction*> live;
    std::vector<const llvm::Instruction*> pending;
    for (llvm::Instruction& instruction : llvm::instructions(function)) {
        if (!llvm::wouldInstructionBeTriviallyDead(&instruction)) pending.push_back(&instruction);
    }
    while (!pending.empty()) {
        const llvm::Instruction* instruction = pending.back();
        pending.pop_back();
        if (!live.insert(instruction).second) continue;
        for (const llvm::Value* operand : instruction->operand_values()) {
            if (const auto* source = llvm::dyn_cast<llvm::Instruction>(operand)) pending.push_back(source);
        }
    }
    std::vector<llvm::Instruction*> dead;
    for (llvm::Instruction& instruction : llvm::reverse(llvm::instructions(function))) {
        if (live.contains(&instruction)) continue;
        llvm::salvageDebugInfo(instruction);
        dead.push_back(&instruction);
    }
    for (llvm::Instruction* instruction : dead) instruction->dropAllReferences();
    for (llvm::Instruction* instruction : dead) instruction->eraseFromParent();
}

}  // namespace qpulab::middle
