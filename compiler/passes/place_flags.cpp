#include "compiler/passes/place_flags.h"

#include <unordered_map>

#include "compiler/mir/clean_up.h"

namespace qpulab::passes {

using namespace mir;

Changed place_flags(Function& function, Remarks& /*remarks*/) {
    std::unordered_map<ValueId, Instruction> setters;
    for (const Block& block : function.blocks) {
        for (const Instruction& instruction : block.instructions) {
            if (instruction.sets_flags) setters.emplace(instruction.result.number, instruction);
        }
    }

    bool changed = false;
    for (Block& block : function.blocks) {
        std::vector<Instruction> placed;
        Operand current;       // the value that the flags hold,
        Operand current_name;  // and what the instruction that last set them calls it
        for (Instruction instruction : block.instructions) {
            if (instruction.sets_flags) current = current_name = instruction.result;
            if (instruction.flags.exists() && instruction.flags != current) {
                current = instruction.flags;
                Instruction& setter = placed.emplace_back(setters.at(current.number));
                setter.result = current_name = function.new_value(Operand::Kind::flags);
                setter.origin = instruction.origin;
                changed = true;
            }
            if (instruction.flags.exists()) instruction.flags = current_name;
            placed.push_back(instruction);
        }
        block.instructions = std::move(placed);
    }
    return changed_if(remove_dead_code(function) || changed);
}

}  // namespace qpulab::passes
