#pragma once

#include "compiler/mir/pass.h"

namespace qpulab::passes {

/// While a block has more work for the add ALU than for the mul ALU, gives operations the form that the mul ALU has for
/// them: masks of whole bytes, short shifts of narrow values, `not`, and the least or greatest of bytes.
///
/// Requires: SSA. Preserves: SSA, control flow and the order of instructions.
mir::Changed balance_alus(mir::Function& function, mir::Remarks& remarks);

}  // namespace qpulab::passes
