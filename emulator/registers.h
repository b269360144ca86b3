#pragma once

#include <array>
#include <cstdint>

#include "emulator/types.h"
#include "isa/instruction.h"

namespace qpulab::emulator {

/// Names one vector of a QPU. Everything that an ALU can read or write has one, so an operand is just an index.
enum class Slot : std::uint8_t {
    ra0 = 0,
    rb0 = 32,
    r0 = 64,
    r4 = r0 + 4,
    r5,
    ms_flags,
    rev_flag,
    // The flags: all ones in a lane where the flag is set.
    zero,
    negative,
    carry,
    // What the units deliver to the read ports, and what the ALUs send to the units.
    input_a,
    input_b,
    add_output,
    mul_output,
    // Scratch for the SIMD steps.
    unpacked,
    rotated_a,
    rotated_b,
    discard,
    // Constants.
    elem_num,
    qpu_num,
    x_coord,
    y_coord,
    small_immediates,
    none = small_immediates + 48,
};

[[nodiscard]] constexpr Slot operator+(Slot slot, unsigned offset) {
    return static_cast<Slot>(static_cast<unsigned>(slot) + offset);
}

/// Bit i stands for lane i.
using LaneMask = std::uint16_t;
inline constexpr LaneMask all_lanes = 0xffff;

class Registers {
public:
    explicit Registers(unsigned qpu = 0);

    [[nodiscard]] Lanes& operator[](Slot slot) { return vectors_[static_cast<std::size_t>(slot)]; }
    [[nodiscard]] const Lanes& operator[](Slot slot) const { return vectors_[static_cast<std::size_t>(slot)]; }

    /// Nothing is initialised when a program starts: fills the registers and flags with garbage made from `seed`.
    void scramble(std::uint32_t seed);

    [[nodiscard]] LaneMask flag(Slot which) const;
    [[nodiscard]] LaneMask lanes_where(isa::Condition condition) const;
    [[nodiscard]] bool holds(isa::BranchCondition condition) const;

private:
    // These come first, so that a slot's distance from the first is also its distance from the object.
    std::array<Lanes, static_cast<std::size_t>(Slot::none)> vectors_{};

public:
    /// Lanes in which the condition held, summed over every operation whose condition tests a flag.
    std::uint64_t conditional_lanes = 0;
};

[[nodiscard]] constexpr bool tests_flag(isa::Condition condition) { return condition > isa::Condition::always; }
[[nodiscard]] constexpr Slot flag_tested(isa::Condition condition) {
    return Slot::zero + (static_cast<unsigned>(condition) / 2 - 1);
}
[[nodiscard]] constexpr bool wants_flag_clear(isa::Condition condition) {
    return static_cast<unsigned>(condition) % 2 == 1;
}

/// Where a read port gets its value. Slot::none is an address with nothing behind it.
[[nodiscard]] Slot port_source(const isa::Instruction& instruction, isa::File port);

/// The accumulator, or the source of the port, that an ALU selects.
[[nodiscard]] Slot operand_source(const isa::Instruction& instruction, isa::Mux mux);

/// The register behind a write address; Slot::discard; or Slot::none if a unit takes the value.
[[nodiscard]] Slot write_target(isa::File file, std::uint8_t address);

}  // namespace qpulab::emulator
