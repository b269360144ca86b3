#pragma once

// A line of code as it is written, before it is fitted into an instruction.

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "compiler/assembler/expression.h"
#include "isa/instruction.h"

namespace qpulab::assembler {

/// One of the parts that `;` separates. A load or move with two destinations is two of these.
struct Operation {
    enum class Kind : std::uint8_t {
        alu,
        move,
        load,  ///< Always a load immediate, or a semaphore.
        skip,  ///< A bare `nop`: later moves prefer the mul ALU.
        read,
        signal,
        branch,
    };

    Kind kind = Kind::alu;
    std::uint32_t column = 0;
    std::optional<isa::AddOp> add_op;  ///< What the add ALU would run, if it can do this.
    std::optional<isa::MulOp> mul_op;
    bool prefers_mul = false;
    std::optional<isa::LoadKind> load_kind;
    isa::Signal signal = isa::Signal::none;

    Register destination;  ///< With the operation's own condition, `.setf` and pack mode.
    std::vector<Operand> sources;

    bool relative = false;
    isa::BranchCondition branch_condition = isa::BranchCondition::always;
    Register second_link;
};

/// `{name=value}`: sets a field after all else.
struct FieldOverride {
    std::string_view name;
    Operand value;
};

struct Statement {
    std::vector<Operation> operations;
    std::vector<FieldOverride> overrides;
    bool open = false;  ///< It ends in `;`, so a line that starts with one may join it.
};

/// Parses the rest of the line.
[[nodiscard]] Statement parse_statement(Cursor& cursor, Environment& environment);

}  // namespace qpulab::assembler
