#include "compiler/passes/reuse_values.h"

#include <fmt/core.h>

#include <map>
#include <tuple>

#include "compiler/mir/clean_up.h"
#include "compiler/mir/control_flow.h"
#include "compiler/mir/definitions.h"
#include "compiler/mir/fold.h"
#include "compiler/mir/machine.h"

namespace qpulab::passes {
namespace {

using namespace mir;

auto meaning_of(const Instruction& instruction) {
    auto [a, b] = instruction.operands;
    // The carry of min and max says which operand was the larger.
    if (info(instruction.opcode).is_commutative && !instruction.sets_flags && b < a) std::swap(a, b);
    return std::tuple(instruction.opcode, instruction.sets_flags, a, b, instruction.condition, instruction.flags,
                      instruction.kept, instruction.uniform);
}

std::size_t merge_equal_values(Function& function) {
    const ControlFlow flow(function);
    std::map<decltype(meaning_of({})), std::pair<BlockId, Operand>> latest;
    Replacements replacements;
    std::size_t merged = 0;
    for (const BlockId block : flow.dominator_order()) {
        for (Instruction& instruction : function.blocks[block].instructions) {
            for_each_use(instruction, [&](Operand& operand) { replacements.apply(operand); });
            if (instruction.has_effect()) continue;
            auto& [home, value] = latest[meaning_of(instruction)];
            if (value.exists() && flow.dominates(home, block)) {
                replacements.replace(instruction.result.number, value);
                ++merged;
            } else {
                std::tie(home, value) = std::pair(block, instruction.result);
            }
        }
    }
    replacements.apply(function);
    return merged;
}

/// Two phis are one value if their inputs are the same, or are made from each by the same step.
std::size_t merge_equal_phis(Function& function) {
    const Definitions definitions(function);
    Replacements replacements;
    std::size_t merged = 0;
    for (const Block& block : function.blocks) {
        std::map<std::map<BlockId, std::pair<Opcode, Operand>>, Operand> known;
        for (const Phi& phi : block.phis) {
            std::map<BlockId, std::pair<Opcode, Operand>> meaning;
            for (const auto& [from, input] : phi.inputs) {
                const Instruction* step = definitions.instruction_of(input);
                const bool is_step = step != nullptr && is_lanewise(step->opcode) && !step->is_conditional() &&
                                     !step->has_effect() && step->operands[0] == phi.result;
                meaning[from] = is_step ? std::pair(step->opcode, step->operands[1]) : std::pair(Opcode::nop, input);
            }
            const auto [first, is_new] = known.emplace(std::move(meaning), phi.result);
            if (is_new) continue;
            replacements.replace(phi.result.number, first->second);
            ++merged;
        }
    }
    if (merged != 0) replacements.apply(function);
    return merged;
}

/// Turns (x + 8) + 4 into x + 12, unless that would need a load of the constant where there was none.
bool add_offsets_up(Function& function) {
    const Definitions definitions(function);
    const std::vector<std::uint32_t> uses = count_uses(function);
    const auto adds_constant = [](const Instruction& sum) {
        return sum.opcode == Opcode::add && !sum.sets_flags && sum.operands[0].is_word() &&
               sum.operands[1].is_constant();
    };
    bool changed = false;
    for (Block& block : function.blocks) {
        for (Instruction& outer : block.instructions) {
            const Instruction* inner = definitions.match(outer.operands[0], Opcode::add);
            if (!adds_constant(outer) || inner == nullptr || !adds_constant(*inner)) continue;
            const Operand offset = Operand::constant(inner->operands[1].number + outer.operands[1].number);
            const bool is_cheap = is_small_immediate(offset) || !is_small_immediate(outer.operands[1]);
            // Otherwise both x and x + 8 would have to be kept.
            if (!is_cheap || uses[inner->result.number] != 1) continue;
            outer.operands = {inner->operands[0], offset};
            changed = true;
        }
    }
    return changed;
}

bool look_through_truth_value(Instruction& user, BlockId block, const Definitions& definitions) {
    const Instruction* setter = definitions.match(user.flags, Opcode::mov);
    if (setter == nullptr || (user.condition != Condition::zs && user.condition != Condition::zc)) return false;
    const Instruction* choice = definitions.instruction_of(setter->operands[0]);
    // From further away, the comparison would keep two registers where its result keeps one.
    if (choice == nullptr || choice->opcode != Opcode::mov || definitions.block_of(choice->result) != block)
        return false;
    const Operand& chosen = choice->operands[0];
    if (!chosen.is_constant() || !choice->kept.is_constant() || (chosen == zero) == (choice->kept == zero))
        return false;

    const bool agrees = (chosen == zero) == (user.condition == Condition::zs);
    user.condition = agrees ? choice->condition : opposite(choice->condition);
    user.flags = choice->flags;
    return true;
}

/// The carry of `max` and `fmax` says that the first operand is the greater.
bool choose_by_extreme(Instruction& choice, const Instruction& setter) {
    const bool is_float = setter.opcode == Opcode::fmax;
    if (choice.opcode != Opcode::mov || choice.is_masked || choice.condition < Condition::cs ||
        (!is_float && setter.opcode != Opcode::max)) {
        return false;
    }
    std::array values{choice.operands[0], choice.kept};
    if (choice.condition == Condition::cc) std::swap(values[0], values[1]);
    if (values == setter.operands) {
        choice.opcode = setter.opcode;
    } else if (values[0] == setter.operands[1] && values[1] == setter.operands[0]) {
        choice.opcode = is_float ? Opcode::fmin : Opcode::min;
    } else {
        return false;
    }
    choice.operands = setter.operands;
    choice.make_unconditional();
    return true;
}

void decide(Instruction& user, bool holds, BlockId id, Function& function) {
    if (user.opcode != Opcode::branch) {
        if (!holds) std::tie(user.opcode, user.operands) = std::pair(Opcode::mov, std::array{user.kept, Operand{}});
        user.make_unconditional();
        return;
    }
    Block& block = function.blocks[id];
    for (Phi& phi : function.blocks[block.successors[holds ? 1 : 0]].phis) {
        std::erase_if(phi.inputs, [&](const Phi::Input& input) { return input.block == id; });
    }
    block.turn_into_jump(block.successors[holds ? 0 : 1]);
}

bool simplify_conditions(Function& function) {
    const Definitions definitions(function);
    bool changed = false;
    for (BlockId block = 0; block < function.blocks.size(); ++block) {
        for (Instruction& instruction : function.blocks[block].instructions) {
            const bool is_logical = instruction.opcode == Opcode::bit_or || instruction.opcode == Opcode::bit_xor;
            if (instruction.sets_flags && is_logical && instruction.operands[1] == zero) {
                instruction.opcode = Opcode::mov;
                instruction.operands[1] = {};
                changed = true;
            }
            if (!instruction.is_conditional()) continue;
            changed |= look_through_truth_value(instruction, block, definitions);
            const Instruction& setter = *definitions.instruction_of(instruction.flags);
            if (const auto holds = fold_condition(setter, instruction.condition)) {
                decide(instruction, *holds, block, function);
                changed = true;
            } else {
                changed |= choose_by_extreme(instruction, setter);
            }
        }
    }
    remove_unreachable_blocks(function);
    return changed;
}

}  // namespace

Changed reuse_values(Function& function, Remarks& remarks) {
    std::size_t merged = 0;
    bool changed = false;
    for (bool again = true; again; changed |= again) {
        again = simplify_conditions(function);
        again |= add_offsets_up(function);
        again |= propagate_values(function);
        std::size_t merged_now = merge_equal_phis(function);
        merged_now += merge_equal_values(function);
        merged += merged_now;
        again |= merged_now != 0;
        again |= remove_dead_code(function);
        again |= simplify_control_flow(function);
    }
    if (merged != 0) remarks.add({}, fmt::format("values reused: {}", merged));
    return changed_if(changed);
}

}  // namespace qpulab::passes
