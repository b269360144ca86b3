#include <llvm/Analysis/ScalarEvolutionExpressions.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/Transforms/Utils/ScalarEvolutionExpander.h>

#include "compiler/frontend/frontend.h"
#include "compiler/middle/loop_analyses.h"
#include "compiler/middle/passes.h"

namespace qpulab::middle {
namespace {

class PointerStepper {
public:
    PointerStepper(llvm::Loop& loop, llvm::ScalarEvolution& evolution)
        : loop_(loop), evolution_(evolution), expander_(evolution, loop.getHeader()->getDataLayout(), "step") {}

    void rewrite(llvm::Instruction& access) {
        llvm::Value* pointer = llvm::getLoadStorePointerOperand(&access);
        // A private address is worked out from its offset, and a by-value struct must keep its chain of offsets.
        if (pointer == nullptr || pointer->getType()->getPointerAddressSpace() == frontend::private_space) return;
        const auto* address = llvm::dyn_cast<llvm::SCEVAddRecExpr>(evolution_.getSCEV(pointer));
        if (address == nullptr || address->getLoop() != &loop_ || !address->isAffine()) return;
        if (llvm::Value* stepped = near_known_pointer(*address, access)) {
            access.setOperand(llvm::isa<llvm::StoreInst>(access) ? 1 : 0, stepped);
        } else if (add_pointer(*address)) {
            rewrite(access);
        }
    }

private:
    static constexpr std::size_t registers_to_spend = 8;

    llvm::Value* near_known_pointer(const llvm::SCEVAddRecExpr& address, llvm::Instruction& access) {
        for (const auto& [known, pointer] : pointers_) {
            if (known->getType() != address.getType()) continue;
            if (const auto* distance = llvm::dyn_cast<llvm::SCEVConstant>(evolution_.getMinusSCEV(&address, known))) {
                return distance->isZero() ? pointer
                                          : llvm::IRBuilder<>(&access).CreatePtrAdd(pointer, distance->getValue());
            }
        }
        // A distance that is fixed for the loop takes a register, as a pointer would, but needs no stepping.
        llvm::Instruction* before_loop = loop_.getLoopPreheader()->getTerminator();
        for (const auto& [known, pointer] : pointers_) {
            if (known->getType() != address.getType() || !llvm::isa<llvm::PHINode>(pointer) ||
                pointers_.size() == registers_to_spend)
                continue;
            const llvm::SCEV* distance = evolution_.getMinusSCEV(&address, known);
            if (llvm::isa<llvm::SCEVCouldNotCompute>(distance) || !evolution_.isLoopInvariant(distance, &loop_) ||
                !expander_.isSafeToExpandAt(distance, before_loop)) {
                continue;
            }
            llvm::Value* offset = expander_.expandCodeFor(distance, nullptr, before_loop);
            llvm::IRBuilder<> builder(loop_.getHeader(), loop_.getHeader()->getFirstInsertionPt());
            return pointers_.emplace_back(&address, builder.CreatePtrAdd(pointer, offset)).second;
        }
        return nullptr;
    }

    bool add_pointer(const llvm::SCEVAddRecExpr& address) {
        llvm::Instruction* before_loop = loop_.getLoopPreheader()->getTerminator();
        const llvm::SCEV* step = address.getStepRecurrence(evolution_);
        // Expanding an outer loop's recurrence gives that loop a counter; which is still far cheaper than it was here.
        if (pointers_.size() == registers_to_spend || !expander_.isSafeToExpandAt(address.getStart(), before_loop) ||
            !expander_.isSafeToExpandAt(step, before_loop)) {
            return false;
        }
        llvm::Value* start = expander_.expandCodeFor(address.getStart(), nullptr, before_loop);
        llvm::Value* stride = expander_.expandCodeFor(step, nullptr, before_loop);
        llvm::PHINode* pointer = llvm::PHINode::Create(address.getType(), 2, "step", loop_.getHeader()->begin());
        pointer->addIncoming(start, loop_.getLoopPreheader());
        pointer->addIncoming(llvm::IRBuilder<>(loop_.getLoopLatch()->getTerminator()).CreatePtrAdd(pointer, stride),
                             loop_.getLoopLatch());
        pointers_.emplace_back(&address, pointer);
        return true;
    }

    llvm::Loop& loop_;
    llvm::ScalarEvolution& evolution_;
    llvm::SCEVExpander expander_;
    std::vector<std::pair<const llvm::SCEV*, llvm::Value*>> pointers_;
};

}  // namespace

void step_pointers(llvm::Function& kernel) {
    LoopAnalyses analyses(kernel);
    for (llvm::Loop* loop : analyses.loops.getLoopsInPreorder()) {
        if (!loop->isInnermost() || !loop->isLoopSimplifyForm()) continue;
        PointerStepper stepper(*loop, analyses.evolution);
        for (llvm::BasicBlock* block : loop->blocks()) {
            for (llvm::Instruction& instruction : *block) stepper.rewrite(instruction);
        }
    }
}

}  // namespace qpulab::middle
