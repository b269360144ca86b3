#pragma once

// What the shared units are being used for.

#include <array>
#include <string>
#include <string_view>

#include "runtime/debug/build.h"

namespace qpulab::debug {

struct CacheUse {
    std::string_view name;
    std::uint64_t accesses = 0;
    std::uint64_t misses = 0;  ///< Lines fetched.
};

/// From the performance counters, whose "hits" of the slices' caches include the misses.
[[nodiscard]] std::array<CacheUse, 4> cache_uses(const emulator::Results& results);

/// Whom the launch contract gives a row of the VPM: `QPU 3`, `local 1` or `mutex`. Empty if nobody, or if that is not
/// known.
[[nodiscard]] std::string owner_of_vpm_row(const Build& build, std::uint32_t row);

}  // namespace qpulab::debug
