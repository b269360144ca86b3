// A loop that lanes leave at different times cannot be unrolled with a remainder. Instead each copy of its body runs
// whether or not the lane has left: its loads are made harmless, and its results are dropped.

#include <fmt/core.h>
#include <llvm/ADT/MapVector.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/Transforms/Utils/LoopUtils.h>

#include "compiler/middle/lane_variation.h"
#include "compiler/middle/loop_analyses.h"
#include "compiler/middle/passes.h"
#include "compiler/middle/speculation.h"

namespace qpulab::middle {
namespace {

bool depends_on_load(const llvm::Value* value, const llvm::BasicBlock& body,
                     llvm::SmallPtrSetImpl<const llvm::Value*>& seen) {
    const auto* instruction = llvm::dyn_cast<llvm::Instruction>(value);
    if (instruction == nullptr || instruction->getParent() != &body || !seen.insert(value).second) return false;
    return llvm::isa<llvm::LoadInst>(instruction) ||
           llvm::any_of(instruction->operand_values(),
                        [&](const llvm::Value* operand) { return depends_on_load(operand, body, seen); });
}

class Unroller {
public:
    Unroller(llvm::BasicBlock& body, const Speculation& speculation)
        : body_(body),
          speculation_(speculation),
          branch_(llvm::cast<llvm::BranchInst>(*body.getTerminator())),
          repeats_if_true_(branch_.getSuccessor(0) == &body),
          exit_(*branch_.getSuccessor(repeats_if_true_ ? 1 : 0)),
          builder_(&branch_) {
        for (llvm::Instruction& instruction : llvm::make_range(body.getFirstNonPHIIt(), branch_.getIterator()))
            originals_.push_back(&instruction);
        for (const llvm::PHINode& phi : exit_.phis()) results_.insert(phi.getIncomingValueForBlock(&body));
    }

    void run(unsigned passes) {
        llvm::Value* goes_on = repeats();
        for (unsigned pass = 1; pass < passes; ++pass) {
            add_pass(goes_on);
            goes_on = builder_.CreateLogicalAnd(goes_on, repeats());
        }
        for (llvm::BasicBlock* next : {&body_, &exit_}) {
            for (llvm::PHINode& phi : next->phis())
                phi.setIncomingValueForBlock(&body_, latest(phi.getIncomingValueForBlock(&body_)));
        }
        // The copies of one load mostly read the same cache lines, which another load in between could evict.
        for (const auto& [original, copies] : loads_) {
            llvm::Instruction* last = original;
            for (llvm::Instruction* copy : copies) last = move_up(*copy, *last);
        }
        branch_.setCondition(goes_on);
        if (!repeats_if_true_) branch_.swapSuccessors();
    }

private:
    [[nodiscard]] llvm::Value* latest(llvm::Value* value) const {
        llvm::Value* copy = latest_.lookup(value);
        return copy != nullptr ? copy : value;
    }

    /// Moves an instruction, and what it needs, to just after `last`. Returns the later of the two.
    llvm::Instruction* move_up(llvm::Instruction& instruction, llvm::Instruction& last) {
        if (instruction.getParent() != &body_ || !last.comesBefore(&instruction)) return &last;
        llvm::Instruction* place = &last;
        for (llvm::Value* operand : instruction.operand_values()) {
            if (auto* source = llvm::dyn_cast<llvm::Instruction>(operand)) place = move_up(*source, *place);
        }
        instruction.moveAfter(place);
        return &instruction;
    }

    llvm::Value* repeats() {
        llvm::Value* condition = latest(branch_.getCondition());
        return repeats_if_true_ ? condition : builder_.CreateNot(condition);
    }

    void add_pass(llvm::Value* is_wanted) {
        llvm::DenseMap<llvm::Value*, llvm::Value*> copies;
        for (llvm::PHINode& phi : body_.phis()) copies[&phi] = latest(phi.getIncomingValueForBlock(&body_));
        for (llvm::Instruction* original : originals_) {
            llvm::Instruction* copy = original->clone();
            copy->insertBefore(&branch_);
            for (llvm::Use& operand : copy->operands()) {
                if (llvm::Value* newer = copies.lookup(operand)) operand.set(newer);
            }
            speculation_.make_harmless(*copy, is_wanted);
            copies[original] = copy;
            if (llvm::isa<llvm::LoadInst>(copy)) loads_[original].push_back(copy);
            // What a debugger was told of the first pass is no longer so.
            for (llvm::DbgVariableRecord& record : llvm::filterDbgVars(copy->cloneDebugInfoFrom(original))) {
                if (!record.isAddressOfVariable()) record.setKillLocation();
            }
        }
        for (llvm::Value* result : results_) {
            if (llvm::Value* newer = copies.lookup(result))
                copies[result] = builder_.CreateSelect(is_wanted, newer, latest(result));
        }
        latest_ = std::move(copies);
    }

    llvm::BasicBlock& body_;
    const Speculation& speculation_;
    llvm::BranchInst& branch_;
    bool repeats_if_true_;
    llvm::BasicBlock& exit_;
    llvm::IRBuilder<> builder_;
    std::vector<llvm::Instruction*> originals_;
    llvm::MapVector<llvm::Instruction*, std::vector<llvm::Instruction*>> loads_;
    llvm::SmallSetVector<llvm::Value*, 4> results_;
    llvm::DenseMap<llvm::Value*, llvm::Value*> latest_;
};

}  // namespace

void unroll_uneven_loops(llvm::Function& kernel, const Remark& remark) {
    constexpr unsigned most_passes = 4;
    constexpr unsigned most_loads = 12;
    constexpr unsigned most_operations = 128;
    const llvm::DominatorTree dominators(kernel);
    const llvm::LoopInfo loops(dominators);
    if (loops.empty()) return;
    const LaneVariation variation(kernel);
    const Speculation speculation(kernel);
    for (llvm::Loop* loop : loops.getLoopsInPreorder()) {
        llvm::BasicBlock& body = *loop->getHeader();
        const llvm::Instruction* branch = body.getTerminator();
        if (loop->getNumBlocks() != 1 || !llvm::isa<llvm::BranchInst>(branch) || loop->getExitBlock() == nullptr ||
            !variation.varies(branch) || llvm::hasUnrollTransformation(loop) != llvm::TM_Unspecified) {
            continue;
        }
        const std::optional<Speculation::Cost> cost = speculation.cost_of(body);
        if (!cost || cost->loads == 0) continue;
        if (llvm::SmallPtrSet<const llvm::Value*, 16> seen; depends_on_load(branch, body, seen)) {
            remark(*branch, "not unrolled: whether an iteration runs depends on what the one before loads");
            continue;
        }
        const unsigned passes = std::min({most_passes, most_loads / cost->loads, most_operations / cost->operations});
        if (passes < 2) continue;
        remark(*branch, fmt::format("{} iterations run at once, in lanes that have left the loop too", passes));
        llvm::formLCSSA(*loop, dominators, &loops, nullptr);
        Unroller(body, speculation).run(passes);
    }
}

}  // namespace qpulab::middle
