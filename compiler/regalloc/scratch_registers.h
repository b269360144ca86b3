#pragma once

#include <vector>

#include "compiler/regalloc/preferences.h"

namespace qpulab::regalloc {

/// Moves into r3 and r5 the webs that wish for them, wherever `lower` will not need those two meanwhile. Every value
/// has another location already, which it keeps otherwise.
void lend_scratch_registers(const mir::Function& function, const std::vector<Web>& webs,
                            std::vector<mir::Location>& locations);

}  // namespace qpulab::regalloc
