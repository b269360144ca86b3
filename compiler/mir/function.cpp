#include "compiler/mir/function.h"

#include <algorithm>

namespace qpulab::mir {

const Operand& Phi::input_from(BlockId block) const { return std::ranges::find(inputs, block, &Input::block)->value; }

Operand& Phi::input_from(BlockId block) { return std::ranges::find(inputs, block, &Input::block)->value; }

void Block::insert_before_terminator(Instruction instruction) {
    instruction.origin = terminator().origin;
    instructions.insert(instructions.end() - 1, instruction);
}

void Block::rename_predecessor(BlockId from, BlockId to) {
    for (Phi& phi : phis) {
        for (Phi::Input& input : phi.inputs) {
            if (input.block == from) input.block = to;
        }
    }
}

void Block::turn_into_jump(BlockId target) {
    terminator() = {.opcode = Opcode::jump, .origin = terminator().origin};
    successors = {target};
}

ValueId Function::original_of(ValueId value) const {
    for (auto found = originals.find(value); found != originals.end(); found = originals.find(value)) {
        value = found->second;
    }
    return value;
}

ValueNames::ValueNames(const Function& function) : function_(function), variables_(function.value_count, UINT32_MAX) {
    for (const Binding& binding : function.bindings) {
        if (binding.subject != Binding::Subject::variable || !binding.value.is_value()) continue;
        variables_[binding.value.number] = std::min(variables_[binding.value.number], binding.variable);
    }
}

std::string ValueNames::of(ValueId value) const {
    const ValueId original = function_.original_of(value);
    std::string number = "%" + std::to_string(value);
    if (original >= variables_.size() || variables_[original] == UINT32_MAX) return number;
    return function_.variant.debug.variables[variables_[original]].name + " (" + number + ")";
}

std::vector<std::uint32_t> count_uses(const Function& function) {
    std::vector<std::uint32_t> uses(function.value_count);
    for_each_use_in(function, [&](const Operand& operand) {
        if (operand.is_value()) ++uses[operand.number];
    });
    return uses;
}

void Replacements::replace(ValueId value, Operand with) {
    if (value >= with_.size()) with_.resize(value + 1);
    with_[value] = with;
}

void Replacements::apply(Operand& operand) const {
    while (operand.is_value() && is_replaced(operand.number)) operand = with_[operand.number];
}

void Replacements::apply(Function& function) const {
    const auto defines_replaced = [&](const auto& definition) {
        return definition.result.is_value() && is_replaced(definition.result.number);
    };
    for (Block& block : function.blocks) {
        std::erase_if(block.phis, defines_replaced);
        std::erase_if(block.instructions, defines_replaced);
    }
    for_each_use_in(function, [&](Operand& operand) { apply(operand); });
    for (Binding& binding : function.bindings) apply(binding.value);
}

}  // namespace qpulab::mir
