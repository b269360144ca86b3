#include "emulator/system_bus.h"

#include <utility>

namespace qpulab::emulator {
namespace {

/// The LPDDR2 is 32 bits wide, and moves a burst of four words in two of its clocks.
constexpr unsigned burst_bytes = 16;
constexpr double burst_sdram_clocks = 2;

constexpr unsigned bursts(Address address, unsigned bytes) {
    return (address % burst_bytes + bytes + burst_bytes - 1) / burst_bytes;
}

// Bits 31:30 of a bus address.
constexpr bool bypasses_l2(Address address) { return address >> 30 == 3; }
constexpr bool allocates_in_l2(Address address) { return address >> 30 < 2; }

Tick nanoseconds(const Board& board, double ns) { return duration(ns * board.v3d_mhz / 1000); }
Tick core_clocks(const Board& board, double clocks) { return duration(clocks * board.v3d_mhz / board.core_mhz); }

}  // namespace

SystemBus::SystemBus(const Board& board)
    : bus_latency_(core_clocks(board, board.timing.bus_latency_core_clocks)),
      bus_line_(core_clocks(board, board.timing.bus_line_core_clocks)),
      l2_latency_(core_clocks(board, board.timing.system_l2_core_clocks)),
      sdram_latency_(nanoseconds(board, board.timing.sdram_latency_ns)),
      sdram_burst_(duration(burst_sdram_clocks * board.v3d_mhz / board.sdram_mhz)),
      bank_conflict_(nanoseconds(board, board.timing.sdram_bank_conflict_ns)),
      l2_line_bytes_(static_cast<unsigned>(board.timing.system_l2_line_bytes)),
      row_shift_(std::countr_zero(static_cast<unsigned>(board.timing.sdram_row_bytes))),
      bank_mask_(static_cast<unsigned>(board.timing.sdram_banks) - 1),
      l2_(board.timing.system_l2_bytes, board.timing.system_l2_line_bytes) {}

[[gnu::flatten]] SystemBus::Times SystemBus::transfer(Direction direction, Address address, unsigned bytes, Tick now) {
    const Tick length = bus_line_ * bursts(address, bytes) / (line_bytes / burst_bytes);
    const Tick start = channels_[static_cast<std::size_t>(direction)].book(now, length) - length;
    Times times =
        bypasses_l2(address) ? sdram(direction, address, bytes, start) : through_l2(direction, address, bytes, start);
    times.done += length + bus_latency_ + (bypasses_l2(address) ? 0 : l2_latency_);
    return times;
}

[[gnu::noinline]] SystemBus::Times SystemBus::through_l2(Direction direction, Address address, unsigned bytes,
                                                         Tick now) {
    Times times{now, now};
    const auto include = [&](const Times& part) {
        times = {std::max(times.accepted, part.accepted), std::max(times.done, part.done)};
    };
    const Address first = address & ~(l2_line_bytes_ - 1);
    for (Address start = first; start - first < address - first + bytes; start += l2_line_bytes_) {
        auto* line = l2_.find(start);
        if (line == nullptr && !allocates_in_l2(address)) {
            include(sdram(direction, start, l2_line_bytes_, now));
            continue;
        }
        if (line == nullptr) {
            line = &l2_.victim(start);
            const bool writes_back = line->is_valid() && line->contents.value;
            const Address evicted = l2_.address_of(*line);
            l2_.claim(*line, start).contents.value = false;
            line->ready = now;
            if (direction == Direction::read) {
                const Times fill = sdram(Direction::read, start, l2_line_bytes_, now);
                line->ready = fill.done;
                include(fill);
            }
            if (writes_back) include({sdram(Direction::write, evicted, l2_line_bytes_, now).accepted, now});
        }
        l2_.touch(*line);
        if (direction == Direction::write) line->contents.value = true;
        if (direction == Direction::read) include({now, line->ready});
    }
    times.done = std::max(times.done, times.accepted);
    return times;
}

SystemBus::Times SystemBus::sdram(Direction direction, Address address, unsigned bytes, Tick now) {
    Tick length = sdram_burst_ * bursts(address, bytes);
    const Address row = physical(address) >> row_shift_;
    const unsigned bank = row & bank_mask_;
    // A change of row hides behind an access to another bank, but not behind one to the same.
    const bool follows_in_bank = std::exchange(last_bank_, bank) == bank;
    if (std::exchange(open_rows_[bank], row) != row && follows_in_bank) length += bank_conflict_;
    const Tick end = sdram_.book(now, length);
    return {end - length, direction == Direction::read ? end + sdram_latency_ : end};
}

}  // namespace qpulab::emulator
