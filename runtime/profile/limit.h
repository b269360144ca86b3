#pragma once

#include <array>
#include <cstdint>
#include <string_view>

#include "emulator/results.h"

namespace qpulab::profile {

/// What a launch's time can be put down to. Waiting at a semaphore is none of them: it is waiting for another QPU,
/// which is held up by one of these.
enum class Limit : std::uint8_t { issue, tmu, dma, mutex, instruction_cache, uniforms };
inline constexpr std::size_t limit_count = static_cast<std::size_t>(Limit::uniforms) + 1;

/// As in JSON: `tmu`, `instruction_cache`.
[[nodiscard]] std::string_view name(Limit limit);
/// As in a sentence: `TMU`, `instruction cache`.
[[nodiscard]] std::string_view describe(Limit limit);

[[nodiscard]] std::array<emulator::Cycle, limit_count> clocks_by_limit(emulator::Cycle issuing,
                                                                       const emulator::Stalls& stalls);

/// The one with the most clocks.
[[nodiscard]] Limit limit_of(emulator::Cycle issuing, const emulator::Stalls& stalls);

}  // namespace qpulab::profile
