#include "compiler/select/local_costs.h"

#include <cmath>

#include "compiler/frontend/frontend.h"
#include "compiler/loop_estimate.h"
#include "compiler/select/unit_costs.h"

namespace qpulab::select {

LocalCosts estimate_local_costs(const KernelFacts& facts, LanePatterns& patterns, const VpmMemory& vpm) {
    // Reading a row, changing it, writing it and reading it back.
    constexpr double row_update = 22 * costs::instruction;
    constexpr double scattered_parts = 14;
    LocalCosts total;
    for (const MemoryEvent& event : facts.events()) {
        if (event.footprint.address_space != frontend::local_space) continue;
        const llvm::Loop* loop = facts.order.loop_of(event.place);
        const double runs = std::pow(compiler::passes_of_a_loop, loop == nullptr ? 0 : loop->getLoopDepth());
        const double transfers = event.shape.is_uniform() || event.is_contiguous() ? 1 : scattered_parts;
        if (!event.is_store()) total.in_memory += runs * transfers * costs::dma_load(1, 4);
        if (event.is_load()) continue;
        total.in_memory += runs * transfers * costs::dma_store(1, 4);
        const LocalAccess access{{.size = event.footprint.size}, patterns.of(accessed_pointer(*event.instruction))};
        const bool is_direct = event.is_store() ? vpm.is_direct(access, true) : transfers == 1;
        total.in_vpm += runs * (is_direct ? 1 : scattered_parts) * row_update;
    }
    return total;
}

}  // namespace qpulab::select
