#pragma once

// OpenCL C's scalar and vector types.

#include <array>
#include <bit>
#include <cstdint>
#include <string>
#include <string_view>

#include "isa/data_type.h"

namespace qpulab::isa {

/// In the order of ScalarType.
inline constexpr std::array<std::string_view, 10> opencl_scalar_names{"char", "uchar", "short", "ushort", "int",
                                                                      "uint", "long",  "ulong", "half",   "float"};

[[nodiscard]] constexpr std::uint32_t scalar_bytes(ScalarType scalar) {
    constexpr std::array<std::uint32_t, opencl_scalar_names.size()> sizes{1, 1, 2, 2, 4, 4, 8, 8, 2, 4};
    return sizes.at(static_cast<std::size_t>(scalar));
}

/// `uint` for a count of 1, and `uint3` for 3.
[[nodiscard]] inline DataType scalar_or_vector(ScalarType scalar, std::uint32_t count) {
    const std::string name(opencl_scalar_names.at(static_cast<std::size_t>(scalar)));
    return {.kind = count == 1 ? DataType::Kind::scalar : DataType::Kind::vector,
            .name = count == 1 ? name : name + std::to_string(count),
            .size = scalar_bytes(scalar) * std::bit_ceil(count),
            .scalar = scalar,
            .count = count};
}

}  // namespace qpulab::isa
