#pragma once

// What the enumerations of a Program are called in files, each list in the order of its enumeration.
// Stored files hold these words, so they never change.

#include <array>
#include <string_view>

#include "isa/launch_contract.h"

namespace qpulab::isa {

inline constexpr std::array<std::string_view, 10> scalar_type_names{"i8",  "u8",  "i16", "u16", "i32",
                                                                    "u32", "i64", "u64", "f16", "f32"};

inline constexpr std::array<std::string_view, 4> parameter_kind_names{"value", "global_pointer", "constant_pointer",
                                                                      "local_pointer"};

inline constexpr std::array<std::string_view, 6> tiling_names{"none",    "rows",  "groups",
                                                              "columns", "items", "row_pairs"};

inline constexpr std::array<std::string_view, 19> uniform_kind_names{
    "argument",      "argument_address", "work_dimensions", "global_size",   "local_size",
    "group_count",   "global_offset",    "tile_count",      "first_tile",    "tile_step",
    "tiles_to_run",  "program_index",    "team_size",       "team_member",   "constants_address",
    "local_address", "private_address",  "vpm_row",         "printf_address"};

[[nodiscard]] constexpr std::string_view name(UniformKind kind) {
    return uniform_kind_names.at(static_cast<std::size_t>(kind));
}

/// What Uniform::index means for a kind.
[[nodiscard]] constexpr bool names_parameter(UniformKind kind) { return kind <= UniformKind::argument_address; }
[[nodiscard]] constexpr bool names_dimension(UniformKind kind) {
    return kind >= UniformKind::global_size && kind <= UniformKind::tile_step;
}

}  // namespace qpulab::isa
