#include "compiler/select/select.h"

#include <fmt/core.h>

#include "compiler/middle/loop_analyses.h"
#include "compiler/select/body.h"
#include "compiler/select/local_costs.h"
#include "compiler/select/memory_operations.h"
#include "compiler/select/variables.h"

namespace qpulab::select {
namespace {

using namespace mir;

bool has_local_arguments(const Function& function) {
    return llvm::any_of(function.kernel.parameters, [](const isa::Parameter& parameter) {
        return parameter.kind == isa::Parameter::Kind::local_pointer;
    });
}

bool uses_local_memory(const Function& function) {
    return function.variant.local_bytes != 0 || has_local_arguments(function);
}

/// A quarter of the VPM leaves room for three groups on one QPU each, and for one on all 12.
bool always_fits_vpm(const Function& function) {
    return !has_local_arguments(function) && function.variant.local_bytes <= isa::vpm_rows * isa::vpm_row_bytes / 4;
}

/// What all variants that are made from one legal kernel start from.
struct Analyses {
    explicit Analyses(llvm::Function& kernel)
        : loops(kernel), order(kernel, loops.dominators, loops.loops), divergence(order) {}

    middle::LoopAnalyses loops;
    BlockOrder order;
    Divergence divergence;
};

bool has_team(const middle::LegalKernel& legal) {
    return !legal.guard.local_size || isa::volume(*legal.guard.local_size) > isa::lane_count;
}

/// Why local memory is better left out of the VPM, if it is.
std::optional<std::string> obstacle_to_vpm(const middle::LegalKernel& legal, Analyses& analyses,
                                           const MemoryLayout& layout, Function scratch) {
    if (scratch.variant.local_bytes >= isa::vpm_rows * isa::vpm_row_bytes)
        return "the __local variables are larger than the VPM";
    if (!has_team(legal)) return std::nullopt;
    const SourceMap sources(analyses.order, scratch.variant.debug.files);
    LanePatterns patterns(analyses.divergence, layout, legal.guard.local_size);
    Builder builder(scratch);
    const auto [in_vpm, in_memory] =
        estimate_local_costs({analyses.order, analyses.divergence, analyses.loops.evolution, sources}, patterns,
                             {builder, patterns.live_lanes(), true});
    if (in_vpm <= in_memory) return std::nullopt;
    return fmt::format(
        "left in memory: scattered writes would hold the mutex for about {:.0f} clocks, where DMA takes {:.0f}", in_vpm,
        in_memory);
}

Function select_variant(const middle::LegalKernel& legal, Analyses& analyses, const MemoryLayout& layout,
                        Function function, const Choices& choices, ChoiceRemarks& remarks) {
    const BlockOrder& order = analyses.order;
    SourceMap sources(order, function.variant.debug.files);
    const KernelFacts facts(order, analyses.divergence, analyses.loops.evolution, sources);
    const MemoryPlan plan = plan_memory(facts, function.variant, choices, remarks);

    Builder builder(function);
    builder.origin() = sources.origin_of_kernel();
    HeldWrites held(builder, plan);
    TileLoop tiles(builder, legal, choices.mirror_idle_lanes);
    Values values(builder, tiles, layout);
    std::optional<LocalInVpm> local;
    if (function.variant.guard.local_in_vpm) {
        const LanePatterns patterns(analyses.divergence, layout, legal.guard.local_size);
        local.emplace(patterns, VpmMemory(builder, patterns.live_lanes(), has_team(legal)));
    }
    MemoryOperations memory(builder, values, tiles, analyses.divergence, plan, held, local ? &*local : nullptr,
                            remarks);
    select_body(order, analyses.divergence, sources, builder, tiles, values, memory);
    tiles.close(legal.tiling == isa::Tiling::groups && uses_local_memory(function), sources.first_step(order.end()));
    held.write_out(tiles.mask());
    tiles.end();
    builder.finish();
    share_out_vpm(function);

    describe_variables(order, sources, values, layout, function);
    return function;
}

/// The values of Variant::takes_turns to make code for. Groups seldom need turns, so where their size is not known,
/// only the most general variant has a second form for them.
std::vector<bool> turns_wanted(const middle::LegalKernel& legal, const Choices& choices) {
    if (legal.tiling != isa::Tiling::groups) return {false};
    if (const auto& size = legal.guard.local_size) return {isa::volume(*size) > isa::qpu_count * isa::lane_count};
    if (choices.has_general_variant && legal.guard != isa::Guard{}) return {false};
    return {false, true};
}

}  // namespace

std::vector<Function> select_instructions(const middle::LegalKernel& legal, const isa::Kernel& kernel,
                                          const isa::Guard& guard, const Choices& choices, ChoiceRemarks& remarks) {
    Analyses analyses(*legal.function);
    Function blank{.kernel = kernel, .variant = {.guard = guard, .tiling = legal.tiling}};
    const MemoryLayout layout(*legal.function, blank);

    // Buffers seldom overlap, so the code for those that do is not worth a second variant.
    bool tries_vpm = choices.local_in_vpm && guard.distinct_buffers && legal.tiling == isa::Tiling::groups &&
                     uses_local_memory(blank);
    if (const auto obstacle = tries_vpm ? obstacle_to_vpm(legal, analyses, layout, blank) : std::nullopt) {
        remarks.local_in_vpm.add({}, *obstacle);
        tries_vpm = false;
    }

    std::vector<Function> variants;
    const auto add_variant = [&](bool takes_turns, bool local_in_vpm) {
        Function function = blank;
        function.variant.takes_turns = takes_turns;
        function.variant.guard.local_in_vpm = local_in_vpm;
        ChoiceRemarks unwanted;
        variants.push_back(select_variant(legal, analyses, layout, std::move(function), choices,
                                          variants.empty() ? remarks : unwanted));
    };
    for (const bool takes_turns : turns_wanted(legal, choices)) {
        if (tries_vpm) add_variant(takes_turns, true);
        if (!tries_vpm || !choices.has_general_variant || !always_fits_vpm(blank)) add_variant(takes_turns, false);
    }
    return variants;
}

}  // namespace qpulab::select
