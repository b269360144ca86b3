// An integer of any width becomes as many words as hold it. The bits of the last word above that width are garbage:
// adding, multiplying and storing never look at them, and whatever does must extend the value first.

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/InstVisitor.h>
#include <llvm/IR/ValueHandle.h>
#include <llvm/Support/KnownBits.h>

#include "compiler/middle/expand.h"
#include "compiler/middle/passes.h"
#include "compiler/middle/splitter.h"
#include "compiler/middle/words.h"

namespace qpulab::middle {
namespace {

bool wants_sign(const llvm::User* user) {
    const auto* test = llvm::dyn_cast<llvm::ICmpInst>(user);
    return llvm::isa<llvm::SExtInst, llvm::AShrOperator>(user) || (test != nullptr && test->isSigned());
}

class IntegerLegaliser final : public Splitter, public llvm::InstVisitor<IntegerLegaliser, Parts> {
public:
    using Splitter::Splitter;

    Parts visitInstruction(llvm::Instruction& instruction) { refuse(instruction); }

    Parts visitBinaryOperator(llvm::BinaryOperator& operation) {
        const llvm::Instruction::BinaryOps opcode = operation.getOpcode();
        llvm::Value* left = operation.getOperand(0);
        llvm::Value* right = operation.getOperand(1);
        if (operation.isShift()) {
            const Parts value =
                opcode == llvm::Instruction::Shl ? words_of(left) : extended(left, opcode == llvm::Instruction::AShr);
            return as(operation.getType(), shift_words(builder(), opcode, value, extended(right, false).front()));
        }
        Parts a = words_of(left);
        const Parts b = words_of(right);
        if (opcode == llvm::Instruction::Add) {
            a = add_words(builder(), a, b);
        } else if (opcode == llvm::Instruction::Sub) {
            a = subtract_words(builder(), a, b);
        } else if (opcode == llvm::Instruction::Mul) {
            // Masking a narrow operand makes the product one mul24.
            a = bits_of(left) <= 24 ? multiply_words(builder(), extended(left, false), extended(right, false))
                                    : multiply_words(builder(), a, b);
        } else if (operation.isBitwiseLogicOp()) {
            for (std::size_t i = 0; i < a.size(); ++i) a[i] = builder().CreateBinOp(opcode, a[i], b[i]);
        } else {
            refuse(operation);
        }
        return as(operation.getType(), a);
    }

    Parts visitICmpInst(llvm::ICmpInst& test) {
        const Parts a = extended(test.getOperand(0), test.isSigned());
        return {compare_words(builder(), test.getPredicate(), a, extended(test.getOperand(1), test.isSigned()))};
    }

    Parts visitSelectInst(llvm::SelectInst& select) {
        Parts words = parts_of(select.getTrueValue());
        const Parts others = parts_of(select.getFalseValue());
        for (std::size_t i = 0; i < words.size(); ++i) {
            words[i] = builder().CreateSelect(select.getCondition(), words[i], others[i]);
        }
        return words;
    }

    /// The words are computed without flags and from no undefined constant, so they are frozen already.
    Parts visitFreezeInst(llvm::FreezeInst& freeze) { return parts_of(freeze.getOperand(0)); }

    Parts visitTruncInst(llvm::TruncInst& cast) { return as(cast.getType(), words_of(cast.getOperand(0))); }
    Parts visitZExtInst(llvm::ZExtInst& cast) { return as(cast.getType(), extended(cast.getOperand(0), false)); }

    Parts visitSExtInst(llvm::SExtInst& cast) {
        Parts words = extended(cast.getOperand(0), true);
        const std::size_t count = word_count(cast.getType());
        if (count > words.size()) words.resize(count, builder().CreateAShr(words.back(), 31));
        return words;
    }

    Parts visitPtrToIntInst(llvm::PtrToIntInst& cast) {
        return as(cast.getType(), {builder().CreatePtrToInt(cast.getOperand(0), builder().getInt32Ty())});
    }

    Parts visitIntToPtrInst(llvm::IntToPtrInst& cast) {
        return as(cast.getType(), extended(cast.getOperand(0), false));
    }

    Parts visitLoadInst(llvm::LoadInst& load) {
        const llvm::SmallVector<Access, 4> accesses = accesses_for(load.getType(), load.getAlign());
        const bool is_signed = accesses.size() == 1 && llvm::any_of(load.users(), wants_sign);
        Parts words(word_count(load.getType()), builder().getInt32(0));
        for (const auto& [offset, bytes] : accesses) {
            llvm::Value* piece =
                builder().CreateAlignedLoad(builder().getIntNTy(8 * bytes), address(load.getPointerOperand(), offset),
                                            llvm::Align(bytes), !load.isSimple());
            piece = builder().CreateIntCast(piece, builder().getInt32Ty(), is_signed);
            words[offset / 4] = builder().CreateOr(words[offset / 4], builder().CreateShl(piece, 8 * (offset % 4)));
        }
        return as(load.getType(), words);
    }

    Parts visitStoreInst(llvm::StoreInst& store) {
        llvm::Value* value = store.getValueOperand();
        const Parts words = bits_of(value) % 8 == 0 ? words_of(value) : extended(value, false);
        for (const auto& [offset, bytes] : accesses_for(value->getType(), store.getAlign())) {
            llvm::Value* to = address(store.getPointerOperand(), offset);
            llvm::Value* piece = builder().CreateLShr(words[offset / 4], 8 * (offset % 4));
            // Past the builder's folding: legal IR has this instruction even on a constant.
            if (bytes < 4) piece = builder().Insert(new llvm::TruncInst(piece, builder().getIntNTy(8 * bytes)));
            builder().CreateAlignedStore(piece, to, llvm::Align(bytes), !store.isSimple());
        }
        return {};
    }

private:
    struct Access {
        unsigned offset;
        unsigned bytes;
    };

    /// `result` is `source` with its bits from `bits` up replaced by zeros or the sign.
    struct Extension {
        llvm::WeakTrackingVH result;
        llvm::WeakTrackingVH source;
        unsigned bits;
        bool is_signed;
    };

    [[nodiscard]] bool is_split(llvm::Type* type) const override {
        return type->isIntegerTy() && !type->isIntegerTy(1) && !type->isIntegerTy(32);
    }

    [[nodiscard]] bool needs_rewriting(const llvm::Instruction& instruction) const override {
        if (Splitter::needs_rewriting(instruction)) return true;
        if (const auto* load = llvm::dyn_cast<llvm::LoadInst>(&instruction)) {
            return load->getAlign() < 4 || load->isAtomic() || load->getType()->isIntegerTy(1);
        }
        if (const auto* store = llvm::dyn_cast<llvm::StoreInst>(&instruction)) {
            return store->getAlign() < 4 || store->isAtomic() || store->getValueOperand()->getType()->isIntegerTy(1);
        }
        if (llvm::isa<llvm::ICmpInst, llvm::IntToPtrInst>(instruction)) {
            return instruction.getOperand(0)->getType()->isIntegerTy(1);
        }
        return instruction.getType()->isIntegerTy(1) && !instruction.isBitwiseLogicOp() &&
               llvm::isa<llvm::BinaryOperator, llvm::TruncInst, llvm::PtrToIntInst>(instruction);
    }

    [[nodiscard]] unsigned bits_of(const llvm::Value* value) const {
        return data_layout().getTypeSizeInBits(value->getType());
    }

    [[nodiscard]] std::size_t word_count(llvm::Type* type) const {
        return llvm::divideCeil(data_layout().getTypeSizeInBits(type), 32);
    }

    [[nodiscard]] Layout layout_of(llvm::Type* type) const override {
        Layout layout;
        const unsigned width = type->getIntegerBitWidth();
        for (unsigned bit = 0; bit < width; bit += 32) {
            layout.push_back({llvm::Type::getInt32Ty(type->getContext()), bit, std::min(32U, width - bit)});
        }
        return layout;
    }

    /// Small negative constants stay small, for the sake of the chip's immediates.
    Parts split_constant(llvm::Constant& constant) override {
        const std::size_t count = word_count(constant.getType());
        const auto* integer = llvm::dyn_cast<llvm::ConstantInt>(&constant);
        const llvm::APInt value =
            integer == nullptr ? llvm::APInt(32 * count, 0) : integer->getValue().sext(32 * count);
        Parts words;
        for (unsigned i = 0; i < count; ++i) words.push_back(builder().getInt(value.extractBits(32, 32 * i)));
        return words;
    }

    Parts rewrite(llvm::Instruction& instruction) override { return InstVisitor::visit(instruction); }

    /// Any scalar as words.
    Parts words_of(llvm::Value* value) {
        llvm::Type* word = builder().getInt32Ty();
        if (llvm::isa<llvm::UndefValue>(value)) return Parts(word_count(value->getType()), builder().getInt32(0));
        if (is_split(value->getType())) return parts_of(value);
        return {bits_of(value) == 1 ? builder().CreateZExt(value, word)
                                    : builder().CreateBitOrPointerCast(value, word)};
    }

    /// The parts of a value of this type, from words that are cut short or padded with zeros.
    Parts as(llvm::Type* type, Parts words) {
        words.resize(word_count(type), builder().getInt32(0));
        if (type->isIntegerTy(1)) return {builder().CreateIsNotNull(builder().CreateAnd(words[0], 1))};
        if (!is_split(type)) return {builder().CreateBitOrPointerCast(words[0], type)};
        return words;
    }

    [[nodiscard]] bool is_extended(const llvm::Value* word, unsigned bits, bool is_signed) const {
        return (is_signed ? llvm::ComputeMaxSignificantBits(word, data_layout())
                          : llvm::computeKnownBits(word, data_layout()).countMaxActiveBits()) <= bits;
    }

    /// The words of a value, with no garbage in the last.
    Parts extended(llvm::Value* value, bool is_signed) {
        if (bits_of(value) == 1) return {builder().CreateIntCast(value, builder().getInt32Ty(), is_signed)};
        Parts words = words_of(value);
        const unsigned bits = bits_of(value) % 32;
        llvm::Value* source = words.back();
        if (bits == 0 || is_extended(source, bits, is_signed)) return words;
        words.back() = is_signed ? builder().CreateAShr(builder().CreateShl(source, 32 - bits), 32 - bits)
                                 : builder().CreateAnd(source, llvm::APInt::getLowBitsSet(32, bits));
        if (llvm::isa<llvm::Instruction>(words.back()) && words.back() == builder().GetInsertPoint()->getPrevNode()) {
            extensions_.push_back({words.back(), source, bits, is_signed});
        }
        return words;
    }

    /// Now that the phis are whole, more values can be seen to need no extending.
    void polish() override {
        for (const Extension& extension : extensions_) {
            auto* result = llvm::dyn_cast<llvm::Instruction>(extension.result);
            auto* source = llvm::dyn_cast<llvm::Instruction>(extension.source);
            if (result != nullptr && source != nullptr && result != source &&
                is_extended(source, extension.bits, extension.is_signed)) {
                result->replaceAllUsesWith(source);
            }
        }
    }

    /// The fewest naturally aligned accesses that cover a value.
    llvm::SmallVector<Access, 4> accesses_for(llvm::Type* type, llvm::Align alignment) const {
        llvm::SmallVector<Access, 4> accesses;
        const unsigned size = data_layout().getTypeStoreSize(type);
        for (unsigned offset = 0; offset < size; offset += accesses.back().bytes) {
            const unsigned aligned = llvm::commonAlignment(alignment, offset).value();
            accesses.push_back({offset, std::min({4U, aligned, llvm::bit_floor(size - offset)})});
        }
        return accesses;
    }

    llvm::Value* address(llvm::Value* base, unsigned offset) {
        return builder().CreatePtrAdd(base, builder().getInt32(offset));
    }

    std::vector<Extension> extensions_;
};

}  // namespace

void legalise_integers(llvm::Function& kernel) {
    expand_constant_expressions(kernel);
    IntegerLegaliser(kernel).run();
}

}  // namespace qpulab::middle
