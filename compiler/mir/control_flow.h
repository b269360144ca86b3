#pragma once

#include <cstdint>
#include <vector>

#include "compiler/mir/function.h"

namespace qpulab::mir {

struct Loop {
    BlockId header = 0;
    std::vector<BlockId> blocks;  ///< In reverse post-order, those of inner loops included.
};

/// Predecessors, dominators and loops of a function whose blocks are all reachable.
class ControlFlow {
public:
    explicit ControlFlow(const Function& function);

    /// Reverse post-order: a block comes after all that dominate it.
    [[nodiscard]] const std::vector<BlockId>& order() const { return order_; }
    [[nodiscard]] const std::vector<BlockId>& predecessors(BlockId block) const { return nodes_[block].predecessors; }
    [[nodiscard]] BlockId immediate_dominator(BlockId block) const { return nodes_[block].dominator; }
    [[nodiscard]] bool dominates(BlockId above, BlockId below) const;
    /// The blocks in an order that lists each one directly before all that it dominates.
    [[nodiscard]] const std::vector<BlockId>& dominator_order() const { return dominator_order_; }
    [[nodiscard]] std::vector<std::vector<BlockId>> dominance_frontiers() const;

    /// Outer loops before the loops inside them.
    [[nodiscard]] const std::vector<Loop>& loops() const { return loops_; }
    [[nodiscard]] std::uint32_t loop_depth(BlockId block) const { return nodes_[block].loop_depth; }
    /// A guess at how often a block runs for each run of the first.
    [[nodiscard]] double frequency(BlockId block) const;

private:
    struct Node {
        std::vector<BlockId> predecessors;
        std::uint32_t position = 0;  ///< In `order_`.
        BlockId dominator = 0;
        std::uint32_t subtree_begin = 0;  ///< In `dominator_order_`.
        std::uint32_t subtree_size = 1;
        std::uint32_t loop_depth = 0;
        bool is_cold = false;
    };

    void find_dominators();
    void number_dominator_tree();
    void find_loops();

    std::vector<Node> nodes_;
    std::vector<BlockId> order_;
    std::vector<BlockId> dominator_order_;
    std::vector<Loop> loops_;
};

/// The blocks that the first can reach, in reverse post-order.
[[nodiscard]] std::vector<BlockId> reverse_post_order(const Function& function);

/// Puts the blocks in this order, renumbers them, and drops the ones left out.
void reorder_blocks(Function& function, const std::vector<BlockId>& order);

void remove_unreachable_blocks(Function& function);

/// Appends an empty block to the function, between `from` and its successor number `edge`.
BlockId add_block_on_edge(Function& function, BlockId from, std::size_t edge);

/// Gives every edge from a branch to a join a block of its own, so that there is a place for its copies.
void split_critical_edges(Function& function);

}  // namespace qpulab::mir
