#pragma once

// What an instruction does to a QPU's registers, lane by lane: read the ports, unpack, rotate, run both ALUs, pack,
// write under the old flags, then set the flags. This is the definition; emulator/lowering.h is the fast way.

#include <array>
#include <cstdint>

#include "emulator/registers.h"
#include "isa/instruction.h"

namespace qpulab::emulator {

/// What the pipeline still holds of earlier instructions. Only code that breaks a restriction, or uses one of the
/// quirks in the vc4asm addendum, can see it.
struct Pipeline {
    /// A register as it was before the previous instruction wrote it.
    struct Overwritten {
        Lanes value{};
        Slot slot = Slot::none;
        LaneMask lanes = 0;
    };
    using Quad = std::array<std::uint32_t, 4>;

    std::array<Overwritten, 2> overwritten;
    /// Lanes 12 to 15 of the last value on each read port, and of the last mul result.
    std::array<Quad, 2> ports{};
    Quad mul{};
};

/// The lane that a rotation brings to `lane`. Only r0 to r3 rotate across quads.
[[nodiscard]] constexpr unsigned rotation_source(isa::Mux mux, unsigned distance, unsigned lane) {
    return mux < isa::Mux::r4 ? (lane - distance) & 15 : (lane & 12) + ((lane - distance) & 3);
}

/// Whether an ALU runs at all, and so whether its write address counts. An add nop writes nothing whatever its
/// address: py-videocore's nop names r0, and QMKL relies on r0 across it.
[[nodiscard]] bool add_is_active(const isa::Instruction& instruction);
[[nodiscard]] bool mul_is_active(const isa::Instruction& instruction);

/// Whether the instruction needs every instruction before it to have kept the whole Pipeline up to date.
[[nodiscard]] bool uses_pipeline_quirk(const isa::Instruction& instruction);

/// The lanes in which an ALU instruction would use a register that the previous instruction's write has not reached.
[[nodiscard]] LaneMask outdated_lanes(const isa::Instruction& instruction, const Registers& registers,
                                      const Pipeline& pipeline);

/// Records what the instruction is about to overwrite. execute() does so itself.
void remember_targets(const isa::Instruction& instruction, const Registers& registers, Pipeline& pipeline);

/// Runs an ALU instruction or a load immediate. The caller has put what the units deliver in Slot::input_a and
/// input_b, and finds what goes to them in Slot::add_output and mul_output.
void execute(const isa::Instruction& instruction, Registers& registers, Pipeline& pipeline);

/// Writes the link of a taken branch, and its flags.
void write_link(const isa::Instruction& branch, Address link, Registers& registers);

}  // namespace qpulab::emulator
