#pragma once

// The words of machine IR's text form (docs/machine-ir.md), each list in the order of its enumeration.

#include <array>
#include <string_view>

#include "compiler/mir/opcodes.h"

namespace qpulab::mir::syntax {

inline constexpr std::array<std::string_view, 4> stages{"variables", "ssa", "allocated", "lowered"};
inline constexpr std::array<std::string_view, 7> value_sigils{"", "", "", "", "%", "$", "?"};
inline constexpr std::array<std::string_view, 5> location_prefixes{"", "r", "ra", "rb", "s"};
inline constexpr std::array<std::string_view, 7> wishes{"r0", "r1", "r2", "r3", "r5", "ra", "rb"};

/// What comes before Instruction::immediate.
[[nodiscard]] constexpr std::string_view immediate_keyword(Opcode opcode) {
    if (is_terminator(opcode)) return "slots";
    return opcode == Opcode::vpm_read || opcode == Opcode::vpm_write ? "row" : "unit";
}

}  // namespace qpulab::mir::syntax
