#pragma once

#include <array>
#include <cstdint>
#include <limits>

#include "isa/instruction.h"
#include "isa/setup_words.h"

namespace qpulab::emulator {

/// A time or a duration, in V3D clocks.
using Cycle = std::uint64_t;
inline constexpr Cycle never = std::numeric_limits<Cycle>::max();

/// A bus address. Bits 31:30 choose an alias of the same physical memory.
using Address = std::uint32_t;

[[nodiscard]] constexpr Address physical(Address address) { return address & 0x3fffffffU; }

using isa::lane_count;
using isa::semaphore_count;
using isa::vpm_rows;

inline constexpr unsigned qpu_count = 12;
inline constexpr unsigned qpus_per_slice = 4;
inline constexpr unsigned slice_count = qpu_count / qpus_per_slice;
/// Of every cache in the V3D.
inline constexpr unsigned line_bytes = 64;

/// One instruction's time. QPUs issue on multiples of it.
inline constexpr Cycle slot_clocks = 4;

[[nodiscard]] constexpr Cycle next_slot(Cycle time) { return (time + slot_clocks - 1) & ~(slot_clocks - 1); }

/// A word for each lane of a QPU; also one row of the VPM, or one cache line.
struct alignas(64) Lanes : std::array<std::uint32_t, lane_count> {};

[[nodiscard]] constexpr Lanes broadcast(std::uint32_t word) {
    Lanes lanes{};
    lanes.fill(word);
    return lanes;
}

}  // namespace qpulab::emulator
