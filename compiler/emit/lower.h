#pragma once

#include "compiler/mir/pass.h"

namespace qpulab::emit {

/// Turns every instruction into operations that the chip has, moving an operand to an accumulator where it has no
/// read port, and settles the order of the uniforms and the size of private memory.
///
/// Requires: Stage::allocated. Leaves: Stage::lowered; a branch's second successor, or its first, is the next block.
mir::Changed lower(mir::Function& function, mir::Remarks& remarks);

/// A branch can only fall through to the next block. Gives each that goes to two others a jump to fall through to.
void add_missing_jumps(mir::Function& function);

}  // namespace qpulab::emit
