#include "compiler/passes/hoist_invariants.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <optional>
#include <ranges>
#include <unordered_set>

#include "compiler/mir/clean_up.h"
#include "compiler/mir/liveness.h"
#include "compiler/mir/machine.h"
#include "compiler/passes/load_queues.h"

namespace qpulab::passes {
namespace {

using namespace mir;

/// The rest of the registers are for constants, and for the scheduler to hide latencies with. Work that is left in a
/// loop inside that over tiles costs more.
constexpr std::size_t pressure_limit = 48;
constexpr std::size_t inner_pressure_limit = 56;

class LoopHoister {
public:
    LoopHoister(Function& function, const ControlFlow& flow, const Loop& loop, const std::vector<std::uint32_t>& uses,
                const std::vector<bool>& needs_stream)
        : function_(function), loop_(loop), uses_(uses) {
        for (const BlockId id : loop.blocks) {
            const Block& block = function.blocks[id];
            for (const Phi& phi : block.phis) made_inside_.insert(phi.result.number);
            // Only what the loop is sure to load may be loaded before it.
            const bool may_load = id == loop.header && flow.predecessors(id).size() == 2 && !has_halves(block);
            const bool may_seek =
                may_load && !needs_stream[id] &&
                std::ranges::none_of(block.successors, [&](BlockId next) { return needs_stream[next]; });
            const bool is_worth_it = !block.is_cold || function.blocks[loop.header].is_cold;
            for (std::size_t index = 0; index < block.instructions.size(); ++index) {
                const Instruction& instruction = block.instructions[index];
                if (instruction.opcode == Opcode::stream_seek)
                    seeks_.push_back(
                        {index, may_seek && has_invariant_operands(instruction) && has_plain_reads(block)});
                const bool can_move = instruction.opcode == Opcode::stream_read ? may_seek && seeks_.back().is_invariant
                                      : instruction.opcode == Opcode::tmu_load  ? may_load
                                                                                : !instruction.has_effect();
                classify(instruction, can_move && is_worth_it, flow.frequency(id));
            }
        }
    }

    bool run(BlockId preheader, std::size_t free_registers, const ValueNames& names, Remarks& remarks) {
        std::vector<ValueId> left;
        for (const ValueId root : roots_hottest_first()) {
            if (invariants_.at(root).is_hoisted) continue;
            if (held_through_loop_ + registers_for(invariants_.at(root)) <= free_registers) {
                hoist(root);
            } else {
                left.push_back(root);
            }
        }
        if (!left.empty()) {
            remarks.add(invariants_.at(left.front()).instruction.origin,
                        fmt::format("not hoisted: no register is free to hold {}{}", names.of(left.front()),
                                    left.size() == 1 ? "" : fmt::format(", or {} more of this loop", left.size() - 1)));
        }
        for (const Seek& seek : seeks_) {
            if (seek.is_hoisted) function_.blocks[loop_.header].instructions[seek.index] = {};
        }
        for (const BlockId block : loop_.blocks) {
            std::erase_if(function_.blocks[block].instructions, [&](const Instruction& instruction) {
                const Invariant* invariant = find(instruction.result);
                return instruction.opcode == Opcode::nop || (invariant != nullptr && invariant->is_hoisted);
            });
        }
        std::vector<Instruction>& before = function_.blocks[preheader].instructions;
        before.insert(before.end() - 1, hoisted_.begin(), hoisted_.end());
        return !hoisted_.empty();
    }

private:
    struct Invariant {
        Instruction instruction;
        double frequency = 0;
        std::uint32_t uses_left = 0;      ///< By instructions that have not been hoisted.
        std::optional<std::size_t> seek;  ///< The last that it depends on.
        bool is_hoisted = false;
    };

    /// A seek moves only with all the reads that follow it.
    struct Seek {
        std::size_t index = 0;
        bool is_invariant = false;
        std::vector<ValueId> reads;
        bool is_hoisted = false;
    };

    static bool has_halves(const Block& block) {
        return std::ranges::count(block.instructions, Opcode::tmu_receive, &Instruction::opcode) != 0;
    }

    static bool has_plain_reads(const Block& block) {
        return std::ranges::none_of(block.instructions, [](const Instruction& instruction) {
            return instruction.uses_stream() && !uses_stream(instruction.opcode);
        });
    }

    [[nodiscard]] bool has_invariant_operands(const Instruction& instruction) const {
        bool is_invariant = true;
        for_each_use(instruction, [&](const Operand& operand) {
            is_invariant &= !operand.is_value() || !made_inside_.contains(operand.number);
        });
        return is_invariant;
    }

    void classify(const Instruction& instruction, bool can_move, double frequency) {
        if (!instruction.result.is_value()) return;
        const ValueId value = instruction.result.number;
        if (!can_move || !has_invariant_operands(instruction)) {
            made_inside_.insert(value);
            return;
        }
        Invariant& invariant = invariants_[value] = {instruction, frequency, uses_[value]};
        if (instruction.opcode == Opcode::stream_read) {
            invariant.seek = seeks_.size() - 1;
            seeks_.back().reads.push_back(value);
        }
        for_each_use(instruction, [&](const Operand& operand) {
            if (const Invariant* source = find(operand)) invariant.seek = std::max(invariant.seek, source->seek);
        });
    }

    [[nodiscard]] std::size_t registers_for(const Invariant& invariant) const {
        return invariant.seek && !seeks_[*invariant.seek].is_hoisted ? seeks_[*invariant.seek].reads.size() : 1;
    }

    Invariant* find(const Operand& operand) {
        const auto found = operand.is_value() ? invariants_.find(operand.number) : invariants_.end();
        return found == invariants_.end() ? nullptr : &found->second;
    }

    /// The invariant words that more than other invariant words read.
    std::vector<ValueId> roots_hottest_first() {
        std::map<ValueId, std::uint32_t> inner_uses;
        for (const auto& [value, invariant] : invariants_) {
            if (invariant.instruction.sets_flags) continue;
            for_each_use(invariant.instruction, [&](const Operand& operand) {
                if (find(operand) != nullptr) ++inner_uses[operand.number];
            });
        }
        std::vector<ValueId> roots;
        for (const auto& [value, invariant] : invariants_) {
            if (!invariant.instruction.sets_flags && invariant.uses_left > inner_uses[value]) roots.push_back(value);
        }
        std::ranges::stable_sort(roots, std::greater{}, [&](ValueId root) { return invariants_.at(root).frequency; });
        return roots;
    }

    void hoist(ValueId value) {
        Invariant& invariant = invariants_.at(value);
        if (invariant.instruction.opcode == Opcode::stream_read) {
            if (Seek& seek = seeks_[*invariant.seek]; !std::exchange(seek.is_hoisted, true)) {
                append_after_operands(function_.blocks[loop_.header].instructions[seek.index], true);
                for (const ValueId read : seek.reads) hoist(read);
            }
        }
        if (std::exchange(invariant.is_hoisted, true)) return;
        ++held_through_loop_;
        append_after_operands(invariant.instruction, true);
    }

    void append_after_operands(Instruction instruction, bool leaves_loop) {
        for_each_use(instruction, [&](Operand& operand) {
            Invariant* source = find(operand);
            if (source == nullptr) return;
            if (source->instruction.sets_flags) {
                // Flags cannot be held through a loop, so whatever else reads them there keeps the original.
                Instruction setter = source->instruction;
                operand = setter.result = function_.new_value(Operand::Kind::flags);
                append_after_operands(setter, --source->uses_left == 0);
                return;
            }
            hoist(operand.number);
            if (leaves_loop && --source->uses_left == 0) --held_through_loop_;
        });
        hoisted_.push_back(instruction);
    }

    Function& function_;
    const Loop& loop_;
    const std::vector<std::uint32_t>& uses_;
    std::unordered_set<ValueId> made_inside_;
    std::map<ValueId, Invariant> invariants_;
    std::vector<Seek> seeks_;
    std::vector<Instruction> hoisted_;
    std::size_t held_through_loop_ = 0;
};

}  // namespace

Changed hoist_invariants(Function& function, Remarks& remarks) {
    split_critical_edges(function);
    const ControlFlow flow(function);
    std::map<std::uint32_t, std::vector<const Loop*>> by_depth;
    for (const Loop& loop : flow.loops()) by_depth[flow.loop_depth(loop.header)].push_back(&loop);

    const ValueNames names(function);
    bool changed = false;
    for (const auto& [depth, loops] : by_depth | std::views::reverse) {
        const std::vector<std::uint32_t> pressures = peak_pressures(function, Liveness(function, flow));
        const std::vector<std::uint32_t> uses = count_uses(function);
        const std::vector<bool> needs_stream = needs_stream_at_starts(function, flow);
        const std::size_t limit = share_of_registers(function, depth > 1 ? inner_pressure_limit : pressure_limit);
        for (const Loop* loop : loops) {
            const std::size_t peak = peak_in(*loop, pressures);
            changed |= LoopHoister(function, flow, *loop, uses, needs_stream)
                           .run(flow.immediate_dominator(loop->header), limit - std::min(peak, limit), names, remarks);
        }
        remove_dead_code(function);
    }
    simplify_control_flow(function);
    return changed_if(changed);
}

}  // namespace qpulab::passes
