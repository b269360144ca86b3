#include "compiler/middle/words.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/KnownBits.h>

namespace qpulab::middle {
namespace {

unsigned active_bits(const llvm::IRBuilderBase& builder, const llvm::Value* word) {
    return llvm::computeKnownBits(word, builder.GetInsertBlock()->getDataLayout()).countMaxActiveBits();
}

/// The low word of a product. The upper word of a sign extension is 0 or -1, which needs no multiplier.
llvm::Value* multiply_low(llvm::IRBuilderBase& builder, llvm::Value* a, llvm::Value* b) {
    const auto is_sign = [&](const llvm::Value* word) {
        return llvm::ComputeNumSignBits(word, builder.GetInsertBlock()->getDataLayout()) == 32;
    };
    return is_sign(a) || is_sign(b) ? builder.CreateNeg(builder.CreateAnd(a, b)) : builder.CreateMul(a, b);
}

/// Adds a word into `total` at a position, and carries upward.
void add_at(llvm::IRBuilderBase& builder, Parts& total, std::size_t position, llvm::Value* word) {
    for (; position < total.size(); ++position) {
        total[position] = builder.CreateAdd(total[position], word);
        if (position + 1 == total.size()) break;
        word = builder.CreateZExt(builder.CreateICmpULT(total[position], word), builder.getInt32Ty());
    }
}

}  // namespace

// Products of 16-bit halves, each of which the back end sees to be one mul24.
llvm::Value* multiply_high(llvm::IRBuilderBase& builder, llvm::Value* a, llvm::Value* b) {
    if (active_bits(builder, a) + active_bits(builder, b) <= 32) return builder.getInt32(0);
    const auto low = [&](llvm::Value* word) { return builder.CreateAnd(word, 0xffff); };
    const auto high = [&](llvm::Value* word) -> llvm::Value* {
        return active_bits(builder, word) <= 16 ? builder.getInt32(0) : builder.CreateLShr(word, 16);
    };
    llvm::Value* a_low = low(a);
    llvm::Value* a_high = high(a);
    llvm::Value* b_low = low(b);
    llvm::Value* b_high = high(b);
    llvm::Value* lowest = high(builder.CreateMul(a_low, b_low));
    llvm::Value* first = builder.CreateAdd(builder.CreateMul(a_high, b_low), lowest);
    llvm::Value* crossed = builder.CreateMul(a_low, b_high);
    llvm::Value* second = high(builder.CreateAdd(crossed, low(first)));
    llvm::Value* highest = builder.CreateMul(a_high, b_high);
    return builder.CreateAdd(builder.CreateAdd(highest, high(first)), second);
}

Parts add_words(llvm::IRBuilderBase& builder, const Parts& a, const Parts& b) {
    Parts total = a;
    for (std::size_t i = b.size(); i-- > 0;) add_at(builder, total, i, b[i]);
    return total;
}

Parts subtract_words(llvm::IRBuilderBase& builder, const Parts& a, const Parts& b) {
    Parts difference;
    for (std::size_t i = 0; i < a.size(); ++i) {
        difference.push_back(builder.CreateSub(a[i], b[i]));
        if (i == 0) continue;
        llvm::Value* borrow = compare_words(builder, llvm::CmpInst::ICMP_ULT, Parts(a.begin(), a.begin() + i),
                                            Parts(b.begin(), b.begin() + i));
        difference[i] = builder.CreateSub(difference[i], builder.CreateZExt(borrow, builder.getInt32Ty()));
    }
    return difference;
}

Parts multiply_words(llvm::IRBuilderBase& builder, const Parts& a, const Parts& b) {
    Parts total(a.size(), builder.getInt32(0));
    for (std::size_t i = 0; i < a.size(); ++i) {
        for (std::size_t j = 0; i + j < a.size(); ++j) {
            add_at(builder, total, i + j, multiply_low(builder, a[i], b[j]));
            if (i + j + 1 < a.size()) add_at(builder, total, i + j + 1, multiply_high(builder, a[i], b[j]));
        }
    }
    return total;
}

Parts shift_words(llvm::IRBuilderBase& builder, llvm::Instruction::BinaryOps opcode, const Parts& value,
                  llvm::Value* amount) {
    if (value.size() == 1) return {builder.CreateBinOp(opcode, value[0], amount)};

    // Ordered so that bits move toward the front, whichever way the shift goes.
    const bool is_left = opcode == llvm::Instruction::Shl;
    Parts words = is_left ? Parts(llvm::reverse(value)) : value;
    llvm::Value* fill = opcode == llvm::Instruction::AShr ? builder.CreateAShr(value.back(), 31) : builder.getInt32(0);
    const auto forward = is_left ? llvm::Instruction::Shl : llvm::Instruction::LShr;
    const auto backward = is_left ? llvm::Instruction::LShr : llvm::Instruction::Shl;

    llvm::Value* bits = builder.CreateAnd(amount, 31);
    const auto spill_from = [&](llvm::Value* word) -> llvm::Value* {
        if (const auto* constant = llvm::dyn_cast<llvm::ConstantInt>(bits)) {
            if (constant->isZero()) return bits;
            return builder.CreateBinOp(backward, word, builder.getInt32(32 - constant->getZExtValue()));
        }
        // In two steps, since a shift by 32 is undefined.
        llvm::Value* stepped = builder.CreateBinOp(backward, word, builder.getInt32(1));
        return builder.CreateBinOp(backward, stepped, builder.CreateXor(bits, 31));
    };
    for (std::size_t i = 0; i + 1 < words.size(); ++i) {
        llvm::Value* kept = builder.CreateBinOp(forward, words[i], bits);
        words[i] = builder.CreateOr(kept, spill_from(words[i + 1]));
    }
    words.back() = builder.CreateBinOp(opcode, words.back(), bits);

    for (std::size_t step = 1; step < words.size(); step *= 2) {
        llvm::Value* moves = builder.CreateIsNotNull(builder.CreateAnd(amount, 32 * step));
        for (std::size_t i = 0; i < words.size(); ++i) {
            words[i] = builder.CreateSelect(moves, i + step < words.size() ? words[i + step] : fill, words[i]);
        }
    }
    return is_left ? Parts(llvm::reverse(words)) : words;
}

llvm::Value* compare_words(llvm::IRBuilderBase& builder, llvm::CmpInst::Predicate predicate, const Parts& a,
                           const Parts& b) {
    if (a.size() == 1) return builder.CreateICmp(predicate, a[0], b[0]);
    if (llvm::CmpInst::isEquality(predicate)) {
        llvm::Value* differences = builder.getInt32(0);
        for (const auto& [x, y] : llvm::zip(a, b)) differences = builder.CreateOr(differences, builder.CreateXor(x, y));
        return builder.CreateICmp(predicate, differences, builder.getInt32(0));
    }
    llvm::Value* below = compare_words(builder, llvm::ICmpInst::getUnsignedPredicate(predicate),
                                       Parts(a.begin(), a.end() - 1), Parts(b.begin(), b.end() - 1));
    if (const auto* decided = llvm::dyn_cast<llvm::ConstantInt>(below)) {
        return builder.CreateICmp(decided->isOne() ? llvm::CmpInst::getNonStrictPredicate(predicate)
                                                   : llvm::CmpInst::getStrictPredicate(predicate),
                                  a.back(), b.back());
    }
    llvm::Value* is_tied = builder.CreateICmpEQ(a.back(), b.back());
    return builder.CreateSelect(is_tied, below, builder.CreateICmp(predicate, a.back(), b.back()));
}

}  // namespace qpulab::middle
