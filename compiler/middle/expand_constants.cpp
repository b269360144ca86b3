#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>

#include "compiler/middle/expand.h"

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

}  // namespace qpulab::middle
