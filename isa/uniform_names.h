#pragma once

#include <array>
#include <string_view>

#include "isa/launch_contract.h"

namespace qpulab::isa {

/// Program files hold these names, so they never change.
inline constexpr std::array<std::string_view, 17> uniform_kind_names{
    "argument",      "argument_address", "work_dimensions",   "global_size",   "local_size",     "group_count",
    "global_offset", "tile_count",       "first_tile",        "tile_step",     "tiles_to_run",   "program_index",
    "team_size",     "team_member",      "constants_address", "local_address", "private_address"};

[[nodiscard]] constexpr std::string_view name(UniformKind kind) {
    return uniform_kind_names.at(static_cast<std::size_t>(kind));
}

/// What Uniform::index means for a kind.
[[nodiscard]] constexpr bool names_parameter(UniformKind kind) { return kind <= UniformKind::argument_address; }
[[nodiscard]] constexpr bool names_dimension(UniformKind kind) {
    return kind >= UniformKind::global_size && kind <= UniformKind::tile_step;
}

}  // namespace qpulab::isa
