#pragma once

#include "compiler/mir/pass.h"

namespace qpulab::passes {

/// Computes each value once, adds constant offsets up, decides the conditions that constants settle, and tests flags
/// directly rather than a truth value that was just made from them.
///
/// Requires: SSA. Preserves: SSA.
mir::Changed reuse_values(mir::Function& function, mir::Remarks& remarks);

}  // namespace qpulab::passes
