#pragma once

#include "compiler/mir/pass.h"

namespace qpulab::passes {

/// Moves what a loop does not change to before the loop, the loop over tiles included, while registers last.
/// That includes the loads of its first block, since no store can reach what the TMU or the stream reads.
///
/// Requires: SSA. Preserves: SSA.
/// Each loop in which values have to stay for want of registers leaves a remark.
mir::Changed hoist_invariants(mir::Function& function, mir::Remarks& remarks);

}  // namespace qpulab::passes
