#include "compiler/select/block_order.h"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/IR/Instructions.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

namespace qpulab::select {
namespace {

void split_back_edges(llvm::DominatorTree& dominators, llvm::LoopInfo& loops) {
    for (llvm::Loop* loop : loops.getLoopsInPreorder()) {
        llvm::BasicBlock* latch = loop->getLoopLatch();
        if (latch->getSingleSuccessor() == nullptr) {
            llvm::SplitBlockPredecessors(loop->getHeader(), {latch}, ".again", &dominators, &loops);
        }
    }
}

llvm::BasicBlock* find_parent(llvm::BasicBlock* block, const llvm::DominatorTree& dominators,
                              const llvm::LoopInfo& loops) {
    for (const llvm::DomTreeNode* node = dominators[block]->getIDom(); node != nullptr; node = node->getIDom()) {
        const llvm::Loop* loop = loops.getLoopFor(node->getBlock());
        if (loop == nullptr || loop->contains(block)) return node->getBlock();
    }
    return nullptr;
}

}  // namespace

BlockOrder::BlockOrder(llvm::Function& kernel, llvm::DominatorTree& dominators, llvm::LoopInfo& loops) : loops_(loops) {
    split_back_edges(dominators, loops);

    llvm::DenseMap<llvm::BasicBlock*, std::vector<llvm::BasicBlock*>> children_last_first;
    for (llvm::BasicBlock* block : llvm::post_order(&kernel)) {
        children_last_first[find_parent(block, dominators, loops)].push_back(block);
    }
    std::vector<std::pair<llvm::BasicBlock*, Place>> pending{{&kernel.getEntryBlock(), 0}};
    while (!pending.empty()) {
        const auto [block, parent] = pending.back();
        pending.pop_back();
        for (llvm::BasicBlock* child : children_last_first[block]) pending.emplace_back(child, end());
        places_[block] = end();
        parents_.push_back(parent);
        blocks_.push_back(block);
    }
}

std::vector<Place> BlockOrder::successors(Place place) const {
    const auto* branch = llvm::dyn_cast<llvm::BranchInst>(block(place).getTerminator());
    if (branch == nullptr) return {end()};
    if (const llvm::BasicBlock* only = block(place).getUniqueSuccessor()) return {place_of(only)};
    return {place_of(branch->getSuccessor(0)), place_of(branch->getSuccessor(1))};
}

}  // namespace qpulab::select
