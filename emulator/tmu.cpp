#include "emulator/tmu.h"

#include <fmt/core.h>

#include <cstring>

namespace qpulab::emulator {
namespace {

constexpr unsigned cache_bytes = 4096;

constexpr Address word_address(Address address) { return address & ~3U; }

constexpr unsigned word_in_line(Address address) { return address % line_bytes / 4; }

std::uint32_t word_at(const std::byte* line, unsigned word) {
    std::uint32_t value = 0;
    std::memcpy(&value, line + 4 * word, sizeof value);
    return value;
}

/// How the lanes' addresses lie. Nearly every lookup is of one of the first two kinds.
enum class Pattern : std::uint8_t { one_word, in_order, scattered };

Pattern pattern_of(const Lanes& addresses) {
    static constexpr Lanes offsets{{0, 4, 8, 12, 16, 20, 24, 28, 32, 36, 40, 44, 48, 52, 56, 60}};
    const Address first = addresses[0];
    const bool repeats = addresses[1] == first;
    const Address uses_offsets = repeats ? 0 : ~0U;
    Address differences = 0;
    for (unsigned lane = 0; lane < lane_count; ++lane)
        differences |= (addresses[lane] - first) ^ (offsets[lane] & uses_offsets);
    return differences != 0 ? Pattern::scattered : repeats ? Pattern::one_word : Pattern::in_order;
}

bool all_in_one_region(const Lanes& addresses, Pattern pattern, MemorySystem& system) {
    if (pattern != Pattern::scattered) {
        return system.is_in_one_region(addresses[0], pattern == Pattern::one_word ? 1 : sizeof(Lanes) - 3);
    }
    auto lowest = static_cast<std::int32_t>(Memory::capacity);
    std::int32_t highest = 0;
    for (const Address address : addresses) {
        lowest = std::min(lowest, static_cast<std::int32_t>(physical(address)));
        highest = std::max(highest, static_cast<std::int32_t>(physical(address)));
    }
    return system.is_in_one_region(lowest, highest - lowest + 1);
}

/// A word that overlaps a region at all is inside it: a buffer of bytes need not end on a word.
[[gnu::noinline]] void check_bounds(const Lanes& addresses, const Site& site, const Memory& memory,
                                    DiagnosticLog& log) {
    const Region* region = nullptr;
    for (unsigned lane = 0; lane < lane_count; ++lane) {
        if (region != nullptr && physical(addresses[lane]) - region->start < region->size) continue;
        region = memory.region_at(word_address(addresses[lane]), 4);
        if (region != nullptr) continue;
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

inline const Tmu::Line& Tmu::fetch(Address address, Tick& now, MemorySystem& system) {
    Line* line = cache_.find(address);
    if (line == nullptr) {
        line = &cache_.claim(address);
        refill(*line, address, now, system);
    }
    last_result_ = std::max({last_result_, now, line->ready});
    return *line;
}

[[gnu::noinline, gnu::flatten]] void Tmu::refill(Line& line, Address address, Tick& now, MemorySystem& system) {
    ++misses;
    Tick& oldest_miss = miss_returns_[next_miss_];
    next_miss_ = next_miss_ + 1 == most_misses_ ? 0 : next_miss_ + 1;
    // A line cannot be replaced until its own fill has arrived and been read. That is what makes a gather at a large
    // power-of-two pitch slow.
    if (system.is_timed()) now = std::max({now, oldest_miss, line.ready + reuse_time_});
    const MemorySystem::Refill refill = system.refill(address, now);
    line.contents = refill.words;
    line.ready = oldest_miss = refill.ready;
}

inline unsigned Tmu::read_one_word(Address address, Tick& now, MemorySystem& system, Lanes& data) {
    const std::uint32_t word = fetch(address, now, system).contents[word_in_line(address)];
    data = broadcast(word);
    return word == word_at(system.memory.line(address), word_in_line(address)) ? 0 : all_lanes;
}

inline unsigned Tmu::read_in_order(Address first, Tick& now, MemorySystem& system, Lanes& data) {
    std::array<LineWords, 2> lines;
    lines[0] = fetch(first, now, system).contents;
    unsigned stale = system.stale_words(first, lines[0]);
    const unsigned skipped = word_in_line(first);
    if (skipped != 0) {
        const Address next = first + line_bytes;
        now += line_time_;
        lines[1] = fetch(next, now, system).contents;
        stale |= system.stale_words(next, lines[1]) << lane_count;
    }
    std::memcpy(data.data(), std::as_bytes(std::span(lines)).data() + 4 * skipped, sizeof data);
    return stale >> skipped & all_lanes;
}

inline unsigned Tmu::gather(const Lanes& addresses, Tick& now, MemorySystem& system, Lanes& data) {
    unsigned stale = 0;
    for (unsigned lane = 0; lane < lane_count;) {
        if (lane != 0) now += line_time_;
        const Address address = addresses[lane];
        const LineWords& cached = fetch(address, now, system).contents;
        const std::byte* current = system.memory.line(address);
        for (; lane < lane_count && (addresses[lane] ^ address) < line_bytes; ++lane) {
            const unsigned word = word_in_line(addresses[lane]);
            data[lane] = cached[word];
            if (cached[word] != word_at(current, word)) [[unlikely]] {
                stale |= 1U << lane;
            }
        }
    }
    return stale;
}

void Tmu::look_up(const Lanes& addresses, const Site& site, MemorySystem& system, DiagnosticLog& log,
                  TmuQueue::Lookup& lookup) {
    ++requests;
    const Pattern pattern = pattern_of(addresses);
    if (!all_in_one_region(addresses, pattern, system)) check_bounds(addresses, site, system.memory, log);

    Tick now = std::max(to_ticks(site.now), free_at_);
    const unsigned stale_lanes = pattern == Pattern::one_word   ? read_one_word(addresses[0], now, system, lookup.data)
                                 : pattern == Pattern::in_order ? read_in_order(addresses[0], now, system, lookup.data)
                                                                : gather(addresses, now, system, lookup.data);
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
}

}  // namespace qpulab::emulator
