#pragma once

// The words of the language: those of isa/operations.h, and the other spellings that vc4asm accepts.

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "compiler/assembler/lexer.h"
#include "compiler/assembler/value.h"

namespace qpulab::assembler {

/// A register, or a semaphore such as `sacq3`.
[[nodiscard]] std::optional<Value> find_register(std::string_view name);
[[nodiscard]] std::vector<std::string> register_names();

[[nodiscard]] std::optional<isa::Signal> find_signal(std::string_view name);
[[nodiscard]] std::optional<isa::BranchCondition> find_branch_condition(std::string_view name);

/// Adds a condition, `.setf`, or a pack or unpack mode. Throws LineError if it is none, or repeats one.
void add_suffix(Suffixes& suffixes, const Token& suffix);

}  // namespace qpulab::assembler
