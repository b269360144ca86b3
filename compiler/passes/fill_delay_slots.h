#pragma once

#include "compiler/mir/pass.h"

namespace qpulab::passes {

/// Issues each branch up to three instructions early, so that work takes the place of the nops after it. Slots that are
/// left take the start of the block that it most likely goes to, where that does no harm if it goes the other way.
///
/// Requires: hazards padded. Preserves: that. Splits a block whose start it repeats.
/// Each branch that keeps a nop leaves a remark with the reason.
mir::Changed fill_delay_slots(mir::Function& function, mir::Remarks& remarks);

}  // namespace qpulab::passes
