#pragma once

// What the TMUs and the uniform stream carry from one block to the next.

#include <array>
#include <cstdint>
#include <vector>

#include "compiler/mir/control_flow.h"

namespace qpulab::passes {

inline constexpr std::uint32_t tmu_count = 2;

/// How many lookups each TMU has been asked for and has not yet handed over.
struct InFlight {
    std::array<std::uint32_t, tmu_count> lookups{};

    void step(const mir::Instruction& instruction) {
        if (instruction.opcode == mir::Opcode::tmu_request) ++lookups[instruction.immediate];
        if (instruction.opcode == mir::Opcode::tmu_receive && lookups[instruction.immediate] != 0)
            --lookups[instruction.immediate];
    }

    [[nodiscard]] bool is_empty() const { return lookups == decltype(lookups){}; }
};

/// At the start of each block. In a right program every path gives the same answer.
[[nodiscard]] std::vector<InFlight> lookups_in_flight(const mir::Function& function, const mir::ControlFlow& flow);

/// For each block, whether a read before any seek could see where the stream was left.
[[nodiscard]] std::vector<bool> needs_stream_at_starts(const mir::Function& function, const mir::ControlFlow& flow);

[[nodiscard]] inline mir::Instruction request_of(const mir::Instruction& load, std::uint32_t unit) {
    return {.opcode = mir::Opcode::tmu_request, .operands = load.operands, .immediate = unit, .origin = load.origin};
}

[[nodiscard]] inline mir::Instruction receipt_of(const mir::Instruction& load, std::uint32_t unit) {
    return {.opcode = mir::Opcode::tmu_receive, .result = load.result, .immediate = unit, .origin = load.origin};
}

}  // namespace qpulab::passes
