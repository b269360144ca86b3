#pragma once

#include "compiler/mir/pass.h"

namespace qpulab::passes {

/// Moves what a loop does not change to before the loop, the loop over tiles included, while registers last.
///
/// Requires: SSA. Preserves: SSA.
/// Each value that has to stay for want of a register leaves a remark.
mir::Changed hoist_invariants(mir::Function& function, mir::Remarks& remarks);

}  // namespace qpulab::passes
