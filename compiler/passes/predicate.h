#pragma once

#include "compiler/mir/pass.h"

namespace qpulab::passes {

/// Gives the condition of a choice to the operation that makes one of its two values, so that no move is needed.
/// A run of choices with the same condition and the same other value shares one copy of that value.
///
/// Requires: SSA. Preserves: SSA and control flow.
mir::Changed predicate(mir::Function& function, mir::Remarks& remarks);

}  // namespace qpulab::passes
