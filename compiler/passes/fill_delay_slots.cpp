#include "compiler/passes/fill_delay_slots.h"

#include <fmt/core.h>

#include <algorithm>

#include "compiler/emit/hazards.h"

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
        if (block.terminator().is_conditional() && std::ranges::any_of(next, &Instruction::sets_flags)) {
            return {slots, "its condition is not known any earlier"};
        }
    }
    const bool is_clear = std::ranges::all_of(
        block.successors, [&](BlockId successor) { return may_precede(bundles.back(), function, successor); });
    if (!is_clear) return {isa::branch_delay_slots - 1, "the next block starts by reading what this one writes last"};
    return {isa::branch_delay_slots};
}

}  // namespace

Changed fill_delay_slots(Function& function, Remarks& remarks) {
    bool changed = false;
    for (BlockId id = 0; id < function.blocks.size(); ++id) {
        Block& block = function.blocks[id];
        if (block.successors.empty() || emit::falls_through(function, id)) continue;
        const std::vector<Bundle> bundles = emit::bundles_of(block);
        const auto [slots, obstacle] = find_filling(function, block, bundles);
        block.terminator().immediate = slots;
        changed |= slots != 0;
        if (!obstacle.empty()) {
            remarks.add(block.terminator().origin, fmt::format("{} of 3 delay slots filled: {}", slots, obstacle));
        }
        // The branch itself keeps apart whatever a nop just before it did.
        if (const std::size_t before = bundles.size() - slots;
            before > 1 && bundles[before - 1].front().opcode == Opcode::nop) {
            block.instructions.erase(block.instructions.begin() +
                                     (bundles[before - 1].data() - block.instructions.data()));
        }
    }
    return changed_if(changed);
}

}  // namespace qpulab::passes
