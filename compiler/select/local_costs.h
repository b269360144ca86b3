#pragma once

#include "compiler/select/kernel_facts.h"
#include "compiler/select/vpm_memory.h"

namespace qpulab::select {

/// The clocks for which one tile's accesses to local memory are likely to hold up all other QPUs.
struct LocalCosts {
    double in_vpm = 0;     ///< Under the mutex, if a group has several QPUs.
    double in_memory = 0;  ///< On the DMA engines.
};

[[nodiscard]] LocalCosts estimate_local_costs(const KernelFacts& facts, LanePatterns& patterns, const VpmMemory& vpm);

}  // namespace qpulab::select
