// A branch costs four instructions, and a divergent one as many again for its masks. It also ends the stretch of code
// within which lookups can overlap. So a short, harmless side is run by all lanes, and selects choose the results.

#include <fmt/core.h>
#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/Analysis/InstSimplifyFolder.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/Local.h>

#include "compiler/middle/lane_variation.h"
#include "compiler/middle/passes.h"
#include "compiler/middle/speculation.h"
#include "compiler/middle/tidy.h"

namespace qpulab::middle {
namespace {

class IfConverter {
public:
    IfConverter(llvm::Function& kernel, Joins joins, const Remark& remark)
        : kernel_(kernel),
          joins_(joins),
          remark_(remark),
          variation_(kernel),
          speculation_(kernel),
          builder_(kernel.getContext(), llvm::InstSimplifyFolder(kernel.getDataLayout())) {
        const llvm::DominatorTree dominators(kernel);
        const llvm::LoopInfo loops(dominators);
        for (const llvm::Loop* loop : loops.getLoopsInPreorder()) {
            llvm::SmallVector<llvm::BasicBlock*> exits;
            loop->getExitBlocks(exits);
            loop_exits_.insert(exits.begin(), exits.end());
        }
    }

    bool run() {
        bool changed = false;
        while (sweep()) changed = true;
        for (llvm::BasicBlock& block : kernel_) {
            if (const auto reason = refusals_.find(block.getTerminator()); reason != refusals_.end())
                remark_(*block.getTerminator(), reason->second);
        }
        return changed;
    }

private:
    bool sweep() {
        refusals_.clear();
        const llvm::ReversePostOrderTraversal order(&kernel_);
        bool changed = false;
        for (const llvm::WeakVH& handle : std::vector<llvm::WeakVH>(order.begin(), order.end())) {
            while (handle != nullptr && convert(*llvm::cast<llvm::BasicBlock>(handle))) changed = true;
        }
        return changed;
    }

    static bool is_side_of(const llvm::BasicBlock& head, const llvm::BasicBlock* side) {
        return side != &head && side->getSinglePredecessor() == &head && side->phis().empty() &&
               llvm::isa<llvm::BranchInst>(side->getTerminator());
    }

    bool convert(llvm::BasicBlock& head) {
        auto* branch = llvm::dyn_cast<llvm::BranchInst>(head.getTerminator());
        if (branch == nullptr || branch->isUnconditional() || head.getUniqueSuccessor() != nullptr) return false;
        for (const unsigned index : {0, 1}) {
            llvm::BasicBlock* side = branch->getSuccessor(index);
            llvm::BasicBlock* other = branch->getSuccessor(1 - index);
            if (!is_side_of(head, side)) continue;
            llvm::BasicBlock* after = side->getSingleSuccessor();
            if (after != nullptr && is_side_of(head, other) && other->getSingleSuccessor() == after) {
                if (!is_worth_it(*branch, {side, other}, *after, *other)) return false;
                hoist(*other, *branch, 1 - index);
                after->replacePhiUsesWith(other, &head);
                branch->setSuccessor(1 - index, after);
                other->eraseFromParent();
                merge(*branch, index);
                return true;
            }
            if (llvm::count(llvm::successors(side), other) == 1 && is_worth_it(*branch, {side}, *other, head)) {
                merge(*branch, index);
                return true;
            }
        }
        return false;
    }

    bool refuse(const llvm::BranchInst& branch, std::string reason) {
        refusals_[&branch] = std::move(reason);
        return false;
    }

    /// The first of the sides and `other` both lead to `join`.
    bool is_worth_it(const llvm::BranchInst& branch, std::initializer_list<const llvm::BasicBlock*> sides,
                     const llvm::BasicBlock& join, const llvm::BasicBlock& other) {
        const llvm::BasicBlock* first = *sides.begin();
        const auto* next = llvm::cast<llvm::BranchInst>(first->getTerminator());
        const bool diverges = variation_.varies(branch.getCondition());
        // Joining a uniform test to another would hide a loop's count, or make it divergent.
        if (next->isConditional() && !diverges) return false;
        if ((next->isConditional() && loop_exits_.contains(&join)) != (joins_ == Joins::exits_of_loops)) return false;

        Speculation::Cost total;
        for (const llvm::BasicBlock* side : sides) {
            const std::optional<Speculation::Cost> cost = speculation_.cost_of(*side);
            if (!cost) return refuse(branch, "left as a branch: a side stores, divides, or loads what may be written");
            total = {total.operations + cost->operations, total.loads + cost->loads};
        }
        total.operations += llvm::count_if(join.phis(), [&](const llvm::PHINode& phi) {
            return phi.getIncomingValueForBlock(first) != phi.getIncomingValueForBlock(&other);
        });
        const unsigned most = (diverges ? 18 : 5) + (total.loads != 0 ? 18 : 0);
        if (total.operations > most) {
            return refuse(branch, fmt::format("left as a branch: it can skip about {} operations", total.operations));
        }
        remark_(branch, next->isConditional() ? "joined to the next test" : "both sides run, and selects choose");
        return true;
    }

    llvm::Value* takes(llvm::BranchInst& branch, unsigned index) {
        builder_.SetInsertPoint(&branch);
        return index == 0 ? branch.getCondition() : like(branch, builder_.CreateNot(branch.getCondition()));
    }

    llvm::Value* like(const llvm::BranchInst& branch, llvm::Value* value) {
        if (variation_.varies(branch.getCondition()) && llvm::isa<llvm::Instruction>(value)) variation_.add(value);
        return value;
    }

    void hoist(llvm::BasicBlock& side, llvm::BranchInst& branch, unsigned index) {
        llvm::Value* is_taken = takes(branch, index);
        for (llvm::Instruction& instruction : side) {
            for (llvm::DbgVariableRecord& record : llvm::filterDbgVars(instruction.getDbgRecordRange())) {
                if (!record.isAddressOfVariable()) record.setKillLocation();  // It holds in some lanes only.
            }
        }
        for (llvm::Instruction& instruction : llvm::make_early_inc_range(llvm::drop_end(side))) {
            instruction.moveBeforePreserving(&branch);
            speculation_.make_harmless(instruction, is_taken);
        }
        branch.cloneDebugInfoFrom(side.getTerminator());
    }

    /// Folds into a block the successor that itself leads to its other successor, and perhaps elsewhere.
    void merge(llvm::BranchInst& branch, unsigned index) {
        llvm::BasicBlock* head = branch.getParent();
        llvm::BasicBlock* side = branch.getSuccessor(index);
        llvm::BasicBlock* join = branch.getSuccessor(1 - index);
        hoist(*side, branch, index);
        builder_.SetInsertPoint(&branch);
        const auto choose = [&](llvm::Value* if_taken, llvm::Value* otherwise) {
            llvm::Value* chosen = builder_.CreateSelect(branch.getCondition(), index == 0 ? if_taken : otherwise,
                                                        index == 0 ? otherwise : if_taken);
            if (variation_.varies(if_taken) || variation_.varies(otherwise)) variation_.add(chosen);
            return if_taken == otherwise ? chosen : like(branch, chosen);
        };
        for (llvm::PHINode& phi : join->phis()) {
            phi.setIncomingValueForBlock(
                side, choose(phi.getIncomingValueForBlock(side), phi.getIncomingValueForBlock(head)));
            phi.removeIncomingValue(head, false);
        }
        auto* next = llvm::cast<llvm::BranchInst>(side->getTerminator());
        if (next->isConditional())
            next->setCondition(choose(next->getCondition(), builder_.getInt1(next->getSuccessor(0) == join)));
        side->replaceSuccessorsPhiUsesWith(head);
        next->dropDbgRecords();
        next->moveAfter(&branch);
        refusals_.erase(&branch);
        branch.eraseFromParent();
        side->eraseFromParent();
        if (next->isUnconditional()) llvm::MergeBlockIntoPredecessor(join);
    }

    llvm::Function& kernel_;
    Joins joins_;
    const Remark& remark_;
    llvm::SmallPtrSet<const llvm::BasicBlock*, 8> loop_exits_;
    LaneVariation variation_;
    Speculation speculation_;
    llvm::IRBuilder<llvm::InstSimplifyFolder> builder_;
    llvm::DenseMap<const llvm::Instruction*, std::string> refusals_;
};

}  // namespace

bool convert_branches(llvm::Function& kernel, Joins joins, const Remark& remark) {
    tidy_blocks(kernel);
    return IfConverter(kernel, joins, remark).run();
}

}  // namespace qpulab::middle
