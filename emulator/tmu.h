#pragma once

#include <array>

#include "emulator/cache.h"
#include "emulator/diagnostic_log.h"
#include "emulator/memory_system.h"

namespace qpulab::emulator {

/// One QPU's outstanding lookups on one TMU. Results return in request order.
class TmuQueue {
public:
    /// The guide allows 8; the vc4asm addendum ("TMU FIFO") reports wrong data beyond 4.
    static constexpr unsigned capacity = 8;

    struct Lookup {
        Lanes data{};
        Cycle ready = 0;
    };

    [[nodiscard]] unsigned size() const { return size_; }
    [[nodiscard]] const Lookup& front() const { return lookups_[first_]; }

    /// The caller fills it in.
    Lookup& push() { return lookups_[(first_ + size_++) % capacity]; }

    void pop() {
        first_ = (first_ + 1) % capacity;
        --size_;
    }

    void clear() { size_ = 0; }

private:
    std::array<Lookup, capacity> lookups_;
    unsigned first_ = 0;
    unsigned size_ = 0;
};

/// One of a slice's two texture and memory lookup units, with its direct-mapped cache.
class Tmu {
public:
    explicit Tmu(const Timing& timing);

    /// Fetches a word for each lane, in lane order. Warns of stale words, and of words outside every region.
    void look_up(const Lanes& addresses, const Site& site, MemorySystem& system, DiagnosticLog& log,
                 TmuQueue::Lookup& lookup);

    void clear_cache() { cache_.clear(); }

    std::uint64_t requests = 0;
    std::uint64_t misses = 0;

private:
    using Line = Cache<LineWords, 1>::Line;

    /// May put `now` back, while the TMU has all the misses in flight that it can.
    const Line& fetch(Address address, Tick& now, MemorySystem& system);
    void refill(Line& line, Address address, Tick& now, MemorySystem& system);
    /// These return the lanes whose words memory no longer holds.
    unsigned read_one_word(Address address, Tick& now, MemorySystem& system, Lanes& data);
    unsigned read_in_order(Address first, Tick& now, MemorySystem& system, Lanes& data);
    unsigned gather(const Lanes& addresses, Tick& now, MemorySystem& system, Lanes& data);

    Tick latency_;
    Tick request_time_;
    Tick line_time_;
    Tick reuse_time_;
    unsigned most_misses_;

    Cache<LineWords, 1> cache_;
    Tick free_at_ = 0;
    Tick last_result_ = 0;
    std::array<Tick, 16> miss_returns_{};
    unsigned next_miss_ = 0;
};

}  // namespace qpulab::emulator
