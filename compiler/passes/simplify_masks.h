#pragma once

#include "compiler/mir/pass.h"

namespace qpulab::passes {

/// Keeps lane masks by arithmetic where that takes one operation, and a choice takes a copy and the flags: between a
/// value and 0 by a mask, and for the second of the two parts that a condition splits a value into. A comparison
/// that is only combined with a mask writes that mask's lanes itself.
///
/// Requires: SSA. Preserves: SSA and control flow.
mir::Changed simplify_masks(mir::Function& function, mir::Remarks& remarks);

}  // namespace qpulab::passes
