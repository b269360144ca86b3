#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "compiler/assembler/lexer.h"
#include "compiler/assembler/value.h"

namespace qpulab::assembler {

/// What the source has defined so far.
class Environment {
public:
    virtual ~Environment() = default;

    [[nodiscard]] virtual const Value* find_value(std::string_view name) const = 0;
    [[nodiscard]] virtual bool has_function(std::string_view name) const = 0;
    [[nodiscard]] virtual std::vector<std::string> defined_names() const = 0;
    virtual Value call(const Token& name, const std::vector<Operand>& arguments) = 0;
    virtual Label find_label(const Token& name) = 0;

    /// How deep the expressions being evaluated are nested, through all calls.
    int expression_depth = 0;
};

/// Evaluates the longest expression at the cursor. A `-` on its own is the register that discards.
[[nodiscard]] Operand evaluate(Cursor& cursor, Environment& environment);

/// One or more expressions, separated by commas.
[[nodiscard]] std::vector<Operand> evaluate_list(Cursor& cursor, Environment& environment);

}  // namespace qpulab::assembler
