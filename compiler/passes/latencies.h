#pragma once

// What the schedulers expect of the chip, in machine instructions. A wrong figure costs time, never correctness.

#include <cstdint>

namespace qpulab::passes {

/// From a request to its result: 9 from the TMU's cache, 12 from the L2 cache and 20 from memory, on an idle chip.
inline constexpr std::uint32_t tmu_latency = 24;
/// From a seek to the first word of the uniform stream.
inline constexpr std::uint32_t stream_latency = 12;
inline constexpr std::uint32_t vpm_read_latency = 5;

}  // namespace qpulab::passes
