#include "compiler/passes/reuse_values.h"

#include <fmt/core.h>

#include <map>
#include <tuple>

#include "compiler/mir/clean_up.h"
#include "compiler/mir/control_flow.h"
#include "compiler/mir/definitions.h"
#include "compiler/mir/fold.h"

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
            if (!instruction.is_conditional()) continue;
            changed |= look_through_truth_value(instruction, block, definitions);
            if (const auto holds =
                    fold_condition(*definitions.instruction_of(instruction.flags), instruction.condition)) {
                decide(instruction, *holds, block, function);
                changed = true;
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
        again |= propagate_values(function);
        const std::size_t merged_now = merge_equal_values(function);
        merged += merged_now;
        again |= merged_now != 0;
        again |= remove_dead_code(function);
        again |= simplify_control_flow(function);
    }
    if (merged != 0) remarks.add({}, fmt::format("reused {} values", merged));
    return changed_if(changed);
}

}  // namespace qpulab::passes
