#pragma once

#include <vector>

#include "compiler/mir/function.h"

namespace qpulab::mir {

/// Where each value of a function in SSA form is made. It points into the function's instructions.
class Definitions {
public:
    explicit Definitions(const Function& function)
        : instructions_(function.value_count), blocks_(function.value_count) {
        for_each_definition_in(function, [&](BlockId block, const Operand& result) { blocks_[result.number] = block; });
        for (const Block& block : function.blocks) {
            for (const Instruction& instruction : block.instructions) {
                if (instruction.result.is_value()) instructions_[instruction.result.number] = &instruction;
            }
        }
    }

    /// Null for a phi, and for what is not a value.
    [[nodiscard]] const Instruction* instruction_of(const Operand& operand) const {
        return operand.is_value() ? instructions_[operand.number] : nullptr;
    }

    /// The same, but only if it is this operation with no condition.
    [[nodiscard]] const Instruction* match(const Operand& operand, Opcode opcode) const {
        const Instruction* instruction = instruction_of(operand);
        return instruction != nullptr && instruction->opcode == opcode && !instruction->is_conditional() ? instruction
                                                                                                         : nullptr;
    }

    /// The first block for what is not a value.
    [[nodiscard]] BlockId block_of(const Operand& operand) const {
        return operand.is_value() ? blocks_[operand.number] : 0;
    }

private:
    std::vector<const Instruction*> instructions_;
    std::vector<BlockId> blocks_;
};

}  // namespace qpulab::mir
