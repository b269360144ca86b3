#pragma once

#include "compiler/mir/pass.h"

namespace qpulab::passes {

/// Issues an add-ALU operation, a mul-ALU operation and a TMU load as one instruction when they are independent and
/// agree on the read ports, the small immediate and the signal. It also moves work into the gaps that hazards leave.
///
/// Requires: Stage::lowered. Leaves: hazards to be padded. Preserves: control flow and source locations.
/// Each pair it has to refuse leaves a remark with the reason.
mir::Changed pair_alus(mir::Function& function, mir::Remarks& remarks);

}  // namespace qpulab::passes
