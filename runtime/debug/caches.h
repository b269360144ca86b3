#pragma once

#include <array>
#include <string_view>

#include "emulator/results.h"

namespace qpulab::debug {

struct CacheUse {
    std::string_view name;
    std::uint64_t accesses = 0;
    std::uint64_t misses = 0;  ///< Lines fetched.
};

/// From the performance counters, whose "hits" of the slices' caches include the misses.
[[nodiscard]] std::array<CacheUse, 4> cache_uses(const emulator::Results& results);

}  // namespace qpulab::debug
