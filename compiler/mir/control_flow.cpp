#include "compiler/mir/control_flow.h"

#include <algorithm>
#include <cmath>
#include <ranges>
#include <utility>

#include "compiler/loop_estimate.h"

namespace qpulab::mir {

ControlFlow::ControlFlow(const Function& function)
    : nodes_(function.blocks.size()), order_(reverse_post_order(function)) {
    for (std::uint32_t position = 0; position < order_.size(); ++position) {
        const BlockId block = order_[position];
        nodes_[block].position = position;
        nodes_[block].is_cold = function.blocks[block].is_cold;
        for (const BlockId successor : function.blocks[block].successors) {
            nodes_[successor].predecessors.push_back(block);
        }
    }
    find_dominators();
    number_dominator_tree();
    find_loops();
}

// Cooper, Harvey and Kennedy, "A Simple, Fast Dominance Algorithm".
void ControlFlow::find_dominators() {
    const auto common_dominator = [&](BlockId a, BlockId b) {
        while (a != b) {
            BlockId& later = nodes_[a].position > nodes_[b].position ? a : b;
            later = nodes_[later].dominator;
        }
        return a;
    };
    std::vector<bool> visited(nodes_.size());
    visited[0] = true;
    for (bool changed = true; changed;) {
        changed = false;
        for (const BlockId block : order_ | std::views::drop(1)) {
            BlockId dominator = predecessors(block).front();
            for (const BlockId predecessor : predecessors(block)) {
                if (visited[predecessor]) dominator = common_dominator(dominator, predecessor);
            }
            changed |= !visited[block] || nodes_[block].dominator != dominator;
            visited[block] = true;
            nodes_[block].dominator = dominator;
        }
    }
}

void ControlFlow::number_dominator_tree() {
    for (const BlockId block : order_ | std::views::drop(1) | std::views::reverse) {
        nodes_[nodes_[block].dominator].subtree_size += nodes_[block].subtree_size;
    }
    dominator_order_.assign(order_.size(), 0);
    std::vector<std::uint32_t> next_child(nodes_.size(), 1);
    for (const BlockId block : order_ | std::views::drop(1)) {
        Node& node = nodes_[block];
        node.subtree_begin = std::exchange(next_child[node.dominator], next_child[node.dominator] + node.subtree_size);
        next_child[block] = node.subtree_begin + 1;
        dominator_order_[node.subtree_begin] = block;
    }
}

void ControlFlow::find_loops() {
    std::vector<std::size_t> last_loop(nodes_.size(), SIZE_MAX);
    for (const BlockId header : order_) {
        std::vector<BlockId> pending;
        for (const BlockId predecessor : predecessors(header)) {
            if (dominates(header, predecessor)) pending.push_back(predecessor);
        }
        if (pending.empty()) continue;

        Loop loop{header, {header}};
        last_loop[header] = loops_.size();
        while (!pending.empty()) {
            const BlockId block = pending.back();
            pending.pop_back();
            if (std::exchange(last_loop[block], loops_.size()) == loops_.size()) continue;
            loop.blocks.push_back(block);
            pending.insert(pending.end(), predecessors(block).begin(), predecessors(block).end());
        }
        std::ranges::sort(loop.blocks, {}, [&](BlockId block) { return nodes_[block].position; });
        for (const BlockId block : loop.blocks) ++nodes_[block].loop_depth;
        loops_.push_back(std::move(loop));
    }
}

bool ControlFlow::dominates(BlockId above, BlockId below) const {
    return nodes_[below].subtree_begin - nodes_[above].subtree_begin < nodes_[above].subtree_size;
}

std::vector<std::vector<BlockId>> ControlFlow::dominance_frontiers() const {
    std::vector<std::vector<BlockId>> frontiers(nodes_.size());
    for (const BlockId join : order_) {
        for (BlockId runner : predecessors(join)) {
            for (; runner != immediate_dominator(join); runner = immediate_dominator(runner)) {
                if (!frontiers[runner].empty() && frontiers[runner].back() == join) break;
                frontiers[runner].push_back(join);
            }
        }
    }
    return frontiers;
}

double ControlFlow::frequency(BlockId block) const {
    constexpr std::uint32_t deepest_counted = 16;
    constexpr double share_of_cold = 1.0 / 128;
    return std::pow(compiler::passes_of_a_loop, std::min(loop_depth(block), deepest_counted)) *
           (nodes_[block].is_cold ? share_of_cold : 1);
}

std::vector<BlockId> reverse_post_order(const Function& function) {
    std::vector<BlockId> order;
    std::vector<bool> seen(function.blocks.size());
    std::vector<std::pair<BlockId, std::size_t>> path{{0, 0}};
    seen[0] = true;
    while (!path.empty()) {
        auto& [block, successors_tried] = path.back();
        const std::vector<BlockId>& successors = function.blocks[block].successors;
        if (successors_tried == successors.size()) {
            order.push_back(block);
            path.pop_back();
        } else if (const BlockId next = successors[successors.size() - ++successors_tried]; !seen[next]) {
            seen[next] = true;
            path.emplace_back(next, 0);
        }
    }
    std::ranges::reverse(order);
    return order;
}

void reorder_blocks(Function& function, const std::vector<BlockId>& order) {
    constexpr BlockId dropped = UINT32_MAX;
    std::vector<BlockId> new_id(function.blocks.size(), dropped);
    std::vector<Block> blocks;
    for (const BlockId block : order) {
        new_id[block] = blocks.size();
        blocks.push_back(std::move(function.blocks[block]));
    }
    for (Block& block : blocks) {
        for (BlockId& successor : block.successors) successor = new_id[successor];
        for (Phi& phi : block.phis) {
            for (Phi::Input& input : phi.inputs) input.block = new_id[input.block];
            std::erase_if(phi.inputs, [](const Phi::Input& input) { return input.block == dropped; });
        }
    }
    function.blocks = std::move(blocks);
}

void remove_unreachable_blocks(Function& function) {
    std::vector<BlockId> reachable = reverse_post_order(function);
    std::ranges::sort(reachable);
    reorder_blocks(function, reachable);
}

BlockId add_block_on_edge(Function& function, BlockId from, std::size_t edge) {
    const BlockId between = function.blocks.size();
    const BlockId to = std::exchange(function.blocks[from].successors[edge], between);
    const Instruction jump{.opcode = Opcode::jump, .origin = function.blocks[from].terminator().origin};
    const bool is_cold = function.blocks[from].is_cold || function.blocks[to].is_cold;
    function.blocks.push_back({.instructions = {jump}, .successors = {to}, .is_cold = is_cold});
    function.blocks[to].rename_predecessor(from, between);
    return between;
}

void split_critical_edges(Function& function) {
    const ControlFlow flow(function);
    const BlockId block_count = function.blocks.size();
    std::vector<BlockId> order;
    for (BlockId from = 0; from < block_count; ++from) {
        order.push_back(from);
        if (function.blocks[from].successors.size() < 2) continue;
        for (std::size_t edge = 0; edge < 2; ++edge) {
            const BlockId to = function.blocks[from].successors[edge];
            if (flow.predecessors(to).size() < 2 && function.blocks[to].phis.empty()) continue;
            order.push_back(add_block_on_edge(function, from, edge));
        }
    }
    reorder_blocks(function, order);
}

}  // namespace qpulab::mir
