#include "emulator/slice.h"

namespace qpulab::emulator {

InstructionCache::InstructionCache(const Timing& timing) : miss_time_(duration(timing.instruction_miss_clocks)) {}

Cycle InstructionCache::arrival(const Segment& segment) {
    const unsigned last = segment.length - (segment.ends_at_landing ? 1 : 0);
    Cycle latest = 0;
    for (Address pc = line_of(segment.address); pc <= segment.address + last * isa::instruction_bytes;
         pc += line_bytes) {
        const Line* line = find(pc);
        if (line == nullptr) return never;
        latest = std::max(latest, line->ready);
    }
    return latest;
}

InstructionCache::Line& InstructionCache::miss(Address pc, Cycle now, MemorySystem& system) {
    ++misses;
    refilled_at_ =
        system.refill(pc, std::max(to_ticks(now), refilled_at_)).ready + (system.is_timed() ? miss_time_ : 0);
    const unsigned set = instruction_set(pc);
    return sets_[set][oldest_[set]++ % ways] = {.address = line_of(pc), .ready = to_clocks(refilled_at_)};
}

void InstructionCache::survey(const CodeStore& code) {
    std::array<unsigned, instruction_sets> demand{};
    for (const CodeLine& line : code.lines()) {
        if (find(line.address) == nullptr) ++demand[instruction_set(line.address)];
    }
    crowded_sets_ = 0;
    for (unsigned set = 0; set < instruction_sets; ++set) {
        for (Line& line : sets_[set]) {
            if (line.address != Line{}.address) ++demand[set];
            line.decoded = undecoded;
        }
        if (demand[set] > ways) crowded_sets_ |= 1U << set;
    }
}

}  // namespace qpulab::emulator
