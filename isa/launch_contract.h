#pragma once

// What compiled code expects of the host that launches it.
//
// The range is cut into *tiles*, and the QPUs into equal *teams*. With T teams, team t runs tiles t, t + T,
// t + 2T and so on, numbered with x changing fastest. Only teams that have a tile are started. Program p is
// member p % team_size of team p / team_size, and owns semaphore p.
//
// A group of more than 192 has more members than there are QPUs. In a variant that *takes turns*, a program also plays
// member p % team_size + team_size, if the group has one. Its stream then holds the uniforms once for each member.
//
// The VPM holds each program's own rows, in order; then each team's local memory, if that is kept there; and in its
// last rows a block that belongs to whoever holds the mutex. Fewer teams are started if that is the only way to fit.

#include <array>
#include <cstdint>
#include <optional>

namespace qpulab::isa {

using Extent = std::array<std::uint32_t, 3>;

/// Saturates.
[[nodiscard]] constexpr std::uint64_t volume(const Extent& extent) {
    std::uint64_t product = 0;
    return __builtin_mul_overflow(std::uint64_t{extent[0]} * extent[1], extent[2], &product) ? UINT64_MAX : product;
}

inline constexpr std::uint32_t qpu_count = 12;
inline constexpr std::uint32_t max_group_size = 256;

/// The most VPM rows that each program can have if all 12 QPUs are to run.
inline constexpr std::uint32_t vpm_rows_per_program = 5;

enum class Tiling : std::uint8_t {
    /// Assembly: the launch file gives the uniforms.
    none,
    /// A tile is 16 work-items along x, whatever the group's shape, and a team is one QPU. Lane i of tile
    /// (x, y, z) holds work-item (16x + i, y, z), or nothing past the end of the row.
    rows,
    /// A tile is a work-group, and a team has one member for every 16 of its work-items. Lane i of member m holds
    /// the work-item whose linear local id is 16m + i, or nothing past the end of the group.
    groups,
    /// As `rows`, but along y: lane i of tile (x, y, z) holds work-item (x, 16y + i, z).
    columns,
    /// A tile is one work-item, and a team is one QPU. The lanes hold the components of its vectors.
    items,
    /// As `rows`, but each lane runs two work-items: (16x + i, 2y, z) and the one below. The height must be even.
    row_pairs,
};

/// Whether the lanes of a tile hold neighbouring work-items along this dimension, whatever the group's shape.
[[nodiscard]] constexpr bool fills_lanes(Tiling tiling, std::uint32_t dimension) {
    return dimension == 0 ? tiling == Tiling::rows || tiling == Tiling::row_pairs
                          : dimension == 1 && tiling == Tiling::columns;
}

/// What code assumes of the range, in each dimension. The default assumes nothing.
struct RangeGuard {
    Extent least{1, 1, 1};       ///< Of the global size.
    std::optional<Extent> most;  ///< Of the global size. If it is given, there is no global offset.
    Extent multiple{1, 1, 1};    ///< Divides the global size.

    [[nodiscard]] constexpr bool admits(const Extent& size, const Extent& offset) const {
        for (std::size_t d = 0; d < size.size(); ++d) {
            if (size[d] < least[d] || size[d] % multiple[d] != 0) return false;
            if (most && (size[d] > (*most)[d] || offset[d] != 0)) return false;
        }
        return true;
    }

    bool operator==(const RangeGuard&) const = default;
};

/// Where a kind depends on a parameter or a dimension, Uniform::index says which.
enum class UniformKind : std::uint8_t {
    /// A buffer's address; the address of this team's memory for a `__local` pointer; else the four bytes of
    /// the value from Uniform::offset, padded with zeros.
    argument,
    argument_address,  ///< Of a copy in memory of a by-value argument.
    work_dimensions,
    global_size,
    local_size,
    group_count,
    global_offset,
    tile_count,    ///< Tiles along a dimension.
    first_tile,    ///< The coordinate of this team's first tile.
    tile_step,     ///< The number of teams as a mixed-radix number over the tile counts: one digit of it.
    tiles_to_run,  ///< By this team; at least 1.
    program_index,
    team_size,  ///< In QPUs.
    team_member,
    constants_address,  ///< Of Variant::constants, followed by at least 4 readable bytes. Idle lanes load from it.
    local_address,      ///< Of this team's Variant::local_bytes.
    private_address,    ///< Of this member's Variant::private_bytes.
    vpm_row,            ///< The first of this program's Variant::vpm_rows.
    printf_address,     ///< Of the launch's buffer for `printf`, which printf_buffer.h describes.
};

/// One word of a program's uniform stream. Memory that the host sets aside is aligned to 128 bytes.
struct Uniform {
    UniformKind kind = UniformKind::argument;
    std::uint32_t index = 0;
    std::uint32_t offset = 0;

    auto operator<=>(const Uniform&) const = default;
};

}  // namespace qpulab::isa
