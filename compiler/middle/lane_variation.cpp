#include "compiler/middle/lane_variation.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>

#include <vector>

#include "compiler/middle/primitives.h"

namespace qpulab::middle {
namespace {

bool varies_by_nature(const llvm::Instruction& instruction) {
    if (const auto* load = llvm::dyn_cast<llvm::LoadInst>(&instruction))
        return llvm::isa<llvm::AllocaInst>(llvm::getUnderlyingObject(load->getPointerOperand()));
    return called_primitive(instruction) == Primitive::lane ||
           (instruction.mayWriteToMemory() && !instruction.getType()->isVoidTy());
}

}  // namespace

LaneVariation::LaneVariation(const llvm::Function& kernel) {
    std::vector<const llvm::Value*> pending;
    for (const llvm::Instruction& instruction : llvm::instructions(kernel)) {
        if (varies_by_nature(instruction)) pending.push_back(&instruction);
    }
    const auto add_phis_of = [&](const llvm::BasicBlock* join, const llvm::BasicBlock* branching) {
        if (join == nullptr || join == branching) return;
        for (const llvm::PHINode& phi : join->phis()) pending.push_back(&phi);
    };
    while (!pending.empty()) {
        const llvm::Value* value = pending.back();
        pending.pop_back();
        if (called_primitive(*value) == Primitive::first_lane || !varying_.insert(value).second) continue;
        llvm::append_range(pending, value->users());
        if (const auto* branch = llvm::dyn_cast<llvm::BranchInst>(value)) {
            for (const llvm::BasicBlock* next : branch->successors()) {
                add_phis_of(next, branch->getParent());
                add_phis_of(next->getSingleSuccessor(), branch->getParent());
            }
        }
    }
}

}  // namespace qpulab::middle
