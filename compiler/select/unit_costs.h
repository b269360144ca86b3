#pragma once

// What instruction selection expects of the chip's shared units, in clocks. A wrong figure costs time, never
// correctness.

#include <algorithm>
#include <bit>
#include <cstdint>

#include "isa/instruction.h"

namespace qpulab::select::costs {

inline constexpr std::uint32_t tmus = 6;
inline constexpr std::uint32_t line_bytes = 64;
inline constexpr double instruction = 4;

/// The time that the one engine for stores is busy.
[[nodiscard]] constexpr double dma_store(std::uint32_t rows, std::uint32_t row_bytes) {
    return 22 + rows * (8.5 + 0.09 * row_bytes);
}

/// The same for loads, which hold their engine until the last word has come from memory.
[[nodiscard]] constexpr double dma_load(std::uint32_t rows, std::uint32_t row_bytes) {
    return 45 + rows * (7 + 0.2 * row_bytes);
}

/// The time that a lookup keeps one TMU busy, if its lanes are `stride` bytes apart. Transposed lookups have
/// as many lines to fetch, but lose fewer of them before they are read.
[[nodiscard]] constexpr double tmu_lookup(std::uint32_t stride, bool is_transposed = false) {
    constexpr std::uint32_t cache_bytes = 4096;
    const std::uint32_t lines =
        std::clamp(std::min(stride, line_bytes) * isa::lane_count / line_bytes, 1U, isa::lane_count);
    // The cache is direct-mapped, so at a large power of two the lanes evict each other's lines.
    const std::uint32_t places = stride == 0 ? 1 : std::max(1U, cache_bytes >> std::countr_zero(stride));
    const std::uint32_t evictions = lines > 2 * places ? lines : 0;
    return 12 + 8 * lines + (is_transposed ? 6 : 30) * evictions;
}

}  // namespace qpulab::select::costs
