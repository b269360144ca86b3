#pragma once

#include "emulator/board.h"
#include "emulator/cache.h"
#include "emulator/memory.h"
#include "emulator/system_bus.h"

namespace qpulab::emulator {

/// Memory, and the V3D's ways to it: through the L2C for the slices' caches, and straight to the bus for DMA.
class MemorySystem {
public:
    MemorySystem(const Board& board, bool timed, Memory contents);

    struct Refill {
        const LineWords& words;  ///< Valid until the next refill.
        Tick ready;
    };

    /// For a line of a slice's cache.
    Refill refill(Address address, Tick now);

    /// Whether the bytes all lie in one region.
    [[nodiscard]] bool is_in_one_region(Address start, std::uint64_t size) {
        const std::vector<Region>& regions = memory.regions();
        const std::size_t guess = region_guesses_[guess_for(start)];
        return (guess < regions.size() && holds(regions[guess], start, size)) || search_regions(start, size);
    }

    /// A bit for each word of a cached line that memory no longer holds.
    [[nodiscard]] unsigned stale_words(Address address, const LineWords& words) const;

    [[nodiscard]] bool is_timed() const { return timed_; }
    void clear_l2c() { l2c_.clear(); }
    /// Refills take no time from now on.
    void make_instant() { timed_ = false; }

    Memory memory;
    SystemBus bus;
    std::uint64_t l2c_hits = 0;
    std::uint64_t l2c_misses = 0;

private:
    static constexpr std::size_t guess_count = 256;
    static constexpr std::size_t guess_for(Address address) { return (address >> 12 ^ address >> 20) % guess_count; }

    static bool holds(const Region& region, Address start, std::uint64_t size) {
        return physical(start) >= region.start && physical(start) + size <= region.start + region.size;
    }

    bool search_regions(Address start, std::uint64_t size);
    Cache<LineWords, 4>::Line& miss(Address address, Tick start);

    bool timed_;
    Tick hit_latency_;
    Tick port_time_;
    Tick miss_time_;
    Cache<LineWords, 4> l2c_;
    std::array<std::uint32_t, guess_count> region_guesses_{};
    Calendar port_;
    Calendar miss_port_;
};

}  // namespace qpulab::emulator
