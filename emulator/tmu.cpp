#include "emulator/tmu.h"

#include <fmt/core.h>

namespace qpulab::emulator {
namespace {

constexpr unsigned cache_bytes = 4096;

constexpr Address word_address(Address address) { return address & ~3U; }

bool all_within(const Lanes& addresses, const Region& region) {
    const Address start = word_address(region.start);
    const std::uint32_t size = region.start + region.size - start;
    unsigned outside = 0;
    for (const Address address : addresses) outside |= physical(word_address(address)) - start >= size ? 1 : 0;
    return outside == 0;
}

/// A word that overlaps a region at all is inside it: a buffer of bytes need not end on a word.
void check_bounds(const Lanes& addresses, const Site& site, const Memory& memory, DiagnosticLog& log) {
    const Region* first = memory.region_at(word_address(addresses[0]), 4);
    if (first != nullptr && all_within(addresses, *first)) return;
    for (unsigned lane = 0; lane < lane_count; ++lane) {
        if (memory.region_at(word_address(addresses[lane]), 4) != nullptr) continue;
        log.report(site, {Severity::warning, DiagnosticKind::out_of_bounds, lane}, [&] {
            return fmt::format("the TMU reads {}, outside every buffer", memory.describe(addresses[lane]));
        });
        return;
    }
}

}  // namespace

Tmu::Tmu(const Timing& timing)
    : latency_(duration(timing.tmu_latency_clocks)),
      request_time_(duration(timing.tmu_request_clocks)),
      line_time_(duration(timing.tmu_line_clocks)),
      reuse_time_(duration(timing.tmu_reuse_clocks)),
      most_misses_(static_cast<unsigned>(timing.tmu_misses_in_flight)),
      cache_(cache_bytes) {}

const Tmu::Line& Tmu::fetch(Address address, Tick& now, MemorySystem& system) {
    if (const Line* line = cache_.find(address)) return *line;
    ++misses;
    Tick& oldest_miss = miss_returns_[next_miss_];
    next_miss_ = next_miss_ + 1 == most_misses_ ? 0 : next_miss_ + 1;
    // A line cannot be replaced until its own fill has arrived and been read. That is what makes a gather at a large
    // power-of-two pitch slow.
    Line& line = cache_.claim(address);
    if (system.is_timed()) now = std::max({now, oldest_miss, line.ready + reuse_time_});
    line.ready = oldest_miss = system.refill(address, now, line.contents);
    return line;
}

TmuQueue::Lookup Tmu::look_up(const Lanes& addresses, const Site& site, MemorySystem& system, DiagnosticLog& log) {
    ++requests;
    check_bounds(addresses, site, system.memory, log);

    TmuQueue::Lookup lookup;
    Tick now = std::max(to_ticks(site.now), free_at_);
    unsigned stale_lanes = 0;
    for (unsigned lane = 0; lane < lane_count;) {
        if (lane != 0) now += line_time_;
        const Address address = addresses[lane];
        const Line& line = fetch(address, now, system);
        last_result_ = std::max({last_result_, now, line.ready});
        const unsigned stale = system.stale_words(address, line.contents);
        for (; lane < lane_count && (addresses[lane] ^ address) < line_bytes; ++lane) {
            const unsigned word = addresses[lane] % line_bytes / 4;
            lookup.data[lane] = line.contents[word];
            stale_lanes |= (stale >> word & 1) << lane;
        }
    }
    free_at_ = now + request_time_;
    lookup.ready = to_clocks(last_result_ + latency_);

    if (stale_lanes != 0) {
        const auto lane = static_cast<unsigned>(std::countr_zero(stale_lanes));
        log.report(site, {Severity::warning, DiagnosticKind::stale_read, lane}, [&] {
            return fmt::format("the TMU's caches give {:#x} for {}, but memory now holds {:#x}", lookup.data[lane],
                               system.memory.describe(addresses[lane]),
                               system.memory.read_word(word_address(addresses[lane])));
        });
    }
    return lookup;
}

}  // namespace qpulab::emulator
