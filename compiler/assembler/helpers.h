#pragma once

// The functions and constants that sources expect of vc4asm's <vc4.qinc>. They are always there, and a source's
// own definitions hide them.

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "compiler/assembler/lexer.h"
#include "compiler/assembler/value.h"

namespace qpulab::assembler {

[[nodiscard]] bool is_helper_function(std::string_view name);
[[nodiscard]] Value call_helper(const Token& name, const std::vector<Operand>& arguments);
[[nodiscard]] std::optional<Value> find_helper_constant(std::string_view name);
[[nodiscard]] std::vector<std::string> helper_names();

/// Throws LineError unless a function or macro was given as many arguments as it takes.
void check_argument_count(const Token& name, std::size_t wanted, std::size_t given);

}  // namespace qpulab::assembler
