#pragma once

#include "compiler/mir/pass.h"

namespace qpulab::passes {

/// Lets an operation write a port, or set the flags, itself, where a move of its result did that before.
///
/// Requires: Stage::lowered. Leaves: no pairs, and hazards to be padded. Preserves: control flow.
mir::Changed fuse_moves(mir::Function& function, mir::Remarks& remarks);

}  // namespace qpulab::passes
