#include "emulator/slice.h"

namespace qpulab::emulator {

InstructionCache::InstructionCache(const Timing& timing) : miss_time_(duration(timing.instruction_miss_clocks)) {}

Cycle InstructionCache::fetch(Address pc, Cycle now, MemorySystem& system) {
    auto* line = cache_.find(pc);
    if (line == nullptr) {
        ++misses;
        line = &cache_.claim(pc);
        LineWords words;
        line->ready = refilled_at_ =
            system.refill(pc, std::max(to_ticks(now), refilled_at_), words) + (system.is_timed() ? miss_time_ : 0);
    }
    return to_clocks(line->ready);
}

void InstructionCache::survey(const CodeStore& code) {
    crowded_sets_ = ~0U;
    if (code.has_computed_branch()) return;
    std::array<unsigned, sets> demand{};
    for (const auto& line : cache_.lines()) {
        if (line.is_valid()) ++demand[cache_.set_of(cache_.address_of(line))];
    }
    for (const CodeLine& line : code.lines()) {
        if (cache_.find(line.address) == nullptr) ++demand[cache_.set_of(line.address)];
    }
    for (unsigned set = 0; set < sets; ++set) {
        if (demand[set] <= ways) crowded_sets_ &= ~(1U << set);
    }
}

}  // namespace qpulab::emulator
