#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>

#include "compiler/frontend/frontend.h"
#include "compiler/middle/aliasing.h"
#include "compiler/middle/passes.h"
#include "compiler/middle/primitives.h"

namespace qpulab::middle {
namespace {

bool is_only_read(const llvm::Value& pointer) {
    return llvm::all_of(pointer.uses(), [](const llvm::Use& use) {
        const llvm::User* user = use.getUser();
        if (llvm::isa<llvm::GetElementPtrInst>(user)) return is_only_read(*user);
        const auto* copy = llvm::dyn_cast<llvm::MemTransferInst>(user);
        return llvm::isa<llvm::LoadInst>(user) || (copy != nullptr && &use == &copy->getRawSourceUse());
    });
}

llvm::Value* read_argument(llvm::IRBuilderBase& builder, const llvm::Argument& argument) {
    llvm::Type* type = argument.getType();
    const unsigned bits = type->getPrimitiveSizeInBits();
    const unsigned count = llvm::divideCeil(bits, 32);
    const auto word = [&](unsigned index) {
        return make_uniform(builder, {isa::UniformKind::argument, argument.getArgNo(), 4 * index});
    };
    if (count == 1) return builder.CreateBitCast(builder.CreateTrunc(word(0), builder.getIntNTy(bits)), type);

    llvm::Value* words = llvm::PoisonValue::get(llvm::FixedVectorType::get(builder.getInt32Ty(), count));
    for (unsigned i = 0; i < count; ++i) words = builder.CreateInsertElement(words, word(i), i);
    if (bits % 32 != 0) {
        words =
            builder.CreateTrunc(builder.CreateBitCast(words, builder.getIntNTy(32 * count)), builder.getIntNTy(bits));
    }
    return builder.CreateBitCast(words, type);
}

void describe_pointer(llvm::Argument& argument, bool distinct_buffers) {
    if (distinct_buffers || argument.getType()->getPointerAddressSpace() == frontend::local_space) {
        argument.addAttr(llvm::Attribute::NoAlias);
    }
    // The host aligns all memory that it sets aside, so vectors of bytes can move as words.
    const llvm::Align alignment = std::max(argument.getParamAlign().valueOrOne(), llvm::Align(4));
    argument.addAttr(llvm::Attribute::getWithAlignment(argument.getContext(), alignment));
}

}  // namespace

bool copy_changed_structs(llvm::Function& kernel) {
    bool changed = false;
    for (llvm::Argument& argument : kernel.args()) {
        if (!argument.hasByValAttr() || is_only_read(argument)) continue;
        llvm::IRBuilder<> builder(&kernel.getEntryBlock(), kernel.getEntryBlock().begin());
        llvm::Type* type = argument.getParamByValType();
        const llvm::Align alignment = argument.getParamAlign().valueOrOne();
        llvm::AllocaInst* copy = builder.CreateAlloca(type);
        copy->setAlignment(std::max(copy->getAlign(), alignment));
        argument.replaceAllUsesWith(copy);
        builder.SetInsertPoint(kernel.getEntryBlock().getFirstNonPHIOrDbgOrAlloca());
        builder.CreateMemCpy(copy, copy->getAlign(), &argument, alignment,
                             builder.getInt32(kernel.getDataLayout().getTypeAllocSize(type)));
        changed = true;
    }
    return changed;
}

void lower_arguments(llvm::Function& kernel, bool distinct_buffers) {
    // Ahead of the debug records that name the arguments.
    llvm::IRBuilder<> builder(kernel.getContext());
    const llvm::BasicBlock::iterator start = kernel.getEntryBlock().begin();
    builder.SetInsertPoint(&kernel.getEntryBlock(), start);
    for (llvm::Argument& argument : kernel.args()) {
        if (!argument.getType()->isPointerTy()) {
            argument.replaceAllUsesWith(read_argument(builder, argument));
        } else if (!argument.hasByValAttr()) {
            describe_pointer(argument, distinct_buffers);
        }
    }
    if (synchronises(kernel)) hide_noalias(kernel);
}

}  // namespace qpulab::middle
