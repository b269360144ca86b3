#pragma once

// What the schedulers expect of the chip, in machine instructions. A wrong figure costs time, never correctness.

#include <cstdint>

namespace qpulab::passes {

/// From a request to its result, on a busy chip. It is 9 from the TMU's cache, 12 from the L2 cache and 20 from memory
/// on an idle one.
inline constexpr std::uint32_t tmu_latency = 32;
/// From a seek to the first word of the uniform stream: the least that the chip allows, and the usual.
inline constexpr std::uint32_t stream_restart = 3;
inline constexpr std::uint32_t stream_latency = 8;
inline constexpr std::uint32_t vpm_read_latency = 5;
inline constexpr std::uint32_t special_function_latency = 3;

}  // namespace qpulab::passes
