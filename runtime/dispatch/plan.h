#pragma once

// How a range of work-items is shared out among the QPUs: the host's side of isa/launch_contract.h.

#include <cstdint>
#include <optional>
#include <string>

#include "isa/instruction.h"
#include "isa/program.h"
#include "isa/setup_words.h"

namespace qpulab::runtime {

using isa::lane_count;
using isa::volume;

inline constexpr std::uint32_t max_qpus = isa::qpu_count;
inline constexpr std::uint64_t max_work_items = 0x7fff'ffff;

struct Range {
    std::uint32_t dimensions = 1;
    isa::Extent global{1, 1, 1};
    std::optional<isa::Extent> local;  ///< Chosen, when none is given.
    isa::Extent offset{};
};

/// What the choice of a variant needs to know of the arguments.
struct ArgumentFacts {
    bool distinct_buffers = true;
    std::uint64_t local_rows = 0;  ///< That the `__local` arguments would take in the VPM.
};

/// The VPM rows that hold so many bytes.
[[nodiscard]] constexpr std::uint64_t rows_for(std::uint64_t bytes) {
    return (bytes + isa::vpm_row_bytes - 1) / isa::vpm_row_bytes;
}

struct Plan {
    std::size_t variant = 0;  ///< Which of the kernel's.
    isa::Tiling tiling = isa::Tiling::rows;
    Range range;  ///< With its local size.
    isa::Extent tile_count{};
    std::uint32_t teams = 0;
    std::uint32_t team_size = 1;   ///< In QPUs.
    std::uint32_t members = 1;     ///< Of a team: more than its QPUs if they take turns.
    std::uint32_t vpm_rows = 0;    ///< For each program.
    std::uint32_t local_rows = 0;  ///< Of the VPM, for each team.

    [[nodiscard]] std::uint32_t programs() const { return teams * team_size; }
    /// The member that a program plays in its turn 0 or 1. It has no second turn if that is not less than `members`.
    [[nodiscard]] std::uint32_t member(std::uint32_t program, std::uint32_t turn) const {
        return program % team_size + turn * team_size;
    }
    [[nodiscard]] std::uint32_t tiles_to_run(std::uint32_t team) const;
    /// The coordinates of the tile with this number. The last is not wrapped.
    [[nodiscard]] isa::Extent tile_at(std::uint32_t number) const;
    /// The global id of the work-item that a lane holds, given the value kept in DebugInfo::tiles_left; of a pair, the
    /// upper.
    [[nodiscard]] std::optional<isa::Extent> work_item(std::uint32_t program, std::uint32_t tiles_left,
                                                       std::uint32_t lane, std::uint32_t turn = 0) const;
};

/// A guard that this range meets. It is coarse, so that one variant serves many ranges.
[[nodiscard]] isa::RangeGuard guard_for(const Range& range);

/// Why no kernel could run over this range, if none could.
[[nodiscard]] std::optional<std::string> range_fault(const Range& range);

/// Why this kernel cannot run over this range on this many QPUs, if it cannot.
[[nodiscard]] std::optional<std::string> launch_fault(const isa::Kernel& kernel, const Range& range,
                                                      const ArgumentFacts& arguments, std::uint32_t qpus);

/// Takes the first variant whose guard holds. Throws InputError when there is a launch_fault().
[[nodiscard]] Plan plan_launch(const isa::Kernel& kernel, const Range& range, const ArgumentFacts& arguments,
                               std::uint32_t qpus);

/// `48 x 40`.
[[nodiscard]] std::string format_extent(const isa::Extent& extent, std::uint32_t dimensions);

}  // namespace qpulab::runtime
