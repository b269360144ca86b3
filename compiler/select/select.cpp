#include "compiler/select/select.h"

// Each block that needs its own lane mask has a variable for it, and so has each phi. An edge assigns them: plainly
// when no lanes can be waiting at its target, and otherwise only in the lanes that take it.

#include <fmt/core.h>
#include <llvm/IR/Instructions.h>

#include "compiler/middle/loop_analyses.h"
#include "compiler/select/local_costs.h"
#include "compiler/select/memory_operations.h"
#include "compiler/select/variables.h"

namespace qpulab::select {
namespace {

using namespace mir;

class BodySelector {
public:
    BodySelector(const BlockOrder& order, const Divergence& divergence, const SourceMap& sources, Builder& builder,
                 const TileLoop& tiles, Values& values, MemoryOperations& memory)
        : order_(order),
          divergence_(divergence),
          sources_(sources),
          builder_(builder),
          values_(values),
          memory_(memory),
          blocks_(order.end() + 1) {
        for (Place place = 0; place <= order.end(); ++place) {
            blocks_[place].entry = builder.new_block();
            if (place == 0 || place == order.end()) continue;
            if (plan(place).mask_owner == place) blocks_[place].arrivals = builder.function().new_value();
            if (plan(place).is_waited_at) blocks_[order.parent(place)].waited_children.push_back(place);
            for (const llvm::PHINode& phi : order.block(place).phis())
                phi_variables_[&phi] = builder.function().new_value();
        }
        blocks_[0].mask = tiles.mask();
    }

    void run() {
        builder_.jump(blocks_[0].entry);
        for (Place place = 0; place < order_.end(); ++place) {
            enter(place);
            for (const llvm::Instruction& instruction :
                 llvm::make_range(order_.block(place).getFirstNonPHIIt(), order_.block(place).end())) {
                builder_.origin() = sources_.origin_of(instruction);
                if (!instruction.isTerminator() && !memory_.select(instruction, mask_of(place)))
                    values_.select(instruction);
            }
            memory_.end_block(order_.block(place));
            leave(place);
        }
        builder_.begin(blocks_.back().entry);
        builder_.origin() = sources_.origin_of_kernel();
    }

private:
    struct BlockState {
        BlockId entry = 0;
        Operand arrivals;  ///< The variable that collects its lanes, if it has a mask of its own.
        LaneMask mask;
        std::vector<Place> waited_children;
    };

    [[nodiscard]] const BlockPlan& plan(Place place) const { return divergence_.plan(place); }
    [[nodiscard]] const LaneMask& mask_of(Place place) const { return blocks_[plan(place).mask_owner].mask; }
    [[nodiscard]] BlockId entry_after(Place from, const std::vector<Place>& targets) const {
        return blocks_[divergence_.next_after(from, targets)].entry;
    }

    void enter(Place place) {
        BlockState& state = blocks_[place];
        builder_.begin(state.entry);
        builder_.origin() = {sources_.origin_of(*order_.block(place).getFirstNonPHI()).line,
                             sources_.first_step(place)};
        if (state.arrivals.exists()) state.mask.lanes = builder_.snapshot(state.arrivals);
        if (plan(place).is_guarded) {
            const BlockId body = builder_.new_block();
            builder_.branch_if_any(Test::is_set(mask_of(place).lanes), body, entry_after(place, {}));
            builder_.begin(body);
        }
        for (const llvm::PHINode& phi : order_.block(place).phis())
            values_.define(phi, builder_.snapshot(phi_variables_[&phi]));
        for (const Place child : state.waited_children) {
            if (blocks_[child].arrivals.exists()) builder_.assign(blocks_[child].arrivals, zero);
            for (const llvm::PHINode& phi : order_.block(child).phis())
                builder_.assign(phi_variables_[&phi], Operand::undefined());
        }
        builder_.function().bindings.push_back({.subject = Binding::Subject::active_lanes,
                                                .begin = sources_.first_step(place),
                                                .end = sources_.first_step(place + 1),
                                                .value = mask_of(place).is_prefix() ? all_ones : mask_of(place).lanes});
    }

    void send_lanes(Place from, Place to, Operand lanes) {
        if (to == order_.end()) return;
        const bool joins_others = plan(from).waiting.contains(to);
        for (const llvm::PHINode& phi : order_.block(to).phis()) {
            const Operand value = values_.or_undefined(phi.getIncomingValueForBlock(&order_.block(from)));
            if (joins_others) {
                builder_.assign_masked(phi_variables_[&phi], value, lanes);
            } else {
                builder_.assign(phi_variables_[&phi], value);
            }
        }
        if (const Operand arrivals = blocks_[to].arrivals; arrivals.exists()) {
            builder_.assign(arrivals, joins_others ? builder_.compute(Opcode::bit_or, arrivals, lanes) : lanes);
        }
    }

    void leave(Place place) {
        const std::vector<Place> successors = order_.successors(place);
        const Operand lanes = mask_of(place).lanes;
        const auto send_all_to = [&](Place successor) {
            send_lanes(place, successor, lanes);
            builder_.jump(entry_after(place, {successor}));
        };
        if (successors.size() == 1) {
            send_all_to(successors[0]);
            return;
        }
        const auto& branch = llvm::cast<llvm::BranchInst>(*order_.block(place).getTerminator());
        const Test test = values_.test_of(branch.getCondition(), branch);
        if (plan(place).defers_successors) {
            const Operand taken = builder_.select(test, lanes, zero);
            const Operand not_taken = builder_.select(test, zero, lanes);
            send_lanes(place, successors[0], taken);
            send_lanes(place, successors[1], not_taken);
            builder_.jump(entry_after(place, successors));
            return;
        }
        const std::array edges{builder_.new_block(), builder_.new_block()};
        builder_.branch_if_any(test, edges[0], edges[1]);
        for (std::size_t edge = 0; edge < edges.size(); ++edge) {
            builder_.begin(edges[edge]);
            send_all_to(successors[edge]);
        }
    }

    const BlockOrder& order_;
    const Divergence& divergence_;
    const SourceMap& sources_;
    Builder& builder_;
    Values& values_;
    MemoryOperations& memory_;
    std::vector<BlockState> blocks_;
    llvm::DenseMap<const llvm::PHINode*, Operand> phi_variables_;
};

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
    BodySelector(order, analyses.divergence, sources, builder, tiles, values, memory).run();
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
