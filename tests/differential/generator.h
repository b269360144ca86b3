#pragma once

#include <cstdint>

#include "tests/oracle/oracle.h"

namespace qpulab::testing {

/// A random kernel, and its launch, whose results OpenCL defines to the bit. A seed gives the same one on every host.
/// Each statement has a line to itself, so a kernel can be reduced by deleting lines.
[[nodiscard]] KernelText generate_kernel(std::uint32_t seed);

}  // namespace qpulab::testing
