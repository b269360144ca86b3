#include <llvm/ADT/MapVector.h>
#include <llvm/Analysis/InstSimplifyFolder.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/PatternMatch.h>

#include "compiler/middle/expand.h"
#include "compiler/middle/legal_ir.h"
#include "compiler/middle/passes.h"
#include "compiler/middle/tidy.h"

namespace qpulab::middle {
namespace {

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

}  // namespace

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

}  // namespace qpulab::middle
