#pragma once

#include <cstdint>
#include <string>

#include "emulator/machine.h"
#include "emulator/v3d_registers.h"
#include "runtime/report/report.h"

namespace qpulab::runtime {

/// One thing that a host does to the GPU. Captures store these, so the numbers never change.
struct Action {
    enum class Kind : std::uint8_t {
        allocate = 1,        ///< `value` bytes at `address`, with the name `bytes`.
        release = 2,         ///< The block at `address`, which becomes zeros.
        write_memory = 3,    ///< `bytes` to `address`.
        write_register = 4,  ///< `value` to the V3D register at the offset `address`.
        clear_caches = 5,
        begin_launch = 6,
        queue = 7,       ///< The code at `address`, with the uniforms at `value`.
        run = 8,         ///< For `value` clocks, or until no program can go on.
        end_launch = 9,  ///< It took `value` clocks by the Route `address`. Programs that have not ended are dropped.
        idle = 10,       ///< `value` clocks pass.
        power_on = 11,   ///< The V3D is reset.
    };

    Kind kind = Kind::run;
    std::uint32_t address = 0;
    std::uint64_t value = 0;
    std::string bytes;

    bool operator==(const Action&) const = default;
};

/// How a launch reached the V3D, which decides what it costs the host.
enum class Route : std::uint8_t { mailbox, registers };

[[nodiscard]] double launch_seconds(const emulator::Board& board, Route route);

/// A machine as a host sees it. A live run and its replay both go through apply(), and so take the same cycles.
struct Gpu {
    emulator::Machine machine;
    emulator::V3dRegisters registers;

    void apply(const Action& action);
    /// The time that a `run` or an `idle` would go up to.
    [[nodiscard]] emulator::Cycle end_of(const Action& action) const;

    /// Of the launch that is about to end.
    [[nodiscard]] Report report_launch(Route route) const;
};

}  // namespace qpulab::runtime
