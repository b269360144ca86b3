#pragma once

#include "compiler/mir/pass.h"

namespace qpulab::passes {

/// Puts a function into SSA form, and sweeps up the copies, empty blocks and dead code that selection leaves.
///
/// Requires: Stage::variables. Leaves: Stage::ssa.
mir::Changed build_ssa(mir::Function& function, mir::Remarks& remarks);

}  // namespace qpulab::passes
