#include "compiler/passes/fill_delay_slots.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <ranges>
#include <utility>

#include "compiler/emit/hazards.h"
#include "compiler/mir/control_flow.h"
#include "compiler/passes/live_registers.h"

namespace qpulab::passes {
namespace {

using namespace mir;
using emit::Bundle;

constexpr std::uint32_t slot_count = isa::branch_delay_slots;

/// A place in the code: a block, and how many of its machine instructions are skipped.
struct Entry {
    BlockId block = 0;
    std::size_t skipped = 0;
};

class Filler {
public:
    explicit Filler(Function& function) : function_(function), flow_(function), live_(live_at_starts(function)) {}

    bool run(Remarks& remarks) {
        std::map<BlockId, std::string_view> obstacles;
        for (BlockId id = 0; id < function_.blocks.size(); ++id) {
            if (!function_.blocks[id].successors.empty() && !emit::falls_through(function_, id))
                obstacles[id] = fill_from_own_block(id);
        }
        bool changed = false;
        for (const auto& [id, obstacle] : obstacles) {
            fill_from_successors(id);
            const Instruction& branch = function_.blocks[id].terminator();
            changed |= branch.immediate != 0;
            if (branch.immediate < slot_count)
                remarks.add(branch.origin, fmt::format("{} of 3 delay slots filled: {}", branch.immediate, obstacle));
        }
        split_targets();
        return changed;
    }

private:
    /// Whether an instruction may run this many slots before the one at `entry`.
    [[nodiscard]] bool may_precede(Bundle bundle, std::uint32_t distance, Entry entry) const {
        for (; distance < emit::longest_hazard; ++entry.block, entry.skipped = 0) {
            const std::vector<Bundle> next = emit::bundles_of(function_.blocks[entry.block], entry.skipped + 2);
            for (std::size_t index = entry.skipped; index < next.size(); ++index) {
                if (emit::required_distance(bundle, next[index]) > distance++) return false;
            }
            if (emit::falls_through(function_, entry.block)) continue;
            // After a branch, its slots may yet be filled with anything.
            return distance + 1 >= emit::longest_hazard || !emit::has_longest_hazard(bundle);
        }
        return true;
    }

    /// `slots` are the first of the three, and nops follow them.
    [[nodiscard]] bool may_precede(std::span<const Bundle> slots, Entry entry) const {
        for (std::uint32_t slot = 0; slot < slots.size(); ++slot) {
            if (!may_precede(slots[slot], slot_count - slot, entry)) return false;
        }
        return true;
    }

    std::string_view fill_from_own_block(BlockId id) {
        Block& block = function_.blocks[id];
        const std::vector<Bundle> bundles = emit::bundles_of(block);
        std::uint32_t slots = 0;
        std::string_view obstacle;
        for (; slots < slot_count; ++slots) {
            if (slots == bundles.size()) {
                obstacle = "the block has no more instructions";
            } else if (const Bundle next = bundles[bundles.size() - 1 - slots]; emit::is_call(next.front())) {
                obstacle = "another branch is too near";
            } else if (block.terminator().is_conditional() && std::ranges::any_of(next, &Instruction::sets_flags)) {
                obstacle = "its condition is not known any earlier";
            }
            if (!obstacle.empty()) break;
        }
        while (!std::ranges::all_of(block.successors, [&](BlockId successor) {
            return may_precede(std::span(bundles).last(slots), {successor});
        })) {
            obstacle = "the next block starts by reading what this one writes last";
            --slots;
        }
        block.terminator().immediate = slots;

        // The branch itself keeps apart whatever a nop just before it did.
        if (const std::size_t before = bundles.size() - slots;
            before > 1 && bundles[before - 1].front().opcode == Opcode::nop) {
            block.instructions.erase(block.instructions.begin() +
                                     (bundles[before - 1].data() - block.instructions.data()));
        }
        return obstacle;
    }

    /// Repeats the first instructions of one successor in the empty slots. Returns how many.
    std::size_t take_from(BlockId id, BlockId source) {
        Block& block = function_.blocks[id];
        std::vector<Bundle> offered = emit::bundles_of(function_.blocks[source]);
        offered.resize(offered.size() - function_.blocks[source].terminator().immediate);
        const std::vector<Bundle> own = emit::bundles_of(block);
        std::vector<Bundle> slots(own.end() - block.terminator().immediate, own.end());

        std::vector<Instruction> taken;
        std::size_t count = 0;
        for (; slots.size() < slot_count && count < offered.size(); ++count) {
            const Bundle next = offered[count];
            if (emit::is_call(next.front())) break;
            // The branch stands between the slots and what comes before them.
            bool fits = !slots.empty() || own.empty() || emit::required_distance(own.back(), next) <= 2;
            for (std::size_t slot = 0; slot < slots.size(); ++slot)
                fits &= emit::required_distance(slots[slot], next) <= slots.size() - slot;
            slots.push_back(next);
            for (const BlockId successor : block.successors) {
                fits &= successor == source ? may_precede(slots, {source, count + 1})
                                            : is_harmless(next, live_[successor]) && may_precede(slots, {successor});
            }
            if (!fits) break;
            taken.insert(taken.end(), next.begin(), next.end());
        }
        block.instructions.insert(block.instructions.end() - 1, taken.begin(), taken.end());
        block.terminator().immediate += count;
        return count;
    }

    bool take_from_next_block(BlockId id) {
        if (function_.blocks[id].successors.size() != 2 || flow_.predecessors(id + 1).size() != 1) return false;
        const std::size_t count = take_from(id, id + 1);
        std::vector<Instruction>& next = function_.blocks[id + 1].instructions;
        next.erase(next.begin(), start_of(function_.blocks[id + 1], count));
        return count != 0;
    }

    bool take_from_target(BlockId id, BlockId target) {
        const std::size_t count = take_from(id, target);
        if (count != 0) new_targets_[id] = {target, count};
        return count != 0;
    }

    void fill_from_successors(BlockId id) {
        const Block& block = function_.blocks[id];
        if (block.terminator().immediate == slot_count) return;
        const BlockId target = block.successors[block.successors[0] == id + 1 ? 1 : 0];
        // A branch backwards is taken most often, and one that skips ahead least.
        if (target <= id && take_from_target(id, target)) return;
        if (!take_from_next_block(id) && target > id) take_from_target(id, target);
    }

    static std::vector<Instruction>::iterator start_of(Block& block, std::size_t bundle) {
        auto start = block.instructions.begin();
        for (; bundle != 0; --bundle)
            start = std::find_if_not(start + 1, block.instructions.end(),
                                     [](const Instruction& operation) { return operation.is_paired; });
        return start;
    }

    /// Each place that a branch now goes to begins a block.
    void split_targets() {
        std::map<BlockId, std::map<std::size_t, BlockId>> parts;
        for (const auto& [id, entry] : new_targets_) parts[entry.block][entry.skipped] = 0;
        std::vector<BlockId> order;
        const BlockId block_count = function_.blocks.size();
        BlockId next_id = block_count;
        for (BlockId id = 0; id < block_count; ++id) {
            order.push_back(id);
            if (!parts.contains(id)) continue;
            for (auto& [skipped, part] : parts[id]) order.push_back(part = next_id++);
        }
        for (const auto& [id, entry] : new_targets_)
            std::ranges::replace(function_.blocks[id].successors, entry.block, parts[entry.block][entry.skipped]);

        function_.blocks.resize(next_id);
        for (const auto& [id, cuts] : parts) {
            Block& whole = function_.blocks[id];
            for (const auto& [skipped, part] : cuts | std::views::reverse) {
                const auto start = start_of(whole, skipped);
                function_.blocks[part] = {.instructions = {start, whole.instructions.end()},
                                          .successors = std::exchange(whole.successors, {part}),
                                          .is_cold = whole.is_cold};
                *start = {.opcode = Opcode::jump, .origin = start->origin};
                whole.instructions.erase(start + 1, whole.instructions.end());
            }
        }
        reorder_blocks(function_, order);
        remove_unreachable_blocks(function_);
    }

    Function& function_;
    ControlFlow flow_;
    std::vector<RegisterSet> live_;
    std::map<BlockId, Entry> new_targets_;
};

}  // namespace

Changed fill_delay_slots(Function& function, Remarks& remarks) { return changed_if(Filler(function).run(remarks)); }

}  // namespace qpulab::passes
