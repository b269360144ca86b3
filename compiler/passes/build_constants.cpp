#include "compiler/passes/build_constants.h"

#include <fmt/core.h>

#include "compiler/assembler/constants.h"
#include "compiler/mir/machine.h"
#include "isa/operations.h"

namespace qpulab::passes {

using namespace mir;

std::optional<Instruction> built_constant(const Instruction& load) {
    const Operand& constant = load.operands[0];
    if (load.opcode != Opcode::mov || load.sets_flags || !constant.is_constant() || is_small_immediate(constant))
        return std::nullopt;
    std::optional<Instruction> built;
    for (const assembler::Recipe& recipe : assembler::recipes_for(constant.number)) {
        // The mul ALU is the idle one more often.
        if (recipe.pack != isa::Pack::none || (built && !recipe.on_mul())) continue;
        const Operand immediate = Operand::constant(isa::small_immediate_value(recipe.code));
        built = load;
        // The add ALU's v8adds alone goes by another name in assembly.
        built->opcode = find_opcode(recipe.on_mul() ? isa::mul_operations[static_cast<std::size_t>(recipe.mul_op)].name
                                                    : isa::add_operations[static_cast<std::size_t>(recipe.add_op)].name)
                            .value_or(Opcode::v8adds);
        built->operands = {immediate, info(built->opcode).operand_count == 2 ? immediate : Operand{}};
    }
    return built;
}

Changed build_constants(Function& function, Remarks& remarks) {
    std::size_t count = 0;
    for (Block& block : function.blocks) {
        for (Instruction& load : block.instructions) {
            if (const std::optional<Instruction> built = built_constant(load)) {
                load = *built;
                ++count;
            }
        }
    }
    if (count != 0) remarks.add({}, fmt::format("constants made without a load immediate: {}", count));
    return changed_if(count != 0);
}

}  // namespace qpulab::passes
