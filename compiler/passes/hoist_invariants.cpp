#include "compiler/passes/hoist_invariants.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <ranges>
#include <set>

#include "compiler/mir/clean_up.h"
#include "compiler/mir/liveness.h"

namespace qpulab::passes {
namespace {

using namespace mir;

/// The rest of the registers are for constants, and for the scheduler to hide latencies with.
constexpr std::size_t pressure_limit = 48;

class LoopHoister {
public:
    LoopHoister(Function& function, const ControlFlow& flow, const Loop& loop, const std::vector<std::uint32_t>& uses)
        : function_(function), loop_(loop) {
        std::set<ValueId> made_inside;
        for (const BlockId block : loop.blocks) {
            for (const Phi& phi : function.blocks[block].phis) made_inside.insert(phi.result.number);
            for (const Instruction& instruction : function.blocks[block].instructions) {
                if (!instruction.result.is_value()) continue;
                bool is_invariant = !instruction.has_effect();
                for_each_use(instruction, [&](const Operand& operand) {
                    is_invariant &= !operand.is_value() || !made_inside.contains(operand.number);
                });
                const ValueId value = instruction.result.number;
                if (is_invariant) {
                    invariants_.emplace(value, Invariant{instruction, flow.frequency(block), uses[value]});
                } else {
                    made_inside.insert(value);
                }
            }
        }
    }

    bool run(BlockId preheader, std::size_t free_registers, Remarks& remarks) {
        for (const ValueId root : roots_hottest_first()) {
            if (held_through_loop_ < free_registers) {
                hoist(root);
            } else if (!invariants_.at(root).is_hoisted) {
                remarks.add(invariants_.at(root).instruction.origin,
                            fmt::format("not hoisted: no register is free to hold %{}", root));
            }
        }
        for (const BlockId block : loop_.blocks) {
            std::erase_if(function_.blocks[block].instructions, [&](const Instruction& instruction) {
                const Invariant* invariant = find(instruction.result);
                return invariant != nullptr && invariant->is_hoisted;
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
        std::uint32_t uses_left = 0;  ///< By instructions that have not been hoisted.
        bool is_hoisted = false;
    };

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
    std::map<ValueId, Invariant> invariants_;
    std::vector<Instruction> hoisted_;
    std::size_t held_through_loop_ = 0;
};

}  // namespace

Changed hoist_invariants(Function& function, Remarks& remarks) {
    split_critical_edges(function);
    const ControlFlow flow(function);
    std::map<std::uint32_t, std::vector<const Loop*>> by_depth;
    for (const Loop& loop : flow.loops()) by_depth[flow.loop_depth(loop.header)].push_back(&loop);

    bool changed = false;
    for (const auto& [depth, loops] : by_depth | std::views::reverse) {
        const std::vector<std::uint32_t> pressures = peak_pressures(function, Liveness(function, flow));
        const std::vector<std::uint32_t> uses = count_uses(function);
        for (const Loop* loop : loops) {
            const std::size_t peak =
                pressures[std::ranges::max(loop->blocks, {}, [&](BlockId block) { return pressures[block]; })];
            changed |= LoopHoister(function, flow, *loop, uses)
                           .run(flow.immediate_dominator(loop->header), pressure_limit - std::min(peak, pressure_limit),
                                remarks);
        }
        remove_dead_code(function);
    }
    simplify_control_flow(function);
    return changed_if(changed);
}

}  // namespace qpulab::passes
