#include "compiler/regalloc/spill.h"

// Braun and Hack, "Register Spilling and Live-Range Splitting for SSA-Form Programs", CC 2009. A value never
// changes, so it is stored once, where it is made. A reload writes the value again, and SSA is restored at the end.

#include <fmt/core.h>

#include <algorithm>
#include <iterator>
#include <unordered_map>

#include "compiler/mir/machine.h"
#include "compiler/mir/ssa.h"
#include "compiler/mir/value_set.h"
#include "compiler/regalloc/next_uses.h"

namespace qpulab::regalloc {
namespace {

using namespace mir;

/// With every register taken, the allocator could not give a phi and its inputs the same one.
constexpr std::size_t room_to_coalesce = 2;

class Spiller {
public:
    Spiller(Function& function, const ControlFlow& flow, Liveness liveness, std::size_t limit, Remarks& remarks)
        : function_(function),
          flow_(flow),
          remarks_(remarks),
          names_(function),
          limit_(limit),
          liveness_(std::move(liveness)),
          pressures_(peak_pressures(function, liveness_)),
          next_uses_(function, flow, liveness_),
          held_(function.value_count),
          next_(function.value_count, NextUses::never),
          held_at_start_(function.blocks.size()),
          held_at_end_(function.blocks.size()),
          is_done_(function.blocks.size()) {}

    void run() {
        for (const BlockId block : flow_.order()) {
            choose_held_at_start(block);
            spill_phis(block);
            limit_pressure(block);
            held_at_end_[block] = held_.members();
            std::ranges::sort(held_at_end_[block]);
            is_done_[block] = true;
        }
        for (const BlockId block : flow_.order()) {
            for (const BlockId predecessor : flow_.predecessors(block)) reload_on_edge(predecessor, block);
        }
        for (Block& block : function_.blocks) store_at_definitions(block);
        function_.originals.merge(rename_into_ssa(function_));
    }

private:
    Operand slot_of(ValueId value) {
        const auto [entry, is_new] = slots_.try_emplace(value);
        if (is_new) {
            entry->second = function_.new_value(Operand::Kind::spilled);
            function_.originals.emplace(entry->second.number, value);
        }
        return entry->second;
    }

    Instruction reload(ValueId value, const Origin& origin) {
        return {
            .opcode = Opcode::reload, .result = Operand::word(value), .operands = {slot_of(value)}, .origin = origin};
    }

    [[nodiscard]] bool is_held_at_end(BlockId block, ValueId value) const {
        return std::ranges::binary_search(held_at_end_[block], value);
    }

    /// What is live into the block, and is held by all its predecessors that have been seen so far. In ascending order.
    [[nodiscard]] std::vector<ValueId> held_without_reloads(BlockId block) const {
        std::vector<ValueId> common = liveness_.live_in(block);
        for (const BlockId predecessor : flow_.predecessors(block)) {
            if (!is_done_[predecessor]) continue;
            std::vector<ValueId> both;
            std::ranges::set_intersection(common, held_at_end_[predecessor], std::back_inserter(both));
            common = std::move(both);
        }
        return common;
    }

    /// How many values that the loop does not use can stay in registers through it.
    [[nodiscard]] std::size_t room_in_loop(const Loop& loop, std::size_t unused) const {
        const std::size_t peak = peak_in(loop, pressures_);
        return limit_ + unused > peak ? limit_ + unused - peak : 0;
    }

    void choose_held_at_start(BlockId block) {
        const auto loop = std::ranges::find(flow_.loops(), block, &Loop::header);
        const bool is_header = loop != flow_.loops().end();
        std::vector<std::pair<std::uint32_t, ValueId>> wanted;
        std::vector<std::pair<std::uint32_t, ValueId>> passing_through;
        std::size_t unused_in_loop = 0;
        const std::vector<ValueId> free = held_without_reloads(block);
        for (const ValueId value : is_header ? liveness_.live_in(block) : free) {
            const std::uint32_t distance = next_uses_.from_start(block, value);
            if (is_header && distance >= NextUses::loop_exit) {
                ++unused_in_loop;
                if (std::ranges::binary_search(free, value)) passing_through.emplace_back(distance, value);
            } else {
                wanted.emplace_back(distance, value);
            }
        }
        for (const Phi& phi : function_.blocks[block].phis) {
            wanted.emplace_back(next_uses_.from_start(block, phi.result.number), phi.result.number);
        }
        if (is_header) {
            std::ranges::sort(passing_through);
            passing_through.resize(std::min(passing_through.size(), room_in_loop(*loop, unused_in_loop)));
            wanted.insert(wanted.end(), passing_through.begin(), passing_through.end());
        }
        std::ranges::sort(wanted);
        wanted.resize(std::min(wanted.size(), limit_));
        for (const auto& [distance, value] : wanted) held_at_start_[block].push_back(value);
        held_.assign(held_at_start_[block]);
    }

    void spill_phis(BlockId block) {
        for (Phi& phi : function_.blocks[block].phis) {
            if (held_.contains(phi.result.number)) continue;
            phi.result = slot_of(phi.result.number);
            for (Phi::Input& input : phi.inputs) {
                if (input.value.is_word()) input.value = slot_of(input.value.number);
            }
        }
    }

    /// Fills `next_` with each value's first use in or after the block. Returns where the value of each read and write
    /// is used next, from the last instruction to the first.
    std::vector<std::uint32_t> find_later_uses(BlockId block) {
        const std::vector<Instruction>& instructions = function_.blocks[block].instructions;
        for (const ValueId value : held_at_start_[block]) next_[value] = NextUses::never;
        for (const Instruction& instruction : instructions)
            for_each_mention(instruction, [&](ValueId value) { next_[value] = NextUses::never; });
        const std::vector<std::uint32_t> beyond = next_uses_.from_end(block);
        for (std::size_t index = 0; index < beyond.size(); ++index)
            next_[liveness_.live_out(block)[index]] = add_distances(instructions.size(), beyond[index]);

        std::vector<std::uint32_t> later;
        for (std::size_t index = instructions.size(); index-- > 0;) {
            const auto first = std::ssize(later);
            for_each_mention(instructions[index], [&](ValueId value) { later.push_back(next_[value]); });
            std::reverse(later.begin() + first, later.end());
            for_each_mention(instructions[index], [&](ValueId value) { next_[value] = index; });
        }
        return later;
    }

    /// What it reads, and then the word that it writes.
    template <typename Visit>
    void for_each_mention(const Instruction& instruction, Visit&& visit) const {
        liveness_.for_each_needed(instruction, visit);
        if (instruction.result.is_word()) visit(instruction.result.number);
    }

    void hold(ValueId value) {
        if (held_.size() == limit_)
            held_.erase(
                std::ranges::max(held_.members(), {}, [&](ValueId held) { return std::pair(next_[held], held); }));
        held_.insert(value);
    }

    void limit_pressure(BlockId block) {
        std::vector<std::uint32_t> later = find_later_uses(block);
        for (const ValueId value : held_at_start_[block]) {
            if (next_[value] == NextUses::never) held_.erase(value);
        }
        const auto move_on = [&](ValueId value) {
            next_[value] = later.back();
            later.pop_back();
            if (next_[value] == NextUses::never) held_.erase(value);
        };
        std::vector<Instruction> rewritten;
        rewritten.reserve(function_.blocks[block].instructions.size());
        for (const Instruction& instruction : function_.blocks[block].instructions) {
            liveness_.for_each_needed(instruction, [&](ValueId value) {
                if (held_.contains(value)) return;
                hold(value);
                rewritten.push_back(reload(value, instruction.origin));
            });
            liveness_.for_each_needed(instruction, move_on);
            if (instruction.result.is_word()) {
                hold(instruction.result.number);
                move_on(instruction.result.number);
            }
            rewritten.push_back(instruction);
        }
        function_.blocks[block].instructions = std::move(rewritten);
    }

    void reload_on_edge(BlockId from, BlockId to) {
        const std::vector<Phi>& phis = function_.blocks[to].phis;
        for (const ValueId value : held_at_start_[to]) {
            const auto phi = std::ranges::find(phis, Operand::word(value), &Phi::result);
            const Operand needed = phi == phis.end() ? Operand::word(value) : phi->input_from(from);
            if (!needed.is_word() || is_held_at_end(from, needed.number)) continue;
            function_.blocks[from].insert_before_terminator(reload(needed.number, {}));
            held_at_end_[from].insert(std::ranges::lower_bound(held_at_end_[from], needed.number), needed.number);
        }
    }

    void store_at_definitions(Block& block) {
        std::vector<Instruction> rewritten;
        const auto store = [&](const Operand& value, const Origin& origin) {
            if (!value.is_word() || !slots_.contains(value.number)) return;
            rewritten.push_back(
                {.opcode = Opcode::spill, .result = slots_[value.number], .operands = {value}, .origin = origin});
            remarks_.add(origin,
                         fmt::format("spilled {}: more than {} values are live", names_.of(value.number), limit_));
        };
        for (const Phi& phi : block.phis) store(phi.result, block.instructions.front().origin);
        for (const Instruction& instruction : block.instructions) {
            rewritten.push_back(instruction);
            if (instruction.opcode != Opcode::reload) store(instruction.result, instruction.origin);
        }
        block.instructions = std::move(rewritten);
    }

    Function& function_;
    const ControlFlow& flow_;
    Remarks& remarks_;
    ValueNames names_;
    std::size_t limit_;
    Liveness liveness_;
    std::vector<std::uint32_t> pressures_;
    NextUses next_uses_;
    ValueSet held_;                    ///< The values that are in registers.
    std::vector<std::uint32_t> next_;  ///< Where each value is next used, counted from the start of the block at hand.
    std::vector<std::vector<ValueId>> held_at_start_;
    std::vector<std::vector<ValueId>> held_at_end_;
    std::vector<bool> is_done_;
    std::unordered_map<ValueId, Operand> slots_;
};

/// Replaces each constant or lane number that is live in a crowded block by the operand it stands for.
void recompute_where_crowded(Function& function, const Liveness& liveness, std::size_t limit, Remarks& remarks) {
    const std::vector<std::uint32_t> pressures = peak_pressures(function, liveness);
    std::vector<bool> is_crowding(function.value_count);
    for (BlockId block = 0; block < function.blocks.size(); ++block) {
        if (pressures[block] <= limit) continue;
        for (const ValueId value : liveness.live_in(block)) is_crowding[value] = true;
    }
    const ValueNames names(function);
    Replacements replacements;
    for (BlockId block = 0; block < function.blocks.size(); ++block) {
        for (const Instruction& instruction : function.blocks[block].instructions) {
            if (!instruction.is_plain_move() || !instruction.operands[0].is_always_available()) continue;
            if (!is_crowding[instruction.result.number] && pressures[block] <= limit) continue;
            replacements.replace(instruction.result.number, instruction.operands[0]);
            remarks.add(instruction.origin,
                        fmt::format("recomputed {} at each use", names.of(instruction.result.number)));
        }
    }
    replacements.apply(function);
}

}  // namespace

Changed spill(Function& function, Remarks& remarks) {
    split_critical_edges(function);
    const ControlFlow flow(function);
    const std::size_t limit = allocatable_registers(function, false).size();
    const auto fits = [&](const Liveness& liveness) {
        return std::ranges::max(peak_pressures(function, liveness)) <= limit;
    };
    Liveness liveness(function, flow);
    if (fits(liveness)) return Changed::no;

    recompute_where_crowded(function, liveness, limit, remarks);
    liveness = Liveness(function, flow);
    if (!fits(liveness))
        Spiller(function, flow, std::move(liveness), allocatable_registers(function, true).size() - room_to_coalesce,
                remarks)
            .run();
    return Changed::yes;
}

}  // namespace qpulab::regalloc
