#include <llvm/ADT/MapVector.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>

#include <vector>

#include "compiler/middle/passes.h"
#include "compiler/middle/tidy.h"

namespace qpulab::middle {
namespace {

/// Gives each other block that uses an instruction a copy of its own, just ahead of the first use.
void copy_to_other_blocks(llvm::Instruction& original) {
    llvm::SmallDenseMap<llvm::BasicBlock*, llvm::Instruction*> copies;
    for (llvm::Use& use : llvm::make_early_inc_range(original.uses())) {
        auto* user = llvm::cast<llvm::Instruction>(use.getUser());
        if (user->getParent() == original.getParent() || llvm::isa<llvm::PHINode>(user)) continue;
        llvm::Instruction*& copy = copies[user->getParent()];
        if (copy == nullptr) {
            copy = original.clone();
            copy->insertBefore(user);
        } else if (user->comesBefore(copy)) {
            copy->moveBefore(user);
        }
        copy->setDebugLoc(copy->getNextNode()->getDebugLoc());
        use.set(copy);
    }
}

}  // namespace

void sink_offsets(llvm::Function& kernel) {
    constexpr std::size_t most_left_alone = 3;
    llvm::MapVector<llvm::Value*, std::vector<llvm::Instruction*>> offsets_from;
    for (llvm::Instruction& instruction : llvm::instructions(kernel)) {
        const auto* address = llvm::dyn_cast<llvm::GetElementPtrInst>(&instruction);
        if (address != nullptr && address->hasAllConstantIndices() &&
            address->isUsedOutsideOfBlock(address->getParent())) {
            offsets_from[instruction.getOperand(0)].push_back(&instruction);
        }
    }
    for (const auto& [base, addresses] : offsets_from) {
        if (addresses.size() <= most_left_alone) continue;
        for (llvm::Instruction* address : addresses) copy_to_other_blocks(*address);
    }
    remove_dead_code(kernel);
}

}  // namespace qpulab::middle
