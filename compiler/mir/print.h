#pragma once

#include <string>

#include "compiler/mir/function.h"

namespace qpulab::mir {

[[nodiscard]] std::string to_string(Location location);
[[nodiscard]] std::string to_string(const Operand& operand);
/// Without its source position.
[[nodiscard]] std::string to_string(const Instruction& instruction);
[[nodiscard]] std::string to_string(const Phi& phi);

/// The blocks alone.
[[nodiscard]] std::string print_blocks(const Function& function);

/// All that `parse` needs to make the same code. Source lines are kept; the places of variables are not.
[[nodiscard]] std::string print(const Function& function);

}  // namespace qpulab::mir
