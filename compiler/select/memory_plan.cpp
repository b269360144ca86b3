#include "compiler/select/memory_plan.h"

#include <algorithm>

namespace qpulab::select {
namespace {

/// The rows that each of 12 QPUs can have beside the shared block, less the one for spills.
constexpr std::uint32_t rows_beside_block = (isa::vpm_rows - shared_block_rows) / isa::qpu_count - 1;
constexpr std::uint32_t rows_without_block = isa::vpm_rows_per_program - 1;

AccessGroups group_within_vpm(const KernelFacts& facts, const MemoryPlan& plan, const isa::Variant& variant,
                              const Choices& choices, ChoiceRemarks& remarks) {
    GroupingLimits limits{.own_rows = 2, .skips_local_memory = true};
    if (!variant.guard.local_in_vpm) {
        limits = {.own_rows = rows_without_block,
                  .has_shared_block = true,
                  .may_leave_tmu = choices.loads == compiler::LoadPath::automatic};
    }
    // A work-group may need all 12 QPUs, even if they spill.
    if (variant.tiling == isa::Tiling::groups && limits.has_shared_block) {
        mir::Remarks unwanted;
        const auto uses_block = [](const auto& entry) { return entry.second->uses_shared_block; };
        if (llvm::any_of(group_accesses(facts, plan.tmu_loads, limits, unwanted, unwanted), uses_block))
            limits.own_rows = rows_beside_block;
    }
    limits.may_transpose = choices.transpose_lanes;
    return group_accesses(facts, plan.tmu_loads, limits, remarks.combine_dma, remarks.transpose_lanes);
}

}  // namespace

MemoryPlan plan_memory(const KernelFacts& facts, const isa::Variant& variant, const Choices& choices,
                       ChoiceRemarks& remarks) {
    MemoryPlan plan;
    plan.cacheable_loads = find_cacheable_loads(facts.order, facts.evolution);
    plan.runs_one_item = variant.tiling == isa::Tiling::items;
    plan.combines_atomics = choices.combine_atomics;
    if (choices.fold_offsets) plan.field_loads = find_field_loads(facts.order, facts.sources, remarks.fold_offsets);
    if (choices.loads != compiler::LoadPath::dma) plan.tmu_loads = plan.cacheable_loads;
    // The stream would not stay where a member left it at a barrier.
    if (choices.stream_uniforms && choices.loads == compiler::LoadPath::automatic && !variant.takes_turns)
        plan.stream = plan_uniform_loads(facts, plan.cacheable_loads, remarks.stream_uniforms);
    if (choices.combine_dma) plan.groups = group_within_vpm(facts, plan, variant, choices, remarks);

    // Only where a team is one QPU can fewer of them be given more rows each.
    const bool can_trade_qpus = variant.tiling != isa::Tiling::groups;
    if (choices.defer_atomics)
        plan.deferred_atomics = choose_deferred_atomics(facts, can_trade_qpus, remarks.defer_atomics);
    if (choices.batch_stores && can_trade_qpus) {
        plan.queued_stores =
            choose_queued_stores(facts, plan.cacheable_loads, plan.groups, rows_without_block, remarks.batch_stores);
    }
    return plan;
}

void share_out_vpm(mir::Function& function) {
    isa::Variant& variant = function.variant;
    const std::uint32_t free_share =
        variant.guard.local_in_vpm ? 0 : (isa::vpm_rows - variant.shared_vpm_rows) / isa::qpu_count;
    variant.vpm_rows = std::max(function.vpm_rows + 1, free_share);
}

}  // namespace qpulab::select
