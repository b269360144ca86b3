#include "compiler/select/divergence.h"

#include <llvm/IR/Constants.h>
#include <llvm/IR/Instructions.h>

#include <algorithm>

#include "compiler/select/shape_rules.h"

namespace qpulab::select {
namespace {

/// Whether every lane that runs a block's parent comes to the block in the same pass through their loop.
bool has_all_lanes_of_parent(const BlockOrder& order, Place place) {
    if (order.is_header(place)) return false;
    for (Place between = place; between-- > order.parent(place);) {
        if (std::ranges::max(order.successors(between)) > place) return false;
    }
    return true;
}

/// Whether running a block with no lanes is harmless, and no slower than branching round it.
bool can_run_without_lanes(const BlockOrder& order, Place place) {
    constexpr std::ptrdiff_t cost_of_a_guard = 6;
    const llvm::BasicBlock& block = order.block(place);
    const std::vector<Place> successors = order.successors(place);
    const Place next = successors.front();
    if (successors.size() > 1 || order.is_header(next) || (next != order.end() && order.parent(next) == place)) {
        return false;
    }
    return std::distance(block.getFirstNonPHIIt(), block.end()) <= cost_of_a_guard &&
           llvm::none_of(block, [](const llvm::Instruction& instruction) {
               return instruction.mayReadFromMemory() || instruction.mayHaveSideEffects();
           });
}

}  // namespace

Divergence::Divergence(const BlockOrder& order) : order_(order), waiting_round_loop_(order.end() + 1) {
    for (Place place = 0; place < order.end(); ++place) {
        has_all_lanes_of_parent_.push_back(has_all_lanes_of_parent(order, place));
    }
    while (sweep()) {
    }
    find_mask_owners();
}

/// Plans every block afresh from what is known of values and back edges. Says whether that knowledge changed.
bool Divergence::sweep() {
    plans_.clear();
    for (const std::set<Place>& waiting : waiting_round_loop_) plans_.push_back({waiting});
    bool changed = false;
    for (Place place = 0; place < order_.end(); ++place) {
        changed |= classify_values(place);
        changed |= plan_exits(place);
    }
    return changed;
}

bool Divergence::classify_values(Place place) {
    bool changed = false;
    for (const llvm::Instruction& instruction : order_.block(place)) {
        const auto* phi = llvm::dyn_cast<llvm::PHINode>(&instruction);
        const Shape shape =
            phi != nullptr ? classify_phi(*phi, place)
                           : shape_of_result(instruction, [&](const llvm::Value* value) { return shape_of(value); });
        const auto [known, is_new] = shapes_.try_emplace(&instruction, shape);
        const Shape widened = either(known->second, shape);
        changed |= is_new || widened != known->second;
        known->second = widened;
    }
    return changed;
}

Shape Divergence::classify_phi(const llvm::PHINode& phi, Place place) const {
    std::optional<Shape> shape;
    for (const llvm::Use& input : phi.incoming_values()) {
        if (plans_[order_.place_of(phi.getIncomingBlock(input))].waiting.contains(place)) return Shape::varying();
        const bool is_unseen = llvm::isa<llvm::Instruction>(input) && !shapes_.contains(input);
        if (is_unseen || llvm::isa<llvm::UndefValue>(input)) continue;
        shape = either(shape.value_or(shape_of(input)), shape_of(input));
    }
    return shape.value_or(Shape{});
}

bool Divergence::plan_exits(Place place) {
    BlockPlan& plan = plans_[place];
    const bool may_be_empty = plan.is_waited_at && !has_all_lanes_of_parent_[place] && !plan.waiting.empty();
    plan.is_guarded = may_be_empty && !can_run_without_lanes(order_, place);
    if (plan.is_guarded) send_lanes(place, {});

    const std::vector<Place> successors = order_.successors(place);
    if (successors.front() <= place) {
        std::set<Place>& carried = waiting_round_loop_[successors.front()];
        const std::size_t before = carried.size();
        carried.insert(plan.waiting.begin(), plan.waiting.end());
        return carried.size() != before;
    }
    const auto* branch = llvm::dyn_cast<llvm::BranchInst>(order_.block(place).getTerminator());
    plan.defers_successors =
        successors.size() > 1 ? !shape_of(branch->getCondition()).is_uniform() : may_be_empty && !plan.is_guarded;
    if (plan.defers_successors) send_lanes(place, successors);
    for (const Place successor : successors) {
        if (!plan.defers_successors) send_lanes(place, {successor});
        plans_[successor].is_waited_at |= plan.defers_successors || next_after(place, {successor}) != successor;
    }
    return false;
}

Place Divergence::next_after(Place from, const std::vector<Place>& targets) const {
    const std::set<Place>& waiting = plans_[from].waiting;
    Place next = waiting.empty() ? order_.end() : *waiting.begin();
    for (const Place target : targets) next = std::min(next, target);
    return next;
}

void Divergence::send_lanes(Place from, const std::vector<Place>& targets) {
    const Place next = next_after(from, targets);
    std::set<Place>& waiting = plans_[next].waiting;
    waiting.insert(plans_[from].waiting.begin(), plans_[from].waiting.end());
    waiting.insert(targets.begin(), targets.end());
    waiting.erase(next);
}

// A loop is taken to keep the lanes it starts with, until its latch is seen to have others.
void Divergence::find_mask_owners() {
    std::vector<bool> loses_lanes(order_.end());
    const auto owner_of = [&](Place place) {
        if (plans_[place].waiting.empty()) return Place{0};
        const Place of_parent = plans_[order_.parent(place)].mask_owner;
        if (order_.is_header(place)) return loses_lanes[place] ? place : of_parent;
        if (has_all_lanes_of_parent_[place]) return of_parent;
        const bool inherits = !plans_[place].is_waited_at &&
                              llvm::all_of(llvm::predecessors(&order_.block(place)), [&](const llvm::BasicBlock* from) {
                                  return plans_[order_.place_of(from)].mask_owner == of_parent;
                              });
        return inherits ? of_parent : place;
    };
    for (Place place = 0; place < order_.end(); ++place) {
        plans_[place].mask_owner = owner_of(place);
        const Place header = order_.successors(place).front();
        if (header <= place && !loses_lanes[header] && plans_[header].mask_owner != plans_[place].mask_owner) {
            loses_lanes[header] = true;
            place = header - 1;
        }
    }
}

}  // namespace qpulab::select
