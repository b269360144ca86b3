#pragma once

#include "compiler/mir/function.h"

namespace qpulab::mir {

// Each of these says whether it changed anything. The first two need SSA.

/// Replaces copies, phis with one real input, and whatever `fold` settles.
bool propagate_values(Function& function);

bool remove_dead_code(Function& function);

/// Skips blocks that only jump, and joins a block to the one that alone leads to it.
bool simplify_control_flow(Function& function);

}  // namespace qpulab::mir
