#pragma once

#include <array>

#include "emulator/cache.h"
#include "emulator/diagnostic_log.h"
#include "emulator/memory_system.h"

namespace qpulab::emulator {

/// A line as a uniform stream received it.
struct UniformLine {
    LineWords words{};
    Cycle ready = 0;
    /// A bit for each word.
    unsigned stale = 0;
    unsigned outside = 0;
};

/// The uniforms cache of a slice. It has one miss in flight at a time.
class UniformCache {
public:
    explicit UniformCache(const Timing& timing);

    UniformLine fetch(Address address, Cycle now, MemorySystem& system);
    void clear() { cache_.clear(); }

    std::uint64_t misses = 0;

private:
    Tick hit_latency_;
    Tick refilled_at_ = 0;
    Cache<LineWords, 4> cache_;
};

/// One QPU's stream of uniforms: a FIFO of two words that is kept full, whether or not they are ever read.
class UniformStream {
public:
    /// Address 0 turns the stream off.
    void restart(Address address, Cycle now, UniformCache& cache, MemorySystem& system);

    [[nodiscard]] Address next_address() const { return address_; }
    [[nodiscard]] Cycle ready() const { return next().ready; }
    [[nodiscard]] std::uint32_t peek() const { return next().value; }

    /// Only then does read() touch anything that QPUs share.
    [[nodiscard]] bool read_fetches_line() const { return (address_ + fifo_bytes) % line_bytes == 0; }

    std::uint32_t read(const Site& site, UniformCache& cache, MemorySystem& system, DiagnosticLog& log) {
        const std::uint32_t value = peek();
        if (next().is_stale || next().is_outside) [[unlikely]] {
            report(next(), site, system.memory, log);
            if (!is_on_) return value;
        }
        fetch(address_ + fifo_bytes, site.now, cache, system);
        address_ += 4;
        return value;
    }

    std::uint64_t words_fetched = 0;

private:
    static constexpr unsigned fifo_bytes = 8;

    struct Word {
        Cycle ready = 0;
        std::uint32_t value = 0;
        bool is_stale = false;
        bool is_outside = false;
    };

    [[nodiscard]] const Word& next() const { return fifo_[address_ % fifo_bytes / 4]; }

    void fetch(Address address, Cycle now, UniformCache& cache, MemorySystem& system) {
        if (address % line_bytes == 0) line_ = cache.fetch(address, now, system);
        ++words_fetched;
        const unsigned index = address % line_bytes / 4;
        fifo_[address % fifo_bytes / 4] = {line_.ready, line_.words[index], (line_.stale >> index & 1) != 0,
                                           (line_.outside >> index & 1) != 0};
    }

    void report(const Word& word, const Site& site, const Memory& memory, DiagnosticLog& log) const;

    Address address_ = 0;
    bool is_on_ = false;
    std::array<Word, 2> fifo_;
    UniformLine line_;
};

}  // namespace qpulab::emulator
