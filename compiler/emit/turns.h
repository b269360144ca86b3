#pragma once

// A QPU that takes turns plays two members of its team as coroutines. Both run the same code from its start, each with
// its own uniforms and private memory. `switch_turn` calls a routine that exchanges the registers of the one for those
// of the other, the return address among them. So all that is true of two QPUs at a barrier is true of the two members.
//
// The flags, r3 to r5, the units and the QPU's rows of the VPM are shared, and hold nothing across a switch.

#include <vector>

#include "compiler/mir/function.h"
#include "isa/instruction.h"

namespace qpulab::emit {

/// Not zero in the second member's turn. Only debuggers read it.
inline constexpr mir::Location turn_register = mir::Location::file_b(29);

/// The program's first instructions. They make the first switch go to the one that follows them.
[[nodiscard]] std::vector<isa::Instruction> start_of_turns();

/// A branch that has still to be aimed at the routine.
[[nodiscard]] isa::Instruction call_to_switch_turns();

[[nodiscard]] std::vector<isa::Instruction> routine_to_switch_turns(const mir::Function& function);

}  // namespace qpulab::emit
