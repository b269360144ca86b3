#pragma once

// One attempt at fitting operations into an instruction, with the ALUs and the small immediate already chosen.

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "compiler/assembler/constants.h"
#include "compiler/assembler/statement.h"

namespace qpulab::assembler {

struct Remark {
    std::uint32_t column = 0;
    std::string text;
};

struct Placement {
    const Operation* add = nullptr;
    const Operation* mul = nullptr;
};

struct Attempt {
    isa::Instruction instruction;
    std::optional<Remark> problem;  ///< The first reason why it does not fit.
    std::vector<Remark> warnings;
};

/// `reads` are operands for the read ports alone. Every constant and rotation must suit `small_immediate`.
[[nodiscard]] Attempt build_alu(Placement placement, std::span<const Operand> reads,
                                std::optional<std::uint8_t> small_immediate);

/// Both operations must load the same thing.
[[nodiscard]] Attempt build_load(Placement placement);

/// A label as the target is left to the caller.
[[nodiscard]] Attempt build_branch(const Operation& branch);

/// Whether a `mov` of a constant can be made in this way, given its destination.
[[nodiscard]] bool suits(const Recipe& recipe, const Register& destination);

}  // namespace qpulab::assembler
