#include <llvm/ADT/MapVector.h>
#include <llvm/Analysis/InstSimplifyFolder.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/PatternMatch.h>

#include "compiler/middle/expand.h"
#include "compiler/middle/legal_ir.h"
#include "compiler/middle/passes.h"
#include "compiler/middle/splitter.h"

namespace qpulab::middle {
namespace {

bool holds_expression(const llvm::Value* value) {
    if (const auto* aggregate = llvm::dyn_cast<llvm::ConstantAggregate>(value)) {
        return llvm::any_of(aggregate->operand_values(), holds_expression);
    }
    return llvm::isa<llvm::ConstantExpr>(value);
}

llvm::Value* as_instructions(llvm::IRBuilderBase& builder, llvm::Value* value) {
    if (!holds_expression(value)) return value;
    if (auto* expression = llvm::dyn_cast<llvm::ConstantExpr>(value)) {
        llvm::Instruction* instruction = expression->getAsInstruction();
        for (llvm::Use& operand : instruction->operands()) operand.set(as_instructions(builder, operand));
        return builder.Insert(instruction);
    }
    llvm::Value* whole = llvm::PoisonValue::get(value->getType());
    for (const llvm::Use& member : llvm::cast<llvm::ConstantAggregate>(value)->operands()) {
        llvm::Value* part = as_instructions(builder, member);
        const unsigned index = member.getOperandNo();
        if (whole->getType()->isVectorTy()) {
            whole = builder.Insert(llvm::InsertElementInst::Create(whole, part, builder.getInt32(index)));
        } else {
            whole = builder.Insert(llvm::InsertValueInst::Create(whole, part, index));
        }
    }
    return whole;
}

llvm::Value* scaled(llvm::IRBuilderBase& builder, llvm::Value* index, const llvm::APInt& scale) {
    return scale.isPowerOf2() ? builder.CreateShl(index, scale.logBase2())
                              : builder.CreateMul(index, builder.getInt(scale));
}

/// Addresses wrap at 32 bits, so constants can be moved out of the indices and added last. Neighbouring accesses then
/// share all the rest.
llvm::Value* in_bytes(llvm::IRBuilderBase& builder, llvm::GetElementPtrInst& address) {
    using namespace llvm::PatternMatch;
    llvm::MapVector<llvm::Value*, llvm::APInt> indices;
    llvm::APInt offset(32, 0);
    if (!address.collectOffset(address.getDataLayout(), 32, indices, offset)) fail_as_unsupported(address);

    llvm::Value* base = address.getPointerOperand();
    const llvm::APInt* constant = nullptr;
    if (llvm::Value* inner = nullptr; match(base, m_PtrAdd(m_Value(inner), m_APInt(constant)))) {
        base = inner;
        offset += constant->sextOrTrunc(32);
    }
    for (const auto& [operand, scale] : indices) {
        llvm::Value* index = builder.CreateSExtOrTrunc(operand, builder.getInt32Ty());
        for (llvm::Value* rest = nullptr; match(index, m_AddLike(m_Value(rest), m_APInt(constant))); index = rest) {
            offset += *constant * scale;
        }
        base = builder.CreatePtrAdd(base, scaled(builder, index, scale));
    }
    return builder.CreatePtrAdd(base, builder.getInt(offset));
}

/// Gives each other block that uses an instruction a copy of its own, just ahead of the first use.
void copy_to_other_blocks(llvm::Instruction& original) {
    llvm::SmallDenseMap<llvm::BasicBlock*, llvm::Instruction*> copies;
    for (llvm::Use& use : llvm::make_early_inc_range(original.uses())) {
        auto* user = llvm::cast<llvm::Instruction>(use.getUser());
        if (user->getParent() == original.getParent() || llvm::isa<llvm::PHINode>(user)) continue;
        llvm::Instruction*& copy = copies[user->getParent()];
        if (copy == nullptr) {
            copy = original.clone();
            copy->insertBefore(user);
        } else if (user->comesBefore(copy)) {
            copy->moveBefore(user);
        }
        copy->setDebugLoc(copy->getNextNode()->getDebugLoc());
        use.set(copy);
    }
}

}  // namespace

void expand_constant_expressions(llvm::Function& function) {
    llvm::IRBuilder<> builder(function.getContext());
    for (llvm::Instruction& instruction : llvm::instructions(function)) {
        for (llvm::Use& operand : instruction.operands()) {
            if (!holds_expression(operand)) continue;
            if (auto* phi = llvm::dyn_cast<llvm::PHINode>(&instruction)) {
                llvm::BasicBlock* from = phi->getIncomingBlock(operand);
                builder.SetInsertPoint(from->getTerminator());
                phi->setIncomingValueForBlock(from, as_instructions(builder, operand));
            } else {
                builder.SetInsertPoint(&instruction);
                operand.set(as_instructions(builder, operand));
            }
        }
    }
}

void lower_addresses(llvm::Function& kernel) {
    expand_constant_expressions(kernel);
    llvm::IRBuilder<llvm::InstSimplifyFolder> builder(kernel.getContext(),
                                                      llvm::InstSimplifyFolder(kernel.getDataLayout()));
    for (llvm::Instruction& instruction : llvm::make_early_inc_range(llvm::instructions(kernel))) {
        auto* address = llvm::dyn_cast<llvm::GetElementPtrInst>(&instruction);
        if (address == nullptr) continue;
        builder.SetInsertPoint(address);
        address->replaceAllUsesWith(in_bytes(builder, *address));
        address->eraseFromParent();
    }
    remove_dead_code(kernel);
    expand_constant_expressions(kernel);  // Building on a global variable's address has made new ones.
}

void sink_offsets(llvm::Function& kernel) {
    constexpr std::size_t most_left_alone = 3;
    llvm::MapVector<llvm::Value*, std::vector<llvm::Instruction*>> offsets_from;
    for (llvm::Instruction& instruction : llvm::instructions(kernel)) {
        const auto* address = llvm::dyn_cast<llvm::GetElementPtrInst>(&instruction);
        if (address != nullptr && address->hasAllConstantIndices() &&
            address->isUsedOutsideOfBlock(address->getParent())) {
            offsets_from[instruction.getOperand(0)].push_back(&instruction);
        }
    }
    for (const auto& [base, addresses] : offsets_from) {
        if (addresses.size() <= most_left_alone) continue;
        for (llvm::Instruction* address : addresses) copy_to_other_blocks(*address);
    }
    remove_dead_code(kernel);
}

}  // namespace qpulab::middle
