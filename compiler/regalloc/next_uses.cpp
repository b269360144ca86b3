#include "compiler/regalloc/next_uses.h"

#include <algorithm>
#include <ranges>

namespace qpulab::regalloc {

using namespace mir;

NextUses::NextUses(const Function& function, const ControlFlow& flow, const Liveness& liveness)
    : function_(function), flow_(flow), liveness_(liveness), entries_(function.blocks.size()) {
    for (const BlockId block : flow.order()) {
        std::vector<Entry>& entries = entries_[block];
        entries.reserve(function.blocks[block].phis.size() + liveness.live_in(block).size());
        for (const Phi& phi : function.blocks[block].phis) entries.push_back({phi.result.number, never, true});
        std::ranges::sort(entries, {}, &Entry::value);
        const auto after_phis = entries.end() - entries.begin();
        for (const ValueId value : liveness.live_in(block)) entries.push_back({value});
        std::ranges::inplace_merge(entries, entries.begin() + after_phis, {}, &Entry::value);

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
    const std::vector<ValueId>& live_out = liveness_.live_out(block);
    const std::vector<std::uint32_t> distances = from_end(block);
    bool changed = false;
    std::size_t index = 0;
    for (Entry& entry : entries_[block]) {
        while (index < live_out.size() && live_out[index] < entry.value) ++index;
        if (index == live_out.size() || live_out[index] != entry.value) continue;
        const std::uint32_t distance = add_distances(length, distances[index]);
        changed |= distance < entry.distance;
        entry.distance = std::min(entry.distance, distance);
    }
    return changed;
}

std::uint32_t NextUses::from_start(BlockId block, ValueId value) const {
    const auto entry = std::ranges::lower_bound(entries_[block], value, {}, &Entry::value);
    return entry != entries_[block].end() && entry->value == value ? entry->distance : never;
}

std::vector<std::uint32_t> NextUses::from_end(BlockId block) const {
    const std::vector<ValueId>& live_out = liveness_.live_out(block);
    std::vector<std::uint32_t> nearest(live_out.size(), never);
    for (const BlockId successor : function_.blocks[block].successors) {
        const bool leaves_loop = flow_.loop_depth(successor) < flow_.loop_depth(block);
        const auto offer = [&](std::size_t index, std::uint32_t distance) {
            nearest[index] = std::min(nearest[index], add_distances(distance, leaves_loop ? loop_exit : 0));
        };
        std::size_t index = 0;
        for (const Entry& entry : entries_[successor]) {
            if (entry.is_phi) continue;  // that is the next pass's value, not this one
            while (live_out[index] != entry.value) ++index;
            offer(index, entry.distance);
        }
        for (const Phi& phi : function_.blocks[successor].phis) {
            const Operand& input = phi.input_from(block);
            if (!phi.result.is_word() || !input.is_word()) continue;
            // Even a phi that nothing reads from a register wants its input in one.
            offer(std::ranges::lower_bound(live_out, input.number) - live_out.begin(),
                  std::min(from_start(successor, phi.result.number), never - 1));
        }
    }
    return nearest;
}

}  // namespace qpulab::regalloc
