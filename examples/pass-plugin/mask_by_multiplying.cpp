// A pass from outside the tree, which docs/pass-testing.md walks through.
//
// mul24 reads only the low 24 bits of its operands, so `x * 1` there is `x & 0xffffff`. That needs no constant in a
// register, and it runs on the mul ALU, which integer code leaves idle.

#include <utility>

#include "compiler/plugin.h"

namespace {

using namespace qpulab::mir;

Changed mask_by_multiplying(Function& function, Remarks& remarks) {
    bool changed = false;
    for (Block& block : function.blocks) {
        for (Instruction& instruction : block.instructions) {
            auto& [value, mask] = instruction.operands;
            if (instruction.opcode != Opcode::bit_and) continue;
            if (value.is_constant(0xffffff)) std::swap(value, mask);
            if (!mask.is_constant(0xffffff)) continue;
            if (instruction.sets_flags) {
                remarks.add(instruction.origin,
                            "left alone: the mul ALU sets the flags only while the add ALU is idle");
                continue;
            }
            instruction.opcode = Opcode::mul24;
            mask = Operand::constant(1);
            remarks.add(instruction.origin, "masked on the mul ALU");
            changed = true;
        }
    }
    return changed_if(changed);
}

}  // namespace

extern "C" const qpulab::Plugin qpulab_plugin{{{
    .name = "mask-by-multiplying",
    .summary = "Keeps the low 24 bits with the mul ALU",
    .after = "reuse-values",
    .run = mask_by_multiplying,
}}};
