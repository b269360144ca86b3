#pragma once

// The counts by which code is compared, over a program's text or as executed.

#include <cstdint>
#include <span>

#include "isa/instruction.h"
#include "isa/program.h"

namespace qpulab::isa {

struct InstructionCounts {
    std::uint64_t instructions = 0;
    std::uint64_t constant_loads = 0;  ///< Load immediates, without semaphores.
    std::uint64_t moves = 0;           ///< Operations that copy one of ra, rb and r0 to r3 to another, unchanged.
    std::uint64_t nops = 0;            ///< Instructions with no operation, signal or I/O read.
    std::uint64_t dual_issued = 0;     ///< Instructions with an operation on both ALUs.
    std::uint64_t spills = 0;
    std::uint64_t add_operations = 0;
    std::uint64_t mul_operations = 0;
    std::uint64_t branches = 0;

    /// Adds `times` copies of `other`.
    void add(const InstructionCounts& other, std::uint64_t times = 1);

    bool operator==(const InstructionCounts&) const = default;
};

/// The counts of one instruction. Only debug information can tell a spill.
[[nodiscard]] InstructionCounts classify(const Instruction& instruction);

/// Each instruction of the text, once.
[[nodiscard]] InstructionCounts count_code(const Variant& variant);

/// Instruction i, `executions[i]` times; those past the end of `executions` never ran.
[[nodiscard]] InstructionCounts count_executed(const Variant& variant, std::span<const std::uint64_t> executions);

}  // namespace qpulab::isa
