#include "emulator/slice.h"

namespace qpulab::emulator {

InstructionCache::InstructionCache(const Timing& timing) : miss_time_(duration(timing.instruction_miss_clocks)) {}

InstructionCache::Miss InstructionCache::miss(Address pc, Cycle now, MemorySystem& system) {
    ++misses;
    auto& line = cache_.victim(pc);
    const std::optional<Address> evicted = line.is_valid() ? std::optional(cache_.address_of(line)) : std::nullopt;
    LineWords words;
    cache_.claim(line, pc).ready = refilled_at_ =
        system.refill(pc, std::max(to_ticks(now), refilled_at_), words) + (system.is_timed() ? miss_time_ : 0);
    return {to_clocks(line.ready), evicted};
}

void InstructionCache::survey(const CodeStore& code) {
    crowded_sets_ = ~0U;
    std::array<unsigned, instruction_sets> demand{};
    for (const auto& line : cache_.lines()) {
        if (line.is_valid()) ++demand[cache_.set_of(cache_.address_of(line))];
    }
    for (const CodeLine& line : code.lines()) {
        if (cache_.find(line.address) == nullptr) ++demand[cache_.set_of(line.address)];
    }
    for (unsigned set = 0; set < instruction_sets; ++set) {
        if (demand[set] <= ways) crowded_sets_ &= ~(1U << set);
    }
}

}  // namespace qpulab::emulator
