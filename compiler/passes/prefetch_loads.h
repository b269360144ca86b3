#pragma once

#include "compiler/mir/pass.h"

namespace qpulab::passes {

/// Starts the loads at the top of an inner loop a pass ahead: up to four lookups on each TMU, and a seek of the uniform
/// stream. The last pass asks for an address that is known to be good, and drops the answer.
///
/// Requires: SSA. Preserves: SSA.
/// Each loop that begins with a load leaves a remark.
mir::Changed prefetch_loads(mir::Function& function, mir::Remarks& remarks);

}  // namespace qpulab::passes
