#include "runtime/profile/limit.h"

#include <algorithm>

namespace qpulab::profile {

std::string_view name(Limit limit) {
    constexpr std::array<std::string_view, limit_count> names{"issue",   "tmu", "dma", "mutex", "instruction_cache",
                                                              "uniforms"};
    return names.at(static_cast<std::size_t>(limit));
}

std::string_view describe(Limit limit) {
    constexpr std::array<std::string_view, limit_count> words{"issue",   "TMU", "DMA", "mutex", "instruction cache",
                                                              "uniforms"};
    return words.at(static_cast<std::size_t>(limit));
}

std::array<emulator::Cycle, limit_count> clocks_by_limit(emulator::Cycle issuing, const emulator::Stalls& stalls) {
    using enum emulator::Stall;
    return {issuing + stalls.of(sfu),
            stalls.of(tmu_result) + stalls.of(tmu_request),
            stalls.of(dma_load) + stalls.of(dma_store) + stalls.of(vpm_read) + stalls.of(vpm_write),
            stalls.of(mutex),
            stalls.of(instruction_cache),
            stalls.of(uniform)};
}

Limit limit_of(emulator::Cycle issuing, const emulator::Stalls& stalls) {
    const auto clocks = clocks_by_limit(issuing, stalls);
    return static_cast<Limit>(std::ranges::max_element(clocks) - clocks.begin());
}

}  // namespace qpulab::profile
