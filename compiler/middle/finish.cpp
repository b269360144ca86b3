#include <llvm/ADT/APSInt.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/NoFolder.h>

#include "compiler/middle/aliasing.h"
#include "compiler/middle/expand.h"
#include "compiler/middle/inline.h"
#include "compiler/middle/passes.h"
#include "compiler/middle/primitives.h"

namespace qpulab::middle {
namespace {

llvm::Value* convert_to_float(llvm::IRBuilderBase& builder, llvm::Value* source) {
    const auto* constant = llvm::dyn_cast<llvm::ConstantInt>(source);
    if (constant == nullptr) return builder.CreateSIToFP(source, builder.getFloatTy());
    llvm::APFloat result(0.0F);
    result.convertFromAPInt(constant->getValue(), true, llvm::RoundingMode::TowardZero);
    return llvm::ConstantFP::get(builder.getContext(), result);
}

llvm::Value* convert_to_integer(llvm::IRBuilderBase& builder, llvm::Value* source) {
    const auto* constant = llvm::dyn_cast<llvm::ConstantFP>(source);
    if (constant == nullptr) return builder.CreateFPToSI(source, builder.getInt32Ty());
    llvm::APSInt result(32, false);
    bool is_exact = false;
    const auto status = constant->getValue().convertToInteger(result, llvm::RoundingMode::TowardZero, &is_exact);
    return status == llvm::APFloat::opInvalidOp ? builder.getInt32(0) : builder.getInt(result);
}

}  // namespace

void finish(llvm::Function& kernel) {
    llvm::IRBuilder<llvm::NoFolder> builder(kernel.getContext());
    for (llvm::Instruction& instruction : llvm::make_early_inc_range(llvm::instructions(kernel))) {
        // LoopSimplify hoists some instructions out of loops.
        if (llvm::isa<llvm::StoreInst>(instruction)) {
            if (auto* cast = llvm::dyn_cast<llvm::TruncInst>(instruction.getOperand(0))) cast->moveBefore(&instruction);
        }
        const std::optional<Primitive> primitive = called_primitive(instruction);
        if (primitive != Primitive::itof && primitive != Primitive::ftoi) continue;
        builder.SetInsertPoint(&instruction);
        llvm::Value* source = instruction.getOperand(0);
        instruction.replaceAllUsesWith(primitive == Primitive::itof ? convert_to_float(builder, source)
                                                                    : convert_to_integer(builder, source));
        instruction.eraseFromParent();
    }
    expand_constant_expressions(kernel);
    reveal_noalias(kernel);
    keep_only(*kernel.getParent(), &kernel);
}

}  // namespace qpulab::middle
