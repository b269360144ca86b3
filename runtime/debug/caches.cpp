#include "runtime/debug/caches.h"

#include <algorithm>

namespace qpulab::debug {

std::array<CacheUse, 4> cache_uses(const emulator::Results& results) {
    const auto count = [&](std::string_view name) {
        return std::ranges::find(results.counters, name, &emulator::Counter::name)->value;
    };
    return {{{"Instructions", count("instruction_cache_hits"), count("instruction_cache_misses")},
             {"Uniforms, by word", count("uniform_cache_hits"), count("uniform_cache_misses")},
             {"TMUs, by lane", count("tmu_quads"), count("tmu_cache_misses")},
             {"L2C, by line", count("l2c_hits") + count("l2c_misses"), count("l2c_misses")}}};
}

}  // namespace qpulab::debug
