#pragma once

// The fast form of an instruction: a few steps. Each step ends by going straight on to the one after it, so a run of
// them costs one indirect jump each. Those here are SIMD routines from registers to a register; the steps that keep
// time and use the units are in control_steps.h.

#include <array>
#include <cstddef>
#include <cstdint>

#include "emulator/registers.h"

namespace qpulab::emulator {

class Engine;
struct Qpu;
struct Step;

/// What a control step needs besides the registers. SIMD steps only hand it on.
struct Runner {
    Engine* engine = nullptr;
    Qpu* qpu = nullptr;
};

/// Returns what the last step of the run does: a step for the caller to start again at, or null to stop. So the stack
/// stays shallow even if the compiler makes no tail calls. Needs a ChipFloatMode.
using Routine = const Step* (*)(const Step*, Registers&, Runner&);

/// A slot as its distance from the first, which saves a shift in each access.
class Place {
public:
    constexpr Place(Slot slot) : offset_(static_cast<std::uint16_t>(slot) * sizeof(Lanes)) {}

    [[nodiscard]] Lanes& in(Registers& registers) const {
        return *reinterpret_cast<Lanes*>(reinterpret_cast<std::byte*>(&registers[Slot::ra0]) + offset_);
    }
    bool operator==(const Place&) const = default;

private:
    std::uint16_t offset_;
};

struct Step {
    Routine routine = nullptr;
    Place target = Slot::discard;
    Place a = Slot::discard;
    Place b = Slot::discard;
    /// A conditional routine writes the lanes in which this flag differs from `unwanted`, which is 0 or -1.
    Place flag = Slot::zero;
    std::int16_t unwanted = 0;
    /// In a chain, its instruction's place in the segment.
    std::uint8_t index = 0;
    /// Addresses, values, distances or modes, as the routine says.
    std::uint8_t code = 0;
    std::uint32_t operand = 0;
};

[[gnu::always_inline]] inline const Step* go_on(const Step* step, Registers& registers, Runner& runner) {
    return step[1].routine(step + 1, registers, runner);
}

/// Ends a run of steps.
inline const Step* stop(const Step* /*step*/, Registers& /*registers*/, Runner& /*runner*/) { return nullptr; }

inline void run_steps(const Step* step, Registers& registers, Runner& runner) {
    while (step != nullptr) step = step->routine(step, registers, runner);
}

/// An ALU operation, by whether it is conditional and whether it sets the flags.
using Variants = std::array<std::array<Routine, 2>, 2>;

/// Every routine, for one SIMD instruction set.
struct Routines {
    std::array<Variants, 32> add{};
    std::array<Variants, 8> mul{};
    Variants move{};         ///< Of `a`.
    Routine load = nullptr;  ///< `operand` in every lane.
    Routine load_where = nullptr;
    Routine load_signed_lanes = nullptr;
    Routine load_unsigned_lanes = nullptr;
    Routine rotate = nullptr;  ///< Up by `operand` lanes, plus lane 0 of `b`. The target must be neither operand.
    Routine rotate_quads = nullptr;
    Routine replicate = nullptr;  ///< Lane 0 of `a`.
    Routine replicate_quads = nullptr;
    std::array<Routine, 8> unpack_integer{};  ///< By mode.
    std::array<Routine, 8> unpack_float{};
    Routine pack_integer = nullptr;  ///< `a` into the old value `b`, with no overflow; `operand` is the mode.
    Routine pack_float = nullptr;
    Routine pack_colour = nullptr;
    std::array<Routine, 4> special{};  ///< By SpecialFunction.

    [[nodiscard]] Routine copy() const { return move[0][0]; }
};

/// For the best instruction set that this host has; null if it has no SIMD.
[[nodiscard]] const Routines* simd_routines();

}  // namespace qpulab::emulator
