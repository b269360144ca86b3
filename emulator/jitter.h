#pragma once

#include <cstdint>

#include "emulator/diagnostic_log.h"

namespace qpulab::emulator {

/// A delay in whole slots that looks random, but follows from the seed and the event alone, so that a run repeats
/// however it is cut into steps. Most are short, to reorder neighbours; one in sixteen is long enough for another QPU
/// to finish a whole transfer meanwhile.
[[nodiscard]] constexpr Cycle jitter_delay(std::uint32_t seed, const Site& site, std::uint32_t purpose) {
    // The finaliser of SplitMix64.
    std::uint64_t bits = (std::uint64_t{seed} << 32 | purpose << 4 | site.qpu) + site.now * 0x9e3779b97f4a7c15;
    bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9;
    bits = (bits ^ bits >> 27) * 0x94d049bb133111eb;
    bits ^= bits >> 31;
    return (bits >> 4) % (bits % 16 == 0 ? 256 : 4) * slot_clocks;
}

}  // namespace qpulab::emulator
