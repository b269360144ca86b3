#pragma once

#include <algorithm>
#include <array>
#include <cstdint>

#include "emulator/types.h"

namespace qpulab::emulator {

/// Units keep time in fractions of a V3D clock, since the core and the SDRAM have clocks of their own.
using Tick = std::uint64_t;
inline constexpr Tick ticks_per_clock = 64;

[[nodiscard]] constexpr Tick to_ticks(Cycle clocks) { return clocks * ticks_per_clock; }
[[nodiscard]] constexpr Cycle to_clocks(Tick ticks) { return (ticks + ticks_per_clock - 1) / ticks_per_clock; }
[[nodiscard]] constexpr Tick duration(double clocks) { return static_cast<Tick>(clocks * ticks_per_clock); }
[[nodiscard]] constexpr Cycle whole_clocks(double clocks) { return to_clocks(duration(clocks)); }

/// The bookings of a resource that serves one user at a time.
///
/// A request's whole way through the memory system is worked out when it is made, so bookings arrive out of order.
/// A single busy-until time would make an early one wait behind a late one; this lets it use the gap.
class Calendar {
public:
    /// Books `length`, in pieces if need be, no sooner than `earliest`. Returns when it ends.
    Tick book(Tick earliest, Tick length) {
        Bucket& first = buckets_[earliest / bucket_ticks % buckets_.size()];
        const auto number = static_cast<std::uint32_t>(earliest / bucket_ticks);
        const Tick used = length + (first.number == number ? first.used : 0);
        if (used >= bucket_ticks || length == 0 || is_known_full(earliest)) return book_pieces(earliest, length);
        first = {number, static_cast<std::uint32_t>(used)};
        return std::max(earliest + length, earliest - earliest % bucket_ticks + used);
    }

private:
    static constexpr Tick bucket_ticks = to_ticks(8);

    struct Bucket {
        std::uint32_t number = 0;
        std::uint32_t used = 0;
    };

    [[nodiscard]] bool is_known_full(Tick time) const { return time - full_from_ < full_until_ - full_from_; }

    [[gnu::noinline]] Tick book_pieces(Tick earliest, Tick length) {
        Tick end = earliest + length;
        if (is_known_full(earliest)) earliest = full_until_;
        for (Tick number = earliest / bucket_ticks; length != 0; ++number) {
            Bucket& bucket = buckets_[number % buckets_.size()];
            const Tick used = bucket.number == static_cast<std::uint32_t>(number) ? bucket.used : 0;
            const Tick taken = std::min(length, bucket_ticks - used);
            bucket = {static_cast<std::uint32_t>(number), static_cast<std::uint32_t>(used + taken)};
            length -= taken;
            end = std::max(end, number * bucket_ticks + bucket.used);
            if (bucket.used == bucket_ticks) note_full(number * bucket_ticks);
        }
        return end;
    }

    /// The latest unbroken run of full buckets is skipped in one step.
    void note_full(Tick start) {
        if (start < full_until_) return;
        if (start > full_until_) full_from_ = start;
        full_until_ = start + bucket_ticks;
    }

    std::array<Bucket, 2048> buckets_{};
    Tick full_from_ = 0;
    Tick full_until_ = 0;
};

}  // namespace qpulab::emulator
