#include "emulator/memory_system.h"

#include <cstring>

namespace qpulab::emulator {

MemorySystem::MemorySystem(const Board& board, bool timed, Memory contents)
    : memory(std::move(contents)),
      bus(board),
      timed_(timed),
      hit_latency_(duration(board.timing.l2c_hit_clocks)),
      port_time_(duration(board.timing.l2c_port_clocks)),
      miss_time_(duration(board.timing.l2c_miss_clocks)),
      l2c_(board.timing.l2c_bytes) {}

MemorySystem::Refill MemorySystem::refill(Address address, Tick now) {
    const Tick start = timed_ ? port_.book(now, port_time_) - port_time_ : now;
    auto* line = l2c_.find(address);
    if (line != nullptr) {
        ++l2c_hits;
        l2c_.touch(*line);
    } else {
        line = &miss(address & ~(line_bytes - 1), start);
    }
    return {line->contents, timed_ ? std::max(start, line->ready) + hit_latency_ : now};
}

[[gnu::noinline, gnu::flatten]] Cache<LineWords, 4>::Line& MemorySystem::miss(Address address, Tick start) {
    ++l2c_misses;
    auto& line = l2c_.claim(address);
    std::memcpy(line.contents.data(), memory.line(address), line_bytes);
    if (timed_) {
        const Tick sent = miss_port_.book(start, miss_time_) - miss_time_;
        line.ready = bus.transfer(Direction::read, address, line_bytes, sent).done;
    }
    return line;
}

bool MemorySystem::search_regions(Address start, std::uint64_t size) {
    const Region* region = memory.region_at(start);
    if (region == nullptr) return false;
    region_guesses_[guess_for(start)] = region - memory.regions().data();
    return holds(*region, start, size);
}

unsigned MemorySystem::stale_words(Address address, const LineWords& words) const {
    LineWords current;
    std::memcpy(current.data(), memory.line(address), line_bytes);
    std::uint32_t difference = 0;
#pragma GCC unroll 4
    for (unsigned word = 0; word < words.size(); ++word) difference |= words[word] ^ current[word];
    if (difference == 0) return 0;
    unsigned stale = 0;
    for (unsigned word = 0; word < words.size(); ++word) stale |= words[word] != current[word] ? 1U << word : 0;
    return stale;
}

}  // namespace qpulab::emulator
