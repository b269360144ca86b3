#pragma once

#include "compiler/mir/pass.h"

namespace qpulab::passes {

/// Spares jumps, each of which takes four slots. A few operations that lie on one way of a branch, and then jump on,
/// are done before the branch if the other way does not mind. A loop that ends with a jump is turned so that it ends
/// with its branch. Cold blocks go to the end, where they take no room in the instruction cache.
///
/// Requires: Stage::lowered. Leaves: no pairs, and hazards to be padded.
mir::Changed arrange_blocks(mir::Function& function, mir::Remarks& remarks);

}  // namespace qpulab::passes
