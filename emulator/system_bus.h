#pragma once

#include <array>

#include "emulator/board.h"
#include "emulator/cache.h"
#include "emulator/calendar.h"

namespace qpulab::emulator {

enum class Direction : std::uint8_t { read, write };

/// The time that memory takes beyond the V3D: the bus, the system L2 cache and the SDRAM. It holds no data, since
/// every client of the system L2 sees the same bytes.
class SystemBus {
public:
    struct Times {
        Tick accepted;  ///< The request's own start, put back by any queueing.
        Tick done;
    };

    explicit SystemBus(const Board& board);

    /// The bytes lie in one 64-byte line.
    Times transfer(Direction direction, Address address, unsigned bytes, Tick now);

private:
    struct Dirty {
        bool value = false;
    };

    Times through_l2(Direction direction, Address address, unsigned bytes, Tick now);
    Times sdram(Direction direction, Address address, unsigned bytes, Tick now);

    Tick bus_latency_;
    Tick bus_line_;
    Tick l2_latency_;
    Tick sdram_latency_;
    Tick sdram_burst_;
    Tick bank_conflict_;
    unsigned l2_line_bytes_;
    unsigned row_shift_;
    unsigned bank_mask_;

    std::array<Calendar, 2> channels_;  ///< By direction.
    Cache<Dirty, 4> l2_;
    Calendar sdram_;
    std::array<Address, 16> open_rows_{};
    unsigned last_bank_ = 0;
};

}  // namespace qpulab::emulator
