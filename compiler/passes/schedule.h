#pragma once

#include "compiler/mir/pass.h"

namespace qpulab::passes {

/// Orders each block for the chip: TMU requests go out early, on both TMUs and up to four deep on each, and work for
/// the two ALUs alternates. It never raises the pressure to where values would spill.
///
/// Requires: SSA, flags placed. Preserves: both, and control flow.
mir::Changed schedule(mir::Function& function, mir::Remarks& remarks);

}  // namespace qpulab::passes
