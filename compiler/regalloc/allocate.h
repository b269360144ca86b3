#pragma once

#include "compiler/mir/liveness.h"
#include "compiler/mir/pass.h"

namespace qpulab::regalloc {

/// Gives every value an accumulator, a register of file A or B, or a spill slot, and turns phis into copies.
///
/// Requires: `spill` has run. Leaves: Stage::allocated.
mir::Changed allocate(mir::Function& function, mir::Remarks& remarks);

/// The same, trusting the liveness that it is given. Critical edges must be split.
void allocate_with(mir::Function& function, const mir::Liveness& liveness, mir::Remarks& remarks);

}  // namespace qpulab::regalloc
