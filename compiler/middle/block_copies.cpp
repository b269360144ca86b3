#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/Local.h>

#include "compiler/middle/passes.h"

namespace qpulab::middle {
namespace {

/// Any more accesses than this are made by a loop.
constexpr std::uint64_t max_straight_accesses = 16;

/// One memcpy, memmove or memset, in units of the widest access that its alignment and length allow.
class BlockCopy {
public:
    explicit BlockCopy(llvm::MemIntrinsic& call)
        : call_(call), transfer_(llvm::dyn_cast<llvm::MemTransferInst>(&call)), builder_(&call) {
        const auto aligned = [&](llvm::Value* pointer, llvm::MaybeAlign stated) {
            return std::max(stated.valueOrOne(),
                            llvm::getOrEnforceKnownAlignment(pointer, llvm::Align(4), call.getDataLayout()));
        };
        unit_ = std::min(llvm::Align(4), aligned(call.getRawDest(), call.getDestAlign()));
        if (transfer_ != nullptr)
            unit_ = std::min(unit_, aligned(transfer_->getRawSource(), transfer_->getSourceAlign()));
        const auto* length = llvm::dyn_cast<llvm::ConstantInt>(call.getLength());
        unit_ = length == nullptr ? llvm::Align(1) : llvm::commonAlignment(unit_, length->getZExtValue());
    }

    void expand() {
        llvm::Value* length = builder_.CreateZExtOrTrunc(call_.getLength(), builder_.getInt32Ty());
        const auto* constant = llvm::dyn_cast<llvm::ConstantInt>(length);
        if (constant != nullptr && constant->getZExtValue() <= max_straight_accesses * unit_.value()) {
            copy_straight(constant->getZExtValue());
        } else {
            copy_in_loop(length);
        }
        call_.eraseFromParent();
    }

private:
    llvm::Value* read(llvm::Value* offset) {
        llvm::Type* type = builder_.getIntNTy(8 * unit_.value());
        if (transfer_ != nullptr) {
            llvm::Value* address = builder_.CreatePtrAdd(transfer_->getRawSource(), offset);
            return builder_.CreateAlignedLoad(type, address, unit_, call_.isVolatile());
        }
        llvm::Value* byte = builder_.CreateZExt(llvm::cast<llvm::MemSetInst>(call_).getValue(), type);
        const llvm::APInt ones = llvm::APInt::getSplat(type->getIntegerBitWidth(), llvm::APInt(8, 1));
        return builder_.CreateMul(byte, builder_.getInt(ones));
    }

    void write(llvm::Value* offset, llvm::Value* value) {
        builder_.CreateAlignedStore(value, builder_.CreatePtrAdd(call_.getRawDest(), offset), unit_,
                                    call_.isVolatile());
    }

    /// Reads everything first, so the blocks may overlap.
    void copy_straight(std::uint64_t length) {
        llvm::SmallVector<llvm::Value*, max_straight_accesses> values;
        for (std::uint64_t at = 0; at < length; at += unit_.value()) values.push_back(read(builder_.getInt32(at)));
        for (std::size_t i = 0; i < values.size(); ++i) write(builder_.getInt32(i * unit_.value()), values[i]);
    }

    void copy_in_loop(llvm::Value* length) {
        llvm::Type* word = builder_.getInt32Ty();
        llvm::Value* step = builder_.getInt32(unit_.value());
        llvm::Value* any = builder_.CreateIsNotNull(length);
        llvm::Instruction* place = llvm::SplitBlockAndInsertIfThen(any, &call_, false);
        llvm::BasicBlock* before = place->getParent();
        llvm::BasicBlock* loop = before->splitBasicBlock(place);
        llvm::BasicBlock* after = loop->splitBasicBlock(place);
        loop->getTerminator()->eraseFromParent();

        builder_.SetInsertPoint(loop);
        llvm::PHINode* done = builder_.CreatePHI(word, 2);
        llvm::Value* next = builder_.CreateAdd(done, step);
        llvm::Value* offset = done;
        if (llvm::isa<llvm::MemMoveInst>(call_)) {
            llvm::Value* backwards = builder_.CreateICmpUGT(builder_.CreatePtrToInt(call_.getRawDest(), word),
                                                            builder_.CreatePtrToInt(transfer_->getRawSource(), word));
            offset = builder_.CreateSelect(backwards, builder_.CreateSub(length, next), done);
        }
        write(offset, read(offset));
        builder_.CreateCondBr(builder_.CreateICmpNE(next, length), loop, after);
        done->addIncoming(builder_.getInt32(0), before);
        done->addIncoming(next, loop);
    }

    llvm::MemIntrinsic& call_;
    llvm::MemTransferInst* transfer_;  ///< Null for memset.
    llvm::IRBuilder<> builder_;
    llvm::Align unit_;
};

}  // namespace

void expand_block_copies(llvm::Function& kernel) {
    std::vector<llvm::MemIntrinsic*> calls;
    for (llvm::Instruction& instruction : llvm::instructions(kernel)) {
        if (auto* call = llvm::dyn_cast<llvm::MemIntrinsic>(&instruction)) calls.push_back(call);
    }
    for (llvm::MemIntrinsic* call : calls) BlockCopy(*call).expand();
}

}  // namespace qpulab::middle
