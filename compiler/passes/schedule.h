#pragma once

#include "compiler/mir/pass.h"

namespace qpulab::passes {

/// Orders each block as the chip will issue it, two operations at a time, and says which values that needs in an
/// accumulator and which in different files (Function::wishes). TMU requests go out early, on both TMUs and up to four
/// deep on each. It keeps what `coalesce` could join, and never raises the pressure to where values would spill.
///
/// Requires: SSA, flags placed. Preserves: both, and control flow.
/// Each loop leaves a remark with its operations and instructions.
mir::Changed schedule(mir::Function& function, mir::Remarks& remarks);

}  // namespace qpulab::passes
