#include "compiler/middle/spin_loops.h"

#include <llvm/ADT/SetOperations.h>
#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>

#include <vector>

#include "compiler/middle/primitives.h"

namespace qpulab::middle {
namespace {

/// The address of a store, an atomic or a volatile load.
const llvm::Value* signalling_address(const llvm::Instruction& access) {
    if (const auto* load = llvm::dyn_cast<llvm::LoadInst>(&access))
        return load->isVolatile() ? load->getPointerOperand() : nullptr;
    if (const auto* store = llvm::dyn_cast<llvm::StoreInst>(&access)) return store->getPointerOperand();
    const bool is_atomic = llvm::isa<llvm::AtomicRMWInst, llvm::AtomicCmpXchgInst>(access) ||
                           called_primitive(access) == Primitive::compare_exchange;
    return is_atomic ? access.getOperand(0) : nullptr;
}

using BufferSet = llvm::SmallPtrSet<const llvm::Value*, 4>;

BufferSet shared_buffers_of(const llvm::Instruction& access) {
    llvm::SmallVector<const llvm::Value*> objects;
    if (const llvm::Value* address = signalling_address(access))
        llvm::getUnderlyingObjects(address, objects, nullptr, 0);
    llvm::erase_if(objects, llvm::IsaPred<llvm::AllocaInst>);
    return {objects.begin(), objects.end()};
}

/// The branches in a loop that lead to each of a phi's values.
std::vector<const llvm::Instruction*> branches_choosing(const llvm::PHINode& phi, const llvm::Loop& loop,
                                                        const llvm::DominatorTree& dominators) {
    std::vector<const llvm::Instruction*> branches;
    if (phi.getParent() == loop.getHeader() && loop.getNumBackEdges() == 1) return branches;  // No choice is made.
    const llvm::DomTreeNode* above = dominators.getNode(phi.getParent())->getIDom();
    for (const llvm::BasicBlock* from : phi.blocks()) {
        for (const auto* node = dominators.getNode(from); node != nullptr && loop.contains(node->getBlock());
             node = node == above ? nullptr : node->getIDom()) {
            branches.push_back(node->getBlock()->getTerminator());
        }
    }
    return branches;
}

/// The atomics and volatile loads in a loop on which its exits depend.
std::vector<const llvm::Instruction*> polls_of(const llvm::Loop& loop, const llvm::DominatorTree& dominators) {
    llvm::SmallVector<llvm::BasicBlock*> exiting;
    loop.getExitingBlocks(exiting);
    llvm::SetVector<const llvm::Instruction*> deciding;
    for (const llvm::BasicBlock* block : exiting) deciding.insert(block->getTerminator());
    std::vector<const llvm::Instruction*> polls;
    for (std::size_t next = 0; next < deciding.size(); ++next) {
        if (signalling_address(*deciding[next]) != nullptr) {
            polls.push_back(deciding[next]);
            continue;
        }
        if (const auto* flag = llvm::dyn_cast<llvm::PHINode>(deciding[next])) {
            const std::vector branches = branches_choosing(*flag, loop, dominators);
            deciding.insert(branches.begin(), branches.end());
        }
        for (const llvm::Value* operand : deciding[next]->operands()) {
            const auto* source = llvm::dyn_cast<llvm::Instruction>(operand);
            if (source != nullptr && loop.contains(source)) deciding.insert(source);
        }
    }
    return polls;
}

bool needs_all_lanes(const llvm::Instruction& instruction) {
    const std::optional<Primitive> primitive = called_primitive(instruction);
    return primitive == Primitive::barrier || primitive == Primitive::rotate_lanes ||
           primitive == Primitive::first_lane;
}

/// Whether the lanes must meet on some path from `header`, which dominates `write`, to there.
bool lanes_meet_before(const llvm::Instruction& write, const llvm::BasicBlock& header) {
    const llvm::BasicBlock* last = write.getParent();
    if (std::any_of(last->begin(), write.getIterator(), needs_all_lanes)) return true;
    llvm::SetVector<const llvm::BasicBlock*> between(llvm::pred_begin(last), llvm::pred_end(last));
    for (std::size_t next = 0; next < between.size(); ++next) {
        const llvm::BasicBlock* block = between[next];
        if (llvm::any_of(*block, needs_all_lanes)) return true;
        if (block != &header) between.insert(llvm::pred_begin(block), llvm::pred_end(block));
    }
    return false;
}

struct SpinLoop {
    llvm::BasicBlock* header = nullptr;
    BufferSet polled;
    bool polls_by_atomic = false;
    std::vector<llvm::Instruction*> inner_releases;
    std::vector<llvm::Instruction*> outer_releases;
};

std::vector<SpinLoop> spin_loops_in(llvm::Function& kernel) {
    const llvm::DominatorTree dominators(kernel);
    const llvm::LoopInfo loops(dominators);
    std::vector<SpinLoop> found;
    llvm::DenseSet<const llvm::Instruction*> polls;
    for (const llvm::Loop* loop : loops.getLoopsInPreorder()) {
        SpinLoop spin{.header = loop->getHeader()};
        for (const llvm::Instruction* poll : polls_of(*loop, dominators)) {
            llvm::set_union(spin.polled, shared_buffers_of(*poll));
            spin.polls_by_atomic |= !llvm::isa<llvm::LoadInst>(poll);
            polls.insert(poll);
        }
        if (!spin.polled.empty()) found.push_back(std::move(spin));
    }
    for (SpinLoop& spin : found) {
        const llvm::Loop* loop = loops.getLoopFor(spin.header);
        for (llvm::Instruction& write : llvm::instructions(kernel)) {
            // Another loop's poll releases nothing: retried updates often come in a row.
            if (llvm::isa<llvm::LoadInst>(write) || polls.contains(&write)) continue;
            const llvm::BasicBlock* block = write.getParent();
            if (!llvm::set_intersection(shared_buffers_of(write), spin.polled).empty() &&
                dominators.isReachableFromEntry(block) && dominators.dominates(spin.header, block) &&
                !lanes_meet_before(write, *spin.header)) {
                (loop->contains(block) ? spin.inner_releases : spin.outer_releases).push_back(&write);
            }
        }
    }
    return found;
}

bool may_store_to_lock(const llvm::Instruction& release) {
    const auto* store = llvm::dyn_cast<llvm::StoreInst>(&release);
    return store != nullptr && store->getValueOperand()->getType()->isIntegerTy(32) && store->getAlign() >= 4 &&
           (store->isVolatile() || llvm::isa<llvm::ConstantInt>(store->getValueOperand()));
}

/// An atomic is a load and a store under the mutex, and would undo a plain store that came between them.
void make_atomic(llvm::StoreInst& store) {
    llvm::IRBuilder<>(&store).CreateAtomicRMW(llvm::AtomicRMWInst::Xchg, store.getPointerOperand(),
                                              store.getValueOperand(), store.getAlign(),
                                              llvm::AtomicOrdering::SequentiallyConsistent);
    store.eraseFromParent();
}

/// An edge to a dominator changes no dominance, so no value needs a new phi.
void branch_back_after(llvm::Instruction& release, llvm::BasicBlock& header) {
    llvm::BasicBlock* block = release.getParent();
    llvm::BasicBlock* rest = block->splitBasicBlock(release.getNextNode());
    block->getTerminator()->eraseFromParent();
    llvm::IRBuilder<> builder(block);
    builder.SetCurrentDebugLocation(release.getDebugLoc());
    builder.CreateCondBr(builder.CreateFreeze(builder.getFalse()), &header, rest);
    for (llvm::PHINode& phi : header.phis()) phi.addIncoming(llvm::PoisonValue::get(phi.getType()), block);
}

}  // namespace

void prepare_spin_loops(llvm::Function& kernel) {
    llvm::SetVector<llvm::StoreInst*> stores;
    for (const SpinLoop& loop : spin_loops_in(kernel)) {
        if (loop.inner_releases.empty() && loop.outer_releases.empty()) continue;
        llvm::IRBuilder<> builder(loop.header, loop.header->getFirstInsertionPt());
        builder.CreateIntrinsic(llvm::Intrinsic::sideeffect, {}, {})->setCannotDuplicate();
        for (llvm::Instruction* release :
             llvm::concat<llvm::Instruction* const>(loop.inner_releases, loop.outer_releases)) {
            if (loop.polls_by_atomic && may_store_to_lock(*release))
                stores.insert(llvm::cast<llvm::StoreInst>(release));
        }
    }
    for (llvm::StoreInst* store : stores) make_atomic(*store);
}

void enclose_releases(llvm::Function& kernel, const Remark& remark) {
    for (const SpinLoop& loop : spin_loops_in(kernel)) {
        for (llvm::Instruction* release : loop.outer_releases) {
            remark(*release, "this may release a lock, so it runs before the lanes that wait for that try again");
            branch_back_after(*release, *loop.header);
        }
    }
}

}  // namespace qpulab::middle
