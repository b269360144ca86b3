#include "compiler/select/addresses.h"

#include <llvm/Analysis/ScalarEvolutionExpressions.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/Instructions.h>

#include "compiler/middle/primitives.h"

namespace qpulab::select {
namespace {

bool may_be_same_object(const llvm::Value* a, const llvm::Value* b) {
    const auto is_known = [](const llvm::Value* object) {
        return llvm::isa<llvm::Argument, llvm::GlobalVariable, llvm::AllocaInst>(object);
    };
    const auto may_alias_another = [](const llvm::Value* object) {
        const auto* argument = llvm::dyn_cast<llvm::Argument>(object);
        return argument != nullptr && !argument->hasNoAliasAttr() && !argument->hasByValAttr();
    };
    return a == b || !is_known(a) || !is_known(b) || (may_alias_another(a) && may_alias_another(b));
}

std::uint32_t constant_term(const llvm::SCEV* expression) {
    if (const auto* constant = llvm::dyn_cast<llvm::SCEVConstant>(expression))
        return constant->getValue()->getZExtValue();
    if (const auto* recurrence = llvm::dyn_cast<llvm::SCEVAddRecExpr>(expression)) {
        return constant_term(recurrence->getStart());
    }
    std::uint32_t term = 0;
    if (llvm::isa<llvm::SCEVAddExpr>(expression)) {
        for (const llvm::SCEV* operand : expression->operands()) term += constant_term(operand);
    }
    return term;
}

}  // namespace

bool Footprint::may_share_object(const Footprint& other) const {
    return address_space == other.address_space && llvm::any_of(objects, [&](const llvm::Value* a) {
               return llvm::any_of(other.objects, [&](const llvm::Value* b) { return may_be_same_object(a, b); });
           });
}

bool Footprint::lies_beside(const Footprint& other) const {
    return base == other.base && other.offset - offset >= size && offset - other.offset >= other.size;
}

llvm::Value* accessed_pointer(const llvm::Instruction& instruction) {
    if (llvm::isa<llvm::StoreInst>(instruction)) return instruction.getOperand(1);
    const bool has_pointer = llvm::isa<llvm::LoadInst, llvm::AtomicRMWInst>(instruction) ||
                             middle::called_primitive(instruction) == middle::Primitive::compare_exchange;
    return has_pointer ? instruction.getOperand(0) : nullptr;
}

std::uint32_t accessed_bytes(const llvm::Instruction& access) {
    const llvm::Type* type = llvm::isa<llvm::StoreInst>(access) ? access.getOperand(0)->getType() : access.getType();
    return type->isIntegerTy() ? type->getIntegerBitWidth() / 8 : 4;
}

Footprint footprint_of(llvm::Instruction& access, llvm::ScalarEvolution& evolution) {
    llvm::Value* pointer = accessed_pointer(access);
    Footprint footprint{.address_space = pointer->getType()->getPointerAddressSpace(), .size = accessed_bytes(access)};
    llvm::getUnderlyingObjects(pointer, footprint.objects, nullptr, 0);

    const llvm::SCEV* address = evolution.getSCEV(pointer);
    footprint.offset = constant_term(address);
    footprint.base = evolution.getAddExpr(address, evolution.getConstant(-llvm::APInt(32, footprint.offset)));
    return footprint;
}

}  // namespace qpulab::select
