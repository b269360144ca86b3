#pragma once

// What memory costs on a board, outside the emulator's model of the V3D.

#include <cstdint>

#include "emulator/board.h"

namespace qpulab::runtime {

/// The LPDDR2 is 32 bits wide, and moves a word on both edges of its clock.
inline constexpr double bytes_per_sdram_clock = 8;

/// For the ARM to make its caches agree with memory over so many bytes.
[[nodiscard]] inline double cache_maintenance_seconds(const emulator::Board& board, std::uint64_t bytes) {
    const double kibibytes = static_cast<double>(bytes) / 1024;
    return board.cache_maintenance_us * 1e-6 + kibibytes * board.cache_maintenance_ns_per_kib * 1e-9;
}

}  // namespace qpulab::runtime
