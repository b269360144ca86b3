#pragma once

// The fast form of an instruction: a few steps, each one SIMD routine from registers to a register.

#include <array>
#include <cstdint>

#include "emulator/registers.h"

namespace qpulab::emulator {

struct Step;
/// Needs a ChipFloatMode.
using Routine = void (*)(Registers&, const Step&);

struct Step {
    Routine routine = nullptr;
    Slot target = Slot::discard;
    Slot a = Slot::discard;
    Slot b = Slot::discard;
    /// A conditional routine writes the lanes in which this flag differs from `operand`.
    Slot flag = Slot::zero;
    /// Otherwise a value, a distance or a mode, as the routine says.
    std::uint32_t operand = 0;
};

/// An ALU operation, by whether it is conditional and whether it sets the flags.
using Variants = std::array<std::array<Routine, 2>, 2>;

/// Every routine, for one SIMD instruction set.
struct Routines {
    std::array<Variants, 32> add{};
    std::array<Variants, 8> mul{};
    Routine load = nullptr;  ///< `operand` in every lane.
    Routine load_signed_lanes = nullptr;
    Routine load_unsigned_lanes = nullptr;
    Routine rotate = nullptr;  ///< Up by `operand` lanes, plus lane 0 of `b`.
    Routine rotate_quads = nullptr;
    Routine replicate = nullptr;  ///< Lane 0 of `a`.
    Routine replicate_quads = nullptr;
    Routine unpack_integer = nullptr;  ///< `operand` is the mode.
    Routine unpack_float = nullptr;
    Routine pack_integer = nullptr;  ///< `a` into the old value `b`, with no overflow; `operand` is the mode.
    Routine pack_float = nullptr;
    Routine pack_colour = nullptr;
};

/// For the best instruction set that this host has; null if it has no SIMD.
[[nodiscard]] const Routines* simd_routines();

inline void run_steps(const Step* step, const Step* end, Registers& registers) {
    for (; step != end; ++step) step->routine(registers, *step);
}

}  // namespace qpulab::emulator
