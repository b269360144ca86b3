#pragma once

// IEEE binary16, for which C++20 has no type.

#include <cstdint>

namespace qpulab {

[[nodiscard]] long double from_half(std::uint64_t bits);

/// Rounds to nearest. What is too large becomes infinite.
[[nodiscard]] std::uint64_t to_half(long double value);

}  // namespace qpulab
