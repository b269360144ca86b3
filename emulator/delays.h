#pragma once

#include <cstdint>

#include "isa/instruction.h"

namespace qpulab::emulator {

/// Effects that come a fixed number of instructions after their cause.
class Delays {
public:
    /// Counting the cause.
    static constexpr unsigned jump_instructions = isa::branch_delay_slots + 1;
    static constexpr unsigned sfu_instructions = 3;
    static constexpr unsigned end_instructions = isa::end_delay_slots + 1;

    /// Each has a byte, in which bit k stands for one that is due when k more instructions have issued.
    enum Effect : std::uint8_t { jump = 0, sfu_result = 8, end = 16 };

    [[nodiscard]] unsigned of(Effect effect) const { return bits_ >> effect & 255; }
    [[nodiscard]] unsigned any() const { return (bits_ | bits_ >> sfu_result | bits_ >> end) & 255; }
    [[nodiscard]] bool is_due(Effect effect) const { return (bits_ >> effect & 1) != 0; }
    [[nodiscard]] bool any_is_due() const { return (bits_ & due) != 0; }

    void add(Effect effect, unsigned instructions) { bits_ |= 1U << (effect + instructions); }
    /// None may be due before the last of the instructions, so after many there are none to move.
    void pass(unsigned instructions) { bits_ >>= instructions % 32; }
    void clear_due() { bits_ &= ~due; }

private:
    static constexpr std::uint32_t due = 1U << jump | 1U << sfu_result | 1U << end;

    std::uint32_t bits_ = 0;
};

}  // namespace qpulab::emulator
