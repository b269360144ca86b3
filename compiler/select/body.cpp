// Each block that needs its own lane mask has a variable for it, and so has each phi. An edge assigns them: plainly
// when no lanes can be waiting at its target, and otherwise only in the lanes that take it.

#include "compiler/select/body.h"

#include <llvm/IR/Instructions.h>

#include <array>
#include <vector>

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

}  // namespace

void select_body(const BlockOrder& order, const Divergence& divergence, const SourceMap& sources, Builder& builder,
                 const TileLoop& tiles, Values& values, MemoryOperations& memory) {
    BodySelector(order, divergence, sources, builder, tiles, values, memory).run();
}

}  // namespace qpulab::select
