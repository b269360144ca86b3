#include "emulator/uniforms.h"

#include <fmt/core.h>

#include <algorithm>

namespace qpulab::emulator {
namespace {

/// A word that overlaps a region at all is inside it.
unsigned words_outside(Address line, const Memory& memory) {
    const Address start = physical(line);
    const std::span regions = memory.regions();
    auto region =
        std::ranges::partition_point(regions, [&](const Region& one) { return one.start + one.size <= start; });
    unsigned outside = (1U << line_bytes / 4) - 1;
    for (; region != regions.end() && region->start < start + line_bytes; ++region) {
        if (region->size == 0) continue;
        const unsigned first = (std::max(region->start, start) - start) / 4;
        const unsigned end = (std::min(region->start + region->size - start, line_bytes) + 3) / 4;
        outside &= ~((1U << end) - (1U << first));
    }
    return outside;
}

}  // namespace

UniformCache::UniformCache(const Timing& timing)
    : hit_latency_(duration(timing.uniform_hit_clocks)), cache_(timing.uniform_cache_bytes) {}

[[gnu::noinline]] UniformLine UniformCache::fetch(Address address, Cycle now, MemorySystem& system) {
    auto* line = cache_.find(address);
    if (line != nullptr) {
        cache_.touch(*line);
    } else {
        ++misses;
        line = &cache_.claim(address);
        const MemorySystem::Refill refill = system.refill(address, std::max(to_ticks(now), refilled_at_));
        line->contents = refill.words;
        line->ready = refilled_at_ = refill.ready;
    }
    return {.words = line->contents,
            .ready = to_clocks(std::max(to_ticks(now), line->ready) + hit_latency_),
            .stale = system.stale_words(address, line->contents),
            .outside = words_outside(address & ~(line_bytes - 1), system.memory)};
}

void UniformStream::restart(Address address, Cycle now, UniformCache& cache, MemorySystem& system) {
    address_ = address & ~3U;
    is_on_ = address != 0;
    if (!is_on_) {
        fifo_[0] = {.value = 0xdeadbeef, .is_outside = true};
        return;
    }
    if (address_ % line_bytes != 0) line_ = cache.fetch(address_, now, system);
    fetch(address_, now, cache, system);
    fetch(address_ + 4, now, cache, system);
}

[[gnu::cold]] void UniformStream::report(const Word& word, const Site& site, const Memory& memory,
                                         DiagnosticLog& log) const {
    if (!is_on_) {
        log.report(site, {Severity::error, DiagnosticKind::out_of_bounds},
                   [] { return "a uniform is read, but the uniforms' address is 0, which turns them off"; });
    } else if (word.is_outside) {
        log.report(site, {Severity::warning, DiagnosticKind::out_of_bounds}, [&] {
            return fmt::format("a uniform is read from {}, outside every buffer", memory.describe(address_));
        });
    } else {
        log.report(site, {Severity::warning, DiagnosticKind::stale_read}, [&] {
            return fmt::format("the caches give {:#x} for the uniform at {}, which memory no longer holds", word.value,
                               memory.describe(address_));
        });
    }
}

}  // namespace qpulab::emulator
