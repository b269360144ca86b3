#pragma once

#include "emulator/board.h"

namespace qpulab::profile {

/// In bytes for each V3D clock.
struct Bandwidth {
    double read = 0;
    double write = 0;
    double both = 0;  ///< The SDRAM's peak.
};

/// The most that the QPUs of this board can stream. Reading and writing are measured, by running programs that do
/// nothing else, so that they follow the timing model wherever it goes.
[[nodiscard]] Bandwidth measure_bandwidth(const emulator::Board& board);

}  // namespace qpulab::profile
