#pragma once

#include <cstdint>

#include "tests/differential/generator.h"

namespace qpulab::testing {

/// Nested control flow of every kind around random expressions and effects, on a small range.
[[nodiscard]] RandomKernel general_kernel(std::uint32_t seed);

}  // namespace qpulab::testing
