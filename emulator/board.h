#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "emulator/timing.h"
#include "emulator/types.h"

namespace qpulab::emulator {

/// What differs between Raspberry Pi models. The V3D itself is the same in all of them.
struct Board {
    std::string name;
    double v3d_mhz = 250;
    double core_mhz = 250;  ///< The system L2 cache and the bus to memory.
    double sdram_mhz = 450;
    /// Bits 31:30 of the addresses that hosts use: 0x40000000 goes through the system L2, 0xc0000000 round it.
    Address alias = 0xc0000000;
    /// Where the ARM sees the peripherals. The V3D's registers are 0xc00000 further on.
    Address peripheral_base = 0x3f000000;
    /// The host's time for a launch through the firmware's mailbox, and through the V3D's registers.
    double mailbox_launch_us = 100;
    double direct_launch_us = 5.3;
    /// The ARM's time to clean or invalidate its own caches through VCSM: for each call, and for each KiB.
    double cache_maintenance_us = 15;
    double cache_maintenance_ns_per_kib = 60;
    Timing timing;

    [[nodiscard]] double seconds(Cycle cycles) const { return static_cast<double>(cycles) / (v3d_mhz * 1e6); }
};

/// pi1, pi2, pi3, pi3plus and zero.
[[nodiscard]] const std::vector<Board>& built_in_boards();

/// A built-in board by name, or a profile by the path of its `.toml` file. Settings may follow after commas, with
/// the keys of a profile: `pi3,v3d_mhz=400,core_mhz=250`. Throws InputError.
[[nodiscard]] Board find_board(std::string_view description);

/// Reads a profile: `base` names a built-in board, and any other key changes a setting. Throws InputError.
[[nodiscard]] Board read_board(const std::filesystem::path& path);

/// Changes one number of the board or of its timing, by its member's name. Throws InputError for an unknown name or
/// a value out of range.
void change_setting(Board& board, std::string_view key, double value);

/// Every key that change_setting() takes, with its value: all that is needed to make the same board again.
[[nodiscard]] std::vector<std::pair<std::string, double>> settings(const Board& board);

}  // namespace qpulab::emulator
