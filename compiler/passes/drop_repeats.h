#pragma once

#include "compiler/mir/pass.h"

namespace qpulab::passes {

/// Drops an operation that would put in the flags, or in r3 or r5, what they hold already: from earlier in the block,
/// or from the blocks before it if they all agree.
///
/// Requires: Stage::lowered. Leaves: no pairs, and hazards to be padded. Preserves: control flow.
mir::Changed drop_repeats(mir::Function& function, mir::Remarks& remarks);

}  // namespace qpulab::passes
