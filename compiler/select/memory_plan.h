#pragma once

#include "compiler/select/choices.h"
#include "compiler/select/deferred_atomics.h"
#include "compiler/select/store_queue.h"
#include "compiler/select/struct_fields.h"
#include "compiler/select/uniform_loads.h"

namespace qpulab::select {

/// The accesses that can take a quicker way than a DMA of their own.
struct MemoryPlan {
    FieldLoads field_loads;
    LoadSet cacheable_loads;
    LoadSet tmu_loads;
    StreamPlan stream;
    AccessGroups groups;
    std::vector<QueuedStore> queued_stores;
    std::vector<DeferredAtomics> deferred_atomics;
    bool combines_atomics = false;
    bool runs_one_item = false;  ///< The lanes are not work-items, so only the first makes an atomic update.
};

[[nodiscard]] MemoryPlan plan_memory(const KernelFacts& facts, const isa::Variant& variant, const Choices& choices,
                                     ChoiceRemarks& remarks);

/// Sets aside a row for spills to pass through, and whatever else the variant can have at no cost in QPUs.
void share_out_vpm(mir::Function& function);

}  // namespace qpulab::select
