#pragma once

#include <optional>

#include "compiler/mir/instruction.h"

namespace qpulab::mir {

/// What `instruction` gives, if its constants or an identity settle that: a constant, or one of its operands.
/// Floating-point operations are left alone, since only the chip knows how it rounds.
[[nodiscard]] std::optional<Operand> fold(const Instruction& instruction);

/// Whether every lane meets `condition` after `setter` sets the flags, or none does, if constants settle that.
[[nodiscard]] std::optional<bool> fold_condition(const Instruction& setter, Condition condition);

}  // namespace qpulab::mir
