#pragma once

#include <cstdint>

#include "tests/oracle/oracle.h"

namespace qpulab::testing {

struct RandomKernel {
    KernelText text;
    /// How many work-items must run at once: a group, if the kernel may have barriers or local memory.
    std::uint32_t items_at_once = 1;
};

/// A random kernel, and its launch, whose results OpenCL defines to the bit. A seed gives the same one on every host.
/// Each statement has a line to itself, so a kernel can be reduced by deleting lines.
///
/// An even seed gives a large kernel that mixes all of the language. An odd one gives a small kernel of a few motifs
/// that the optimiser looks for, and would give up on in a large one.
[[nodiscard]] RandomKernel generate_kernel(std::uint32_t seed);

}  // namespace qpulab::testing
