#pragma once

#include "compiler/mir/pass.h"

namespace qpulab::passes {

/// Moves the instruction that makes a variable's next value to after the last read of its present one, so that
/// `coalesce` can give both one register. It refuses if the new value is read before then.
///
/// Requires: SSA. Preserves: SSA, control flow, and flags that are placed.
mir::Changed order_writes(mir::Function& function, mir::Remarks& remarks);

}  // namespace qpulab::passes
