#pragma once

#include "compiler/mir/function.h"
#include "compiler/mir/tokens.h"

namespace qpulab::mir {

inline constexpr ValueId max_value_number = 1U << 22;

/// Reads one of the lines between `kernel` and the first block.
void parse_header_line(Tokens& tokens, Function& function);

[[nodiscard]] isa::Uniform parse_uniform(Tokens& tokens);

}  // namespace qpulab::mir
