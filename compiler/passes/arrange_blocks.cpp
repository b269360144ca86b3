#include "compiler/passes/arrange_blocks.h"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>

#include "compiler/emit/bundle.h"
#include "compiler/emit/lower.h"
#include "compiler/mir/clean_up.h"
#include "compiler/mir/control_flow.h"
#include "compiler/passes/live_registers.h"

namespace qpulab::passes {
namespace {

using namespace mir;

/// The other way pays for these too, though mostly in delay slots and on the idle ALU.
constexpr std::size_t most_operations_done_early = 4;

bool do_before_branch(Function& function, BlockId id, std::size_t way, const std::vector<RegisterSet>& live) {
    Block& block = function.blocks[id];
    const BlockId side_id = block.successors[way];
    Block& side = function.blocks[side_id];
    if (side.successors.size() != 1 || side.is_cold != block.is_cold || side.instructions.size() == 1) return false;
    const auto operations = emit::Bundle(side.instructions).first(side.instructions.size() - 1);
    const bool goes_back = side.successors[0] <= id;
    if (emit::falls_through(function, side_id) || (!goes_back && operations.size() > most_operations_done_early) ||
        std::ranges::any_of(operations, &Instruction::is_conditional) ||
        !is_harmless(operations, live[block.successors[1 - way]])) {
        return false;
    }
    block.instructions.insert(block.instructions.end() - 1, operations.begin(), operations.end());
    side.instructions.erase(side.instructions.begin(), side.instructions.end() - 1);
    return true;
}

bool do_side_blocks_early(Function& function, Remarks& remarks) {
    const ControlFlow flow(function);
    const std::vector<RegisterSet> live = live_at_starts(function);
    bool changed = false;
    for (BlockId id = 0; id < function.blocks.size(); ++id) {
        const std::vector<BlockId>& ways = function.blocks[id].successors;
        for (std::size_t way = 0; ways.size() == 2 && way < 2; ++way) {
            if (flow.predecessors(ways[way]).size() != 1 || !do_before_branch(function, id, way, live)) continue;
            remarks.add(function.blocks[id].terminator().origin,
                        fmt::format("b{} is done before the branch to it, and needs no jump", ways[way]));
            changed = true;
            break;
        }
    }
    return changed;
}

/// Whether a block only finishes a pass of a loop, and stands between the loop's last branch and its way out.
bool ends_loop_after_its_test(const Function& function, BlockId id) {
    const Block& block = function.blocks[id];
    if (id == 0 || block.is_cold || block.successors.size() != 1 || block.successors[0] >= id) return false;
    return std::ranges::is_permutation(function.blocks[id - 1].successors, std::array{id, id + 1});
}

template <typename Place>
bool sort_blocks(Function& function, Place&& place_of) {
    std::vector<BlockId> order(function.blocks.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_sort(order, {}, place_of);
    reorder_blocks(function, order);
    return !std::ranges::is_sorted(order);
}

}  // namespace

Changed arrange_blocks(Function& function, Remarks& remarks) {
    for (Block& block : function.blocks) emit::unbundle(block);
    simplify_control_flow(function);
    bool changed = sort_blocks(function, [&](BlockId id) { return id != 0 && function.blocks[id].is_cold; });
    changed |= do_side_blocks_early(function, remarks);
    simplify_control_flow(function);
    changed |= sort_blocks(function, [&](BlockId id) {
        return ends_loop_after_its_test(function, id) ? 2 * function.blocks[id].successors[0] - 1 : 2 * id;
    });
    emit::add_missing_jumps(function);
    return changed_if(changed);
}

}  // namespace qpulab::passes
