#include "compiler/middle/lane_hazards.h"

#include <llvm/ADT/MapVector.h>
#include <llvm/Analysis/CFG.h>
#include <llvm/Analysis/ScalarEvolutionExpressions.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/Instructions.h>

#include "compiler/middle/loop_analyses.h"

namespace qpulab::middle {
namespace {

using Accesses = llvm::ArrayRef<llvm::Instruction*>;

/// What an access may reach: one buffer or table, or null for any of those that are not known to be distinct.
const llvm::Value* object_of(llvm::Instruction* access) {
    const llvm::Value* object = llvm::getUnderlyingObject(llvm::getLoadStorePointerOperand(access), 0);
    const auto* argument = llvm::dyn_cast<llvm::Argument>(object);
    return llvm::isa<llvm::GlobalVariable>(object) || (argument != nullptr && argument->hasNoAliasAttr()) ? object
                                                                                                          : nullptr;
}

/// Whether any two of the vectors either coincide or lie apart, so that each address always belongs to the same lane.
bool lie_on_one_grid(Accesses accesses, llvm::ScalarEvolution& evolution) {
    llvm::Type* type = llvm::getLoadStoreType(accesses.front());
    const std::uint64_t step = llvm::PowerOf2Ceil(accesses.front()->getDataLayout().getTypeStoreSize(type));
    const auto address = [&](llvm::Instruction* access) {
        return evolution.getSCEV(llvm::getLoadStorePointerOperand(access));
    };
    const llvm::SCEV* base = evolution.getPointerBase(address(accesses.front()));
    const auto has_same_components = [&](llvm::Instruction* access) {
        llvm::Type* own = llvm::getLoadStoreType(access);
        return own->getScalarSizeInBits() == type->getScalarSizeInBits() &&
               own->getPrimitiveSizeInBits() == type->getPrimitiveSizeInBits();
    };
    const auto is_aligned = [&](llvm::Instruction* access) { return llvm::getLoadStoreAlignment(access) >= step; };
    const auto is_whole_steps_from_base = [&](llvm::Instruction* access) {
        const auto* unknown = llvm::dyn_cast<llvm::SCEVUnknown>(base);
        return unknown != nullptr && llvm::isa<llvm::Argument>(unknown->getValue()) &&
               evolution.getPointerBase(address(access)) == base &&
               evolution.getMinTrailingZeros(evolution.removePointerBase(address(access))) >= llvm::Log2_64(step);
    };
    return llvm::all_of(accesses, has_same_components) &&
           (llvm::all_of(accesses, is_aligned) || llvm::all_of(accesses, is_whole_steps_from_base));
}

bool may_cross_lanes(Accesses accesses, LoopAnalyses& analyses) {
    const auto stores = llvm::to_vector(llvm::make_filter_range(accesses, llvm::IsaPred<llvm::StoreInst>));
    if (stores.empty() || lie_on_one_grid(accesses, analyses.evolution)) return false;
    return stores.size() > 1 || llvm::any_of(accesses, [&](const llvm::Instruction* access) {
               return access != stores.front() && llvm::isPotentiallyReachable(stores.front(), access, nullptr,
                                                                               &analyses.dominators, &analyses.loops);
           });
}

}  // namespace

std::vector<llvm::Instruction*> accesses_that_cross_lanes(Accesses accesses) {
    if (accesses.empty()) return {};
    // A pointer that is chosen at run time may reach any buffer, distinct or not.
    const bool are_all_known = llvm::all_of(accesses, object_of);
    llvm::MapVector<const llvm::Value*, std::vector<llvm::Instruction*>> by_object;
    for (llvm::Instruction* access : accesses) by_object[are_all_known ? object_of(access) : nullptr].push_back(access);

    LoopAnalyses analyses(*accesses.front()->getFunction());
    std::vector<llvm::Instruction*> crossing;
    for (const auto& [object, sharing] : by_object) {
        if (may_cross_lanes(sharing, analyses)) llvm::append_range(crossing, sharing);
    }
    return crossing;
}

}  // namespace qpulab::middle
