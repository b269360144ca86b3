#include "compiler/passes/fill_delay_slots.h"

#include <fmt/core.h>

#include <algorithm>

#include "compiler/emit/hazards.h"
#include "compiler/mir/control_flow.h"
#include "compiler/passes/live_registers.h"

namespace qpulab::passes {
namespace {

using namespace mir;
using emit::Bundle;

/// Whether `last` may come directly before the first instruction that runs from the start of a block.
bool may_precede(Bundle last, const Function& function, BlockId block) {
    while (function.blocks[block].instructions.size() == 1 && emit::falls_through(function, block)) ++block;
    const std::vector<Bundle> bundles = emit::bundles_of(function.blocks[block]);
    return bundles.empty() || emit::required_distance(last, bundles.front()) == 1;
}

struct Filling {
    std::uint32_t slots = 0;
    std::string_view obstacle;
};

Filling find_filling(const Function& function, const Block& block, const std::vector<Bundle>& bundles) {
    for (std::uint32_t slots = 0; slots < isa::branch_delay_slots; ++slots) {
        if (slots == bundles.size()) return {slots, "the block has no more instructions"};
        const Bundle next = bundles[bundles.size() - 1 - slots];
        if (emit::branches_to_semaphore(next.front())) return {slots, "another branch is too near"};
        if (slots < 2 && std::ranges::count(next, Operand::of(Port::uniform_address), &Instruction::result) != 0) {
            return {slots, "the uniform stream needs time to restart"};
        }
        if (block.terminator().is_conditional() && std::ranges::any_of(next, &Instruction::sets_flags)) {
            return {slots, "its condition is not known any earlier"};
        }
    }
    const bool is_clear = std::ranges::all_of(
        block.successors, [&](BlockId successor) { return may_precede(bundles.back(), function, successor); });
    if (!is_clear) return {isa::branch_delay_slots - 1, "the next block starts by reading what this one writes last"};
    return {isa::branch_delay_slots};
}

bool is_only_way_into_next(const ControlFlow& flow, BlockId id) {
    return id + 1 < flow.order().size() && flow.predecessors(id + 1) == std::vector{id};
}

/// Whether running `bundle` on the way to a block that does not expect it changes nothing that matters there.
bool is_harmless(Bundle bundle, const RegisterSet& live) {
    return std::ranges::none_of(bundle, [&](const Instruction& operation) {
        return operation.opcode > Opcode::rotate || operation.sets_flags || emit::reaches_a_unit(operation) ||
               emit::uses_uniforms(operation) || live.contains(operation.result.location);
    });
}

/// Moves the first instruction of the block that a branch falls through to into its next empty slot, if it can.
bool fill_from_next_block(Function& function, BlockId id, BlockId target, const RegisterSet& live_at_target) {
    Block& block = function.blocks[id];
    std::vector<Instruction>& next = function.blocks[id + 1].instructions;
    const std::vector<Bundle> before = emit::bundles_of(block);
    const std::vector<Bundle> after = emit::bundles_of(function.blocks[id + 1]);
    if (after.size() < 2 || !is_harmless(after[0], live_at_target)) return false;
    if (block.terminator().immediate != 0 && emit::required_distance(before.back(), after[0]) > 1) return false;
    const bool is_last_slot = block.terminator().immediate + 1 == isa::branch_delay_slots;
    if (is_last_slot && !may_precede(after[0], function, target)) return false;

    block.instructions.insert(block.instructions.end() - 1, after[0].begin(), after[0].end());
    ++block.terminator().immediate;
    next.erase(next.begin(), next.begin() + after[0].size());
    return true;
}

}  // namespace

Changed fill_delay_slots(Function& function, Remarks& remarks) {
    const ControlFlow flow(function);
    const std::vector<RegisterSet> live = live_at_starts(function);
    bool changed = false;
    for (BlockId id = 0; id < function.blocks.size(); ++id) {
        Block& block = function.blocks[id];
        if (block.successors.empty() || emit::falls_through(function, id)) continue;
        const std::vector<Bundle> bundles = emit::bundles_of(block);
        const auto [slots, obstacle] = find_filling(function, block, bundles);
        block.terminator().immediate = slots;

        // The branch itself keeps apart whatever a nop just before it did.
        if (const std::size_t before = bundles.size() - slots;
            before > 1 && bundles[before - 1].front().opcode == Opcode::nop) {
            block.instructions.erase(block.instructions.begin() +
                                     (bundles[before - 1].data() - block.instructions.data()));
        }
        if (block.successors.size() == 2 && is_only_way_into_next(flow, id)) {
            const BlockId target = block.successors[block.successors[0] == id + 1 ? 1 : 0];
            while (block.terminator().immediate < isa::branch_delay_slots &&
                   fill_from_next_block(function, id, target, live[target])) {
            }
        }
        const std::uint32_t filled = block.terminator().immediate;
        changed |= filled != 0;
        if (filled < isa::branch_delay_slots) {
            remarks.add(block.terminator().origin, fmt::format("{} of 3 delay slots filled: {}", filled, obstacle));
        }
    }
    return changed_if(changed);
}

}  // namespace qpulab::passes
