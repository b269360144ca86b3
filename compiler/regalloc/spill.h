#pragma once

#include "compiler/mir/pass.h"

namespace qpulab::regalloc {

/// Lowers the pressure until it fits the registers everywhere, so that allocation cannot fail. Constants and the
/// lane number give up their registers first; then the value whose next use is furthest goes to a spill slot.
///
/// Requires: SSA, flags placed. Preserves: SSA. Splits critical edges.
/// Each spilled value leaves a remark.
mir::Changed spill(mir::Function& function, mir::Remarks& remarks);

}  // namespace qpulab::regalloc
