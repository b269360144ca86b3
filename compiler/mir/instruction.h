#pragma once

#include <array>
#include <cstdint>

#include "compiler/mir/opcodes.h"
#include "compiler/mir/operand.h"
#include "isa/debug_info.h"
#include "isa/instruction.h"
#include "isa/launch_contract.h"

namespace qpulab::mir {

using isa::Condition;

/// Where an instruction came from. Passes carry it along, and never act on it.
struct Origin {
    isa::SourceLine line;
    std::uint32_t step = 0;  ///< Counts through the kernel's statements; Binding refers to it.
};

struct Instruction {
    Opcode opcode = Opcode::nop;
    Operand result;
    std::array<Operand, 2> operands;

    /// Lanes whose `flags` fail the condition get `kept` instead of the operation's result.
    Condition condition = Condition::always;
    Operand flags;
    Operand kept;
    /// The condition is a lane mask: `kept` belongs to work-items that are not running this instruction.
    bool is_masked = false;

    /// Before `lower`, the result of such an instruction is the flags.
    bool sets_flags = false;
    /// It shares a machine instruction with the one before it.
    bool is_paired = false;

    /// A TMU; a row offset; for a jump or a branch, how many machine instructions before it fill its delay slots.
    std::uint32_t immediate = 0;
    isa::Uniform uniform;  ///< Of Opcode::uniform.
    /// After `lower`, the spill slot that this operation finishes filling, if it writes a port, or else reading.
    Operand slot;
    Origin origin;

    [[nodiscard]] bool is_conditional() const { return condition != Condition::always; }
    [[nodiscard]] bool is_plain_move() const { return opcode == Opcode::mov && !is_conditional() && !sets_flags; }
    [[nodiscard]] bool fills_slot() const { return slot.exists() && result.location.is_port(); }
    [[nodiscard]] bool uses_stream() const {
        const Operand word = Operand::of(Port::uniform);
        return mir::uses_stream(opcode) || operands[0] == word || operands[1] == word;
    }
    [[nodiscard]] bool has_effect() const { return info(opcode).has_effect || uses_stream(); }

    void make_unconditional() {
        condition = Condition::always;
        flags = kept = {};
        is_masked = false;
    }
};

/// Calls `visit` with each operand that `instruction` reads.
template <typename MaybeConstInstruction, typename Visit>
void for_each_use(MaybeConstInstruction& instruction, Visit&& visit) {
    for (auto* operand : {&instruction.operands[0], &instruction.operands[1], &instruction.flags, &instruction.kept}) {
        if (operand->exists()) visit(*operand);
    }
}

}  // namespace qpulab::mir
