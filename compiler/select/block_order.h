#pragma once

#include <llvm/ADT/DenseMap.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Dominators.h>

#include <cstdint>
#include <vector>

namespace qpulab::select {

/// A block's place in a BlockOrder.
using Place = std::uint32_t;

/// The order in which a QPU visits a kernel's blocks. Every edge goes forwards but those from a latch to its header,
/// a loop's blocks stand together with the latch last, and so do all the blocks below one parent.
class BlockOrder {
public:
    /// Splits edges so that every latch has one successor.
    BlockOrder(llvm::Function& kernel, llvm::DominatorTree& dominators, llvm::LoopInfo& loops);

    /// The place after the last block, where work-items go when they return.
    [[nodiscard]] Place end() const { return blocks_.size(); }
    [[nodiscard]] llvm::BasicBlock& block(Place place) const { return *blocks_[place]; }
    [[nodiscard]] Place place_of(const llvm::BasicBlock* block) const { return places_.lookup(block); }
    /// One or two, and never the same twice.
    [[nodiscard]] std::vector<Place> successors(Place place) const;

    /// The nearest dominator that is in no loop that this block is outside.
    [[nodiscard]] Place parent(Place place) const { return parents_[place]; }
    [[nodiscard]] const llvm::Loop* loop_of(Place place) const { return loops_.getLoopFor(blocks_[place]); }
    [[nodiscard]] bool is_header(Place place) const { return place != end() && loops_.isLoopHeader(blocks_[place]); }

private:
    const llvm::LoopInfo& loops_;
    std::vector<llvm::BasicBlock*> blocks_;
    std::vector<Place> parents_;
    llvm::DenseMap<const llvm::BasicBlock*, Place> places_;
};

}  // namespace qpulab::select
