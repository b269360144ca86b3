#pragma once

#include <optional>

#include "compiler/mir/pass.h"

namespace qpulab::passes {

/// Makes a constant by an operation on a small immediate where there is one, as 64 is `mul24 8, 8`. Unlike a load
/// immediate, that leaves the other ALU free.
///
/// Requires: Stage::lowered. Preserves: everything else.
mir::Changed build_constants(mir::Function& function, mir::Remarks& remarks);

/// What that pass would put in place of an instruction, if anything.
[[nodiscard]] std::optional<mir::Instruction> built_constant(const mir::Instruction& load);

}  // namespace qpulab::passes
