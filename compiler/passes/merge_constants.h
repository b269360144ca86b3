#pragma once

#include "compiler/mir/pass.h"

namespace qpulab::passes {

/// Loads each constant once for all its uses, across blocks and outside loops, wherever a register is free for that
/// long; where none is, once for each loop, block or stretch that has room. A constant that a small immediate can
/// stand in for needs no load at all. It never causes a spill.
///
/// Requires: SSA. Preserves: SSA, control flow and the order of instructions.
/// Each constant leaves a remark that says how often it is loaded.
mir::Changed merge_constants(mir::Function& function, mir::Remarks& remarks);

}  // namespace qpulab::passes
