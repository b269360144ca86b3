#include "compiler/passes/predicate.h"

#include "compiler/mir/clean_up.h"
#include "compiler/mir/definitions.h"

namespace qpulab::passes {

using namespace mir;

Changed predicate(Function& function, Remarks& /*remarks*/) {
    const Definitions definitions(function);
    const std::vector<std::uint32_t> uses = count_uses(function);
    for (BlockId block = 0; block < function.blocks.size(); ++block) {
        const auto can_sink = [&](const Operand& value) {
            const Instruction* maker = definitions.instruction_of(value);
            return maker != nullptr && is_lanewise(maker->opcode) && !maker->is_conditional() && !maker->has_effect() &&
                   uses[value.number] == 1 && definitions.block_of(value) == block;
        };
        for (Instruction& choice : function.blocks[block].instructions) {
            if (choice.opcode != Opcode::mov || !choice.is_conditional()) continue;
            if (!can_sink(choice.operands[0]) && !choice.is_masked && can_sink(choice.kept)) {
                std::swap(choice.operands[0], choice.kept);
                choice.condition = opposite(choice.condition);
            }
            if (!can_sink(choice.operands[0])) continue;
            const Instruction& maker = *definitions.instruction_of(choice.operands[0]);
            choice.opcode = maker.opcode;
            choice.operands = maker.operands;
        }
    }
    return changed_if(remove_dead_code(function));
}

}  // namespace qpulab::passes
