#include "compiler/regalloc/next_uses.h"

#include <algorithm>
#include <ranges>

namespace qpulab::regalloc {

using namespace mir;

NextUses::NextUses(const Function& function, const ControlFlow& flow, const Liveness& liveness)
    : function_(function), flow_(flow), entries_(function.blocks.size()) {
    for (const BlockId block : flow.order()) {
        std::vector<Entry>& entries = entries_[block];
        for (const ValueId value : liveness.live_in(block)) entries.push_back({value});
        for (const Phi& phi : function.blocks[block].phis) entries.push_back({phi.result.number});
        std::ranges::sort(entries, {}, &Entry::value);

        const std::vector<Instruction>& instructions = function.blocks[block].instructions;
        for (std::uint32_t index = 0; index < instructions.size(); ++index) {
            liveness.for_each_needed(instructions[index], [&](ValueId value) {
                const auto entry = std::ranges::lower_bound(entries, value, {}, &Entry::value);
                if (entry != entries.end() && entry->value == value) entry->distance = std::min(entry->distance, index);
            });
        }
    }
    for (bool changed = true; changed;) {
        changed = false;
        for (const BlockId block : flow.order() | std::views::reverse) changed |= update(block);
    }
}

bool NextUses::update(BlockId block) {
    const std::uint32_t length = function_.blocks[block].instructions.size();
    bool changed = false;
    for (Entry& entry : entries_[block]) {
        if (entry.distance < length) continue;
        const std::uint32_t distance = add_distances(length, from_end(block, entry.value));
        changed |= distance < entry.distance;
        entry.distance = std::min(entry.distance, distance);
    }
    return changed;
}

std::uint32_t NextUses::from_start(BlockId block, ValueId value) const {
    const auto entry = std::ranges::lower_bound(entries_[block], value, {}, &Entry::value);
    return entry != entries_[block].end() && entry->value == value ? entry->distance : never;
}

std::uint32_t NextUses::from_end(BlockId block, ValueId value) const {
    std::uint32_t nearest = never;
    for (const BlockId successor : function_.blocks[block].successors) {
        std::uint32_t direct = from_start(successor, value);
        std::uint32_t through_phi = never;
        for (const Phi& phi : function_.blocks[successor].phis) {
            if (phi.result.number == value) direct = never;  // that is the next pass's value, not this one
            if (phi.result.is_word() && phi.input_from(block) == Operand::word(value)) {
                // Even a phi that nothing reads from a register wants its input in one.
                through_phi = std::min({through_phi, from_start(successor, phi.result.number), never - 1});
            }
        }
        const bool leaves_loop = flow_.loop_depth(successor) < flow_.loop_depth(block);
        nearest = std::min(nearest, add_distances(std::min(direct, through_phi), leaves_loop ? loop_exit : 0));
    }
    return nearest;
}

}  // namespace qpulab::regalloc
