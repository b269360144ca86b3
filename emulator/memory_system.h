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

    /// Refills a line of a slice's cache. Returns when the words arrive.
    Tick refill(Address address, Tick now, LineWords& words);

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
    bool timed_;
    Tick hit_latency_;
    Tick port_time_;
    Tick miss_time_;
    Cache<LineWords, 4> l2c_;
    Calendar port_;
    Calendar miss_port_;
};

}  // namespace qpulab::emulator
