#pragma once

#include <array>
#include <cstdint>

#include "emulator/operation.h"

namespace qpulab::emulator {

inline constexpr unsigned line_instructions = line_bytes / isa::instruction_bytes;

[[nodiscard]] constexpr Address line_of(Address pc) { return physical(pc) & ~(line_bytes - 1); }
[[nodiscard]] constexpr unsigned index_in_line(Address pc) { return pc % line_bytes / isa::instruction_bytes; }

inline constexpr unsigned instruction_sets = 16;
[[nodiscard]] constexpr unsigned instruction_set(Address pc) { return pc / line_bytes % instruction_sets; }

/// Where a QPU can join a chain at an instruction.
struct ChainEntry {
    std::uint32_t segment = 0;  ///< 0 if it is in no chain.
    /// If it has a control step: its first step, at the end of that segment.
    std::uint32_t control = 0;
};

/// The instructions of one cache line.
struct CodeLine {
    static constexpr std::uint8_t longest_known_run = 255;

    Address address = 0;
    std::uint8_t explored = 0;
    /// At least how many instructions run from each before a computed branch or the end of the program.
    std::array<std::uint8_t, line_instructions> known_run{};

    std::array<ChainEntry, line_instructions> entries{};
    /// With Segment::count, an instruction's execution count is the sum of these up to its own.
    std::array<std::uint64_t, line_instructions + 1> count_changes{};
    std::array<Stalls, line_instructions> stalls{};
    /// Where each instruction begins in CodeStore::steps().
    std::array<std::uint32_t, line_instructions> first_step{};
    std::array<Operation, line_instructions> operations;
};
static_assert(sizeof(CodeLine) % 256 != 0, "the lines would crowd into a few sets of the host's cache");

}  // namespace qpulab::emulator
