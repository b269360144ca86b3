#pragma once

// The arithmetic of expressions. Integers have 64 bits and wrap; floats are doubles. Faults throw LineError.

#include <optional>
#include <string_view>

#include "compiler/assembler/lexer.h"
#include "compiler/assembler/value.h"

namespace qpulab::assembler {

/// How tightly a binary operator binds, from 1; 0 if the token is not one.
[[nodiscard]] int precedence(const Token& token);

/// `-`, `~` and the like, and the mathematical functions, which need no brackets.
[[nodiscard]] bool is_unary_operator(const Token& token);

[[nodiscard]] Value apply_unary(const Token& op, const Operand& operand);
[[nodiscard]] Value apply_binary(const Token& op, const Operand& left, const Operand& right);

}  // namespace qpulab::assembler
