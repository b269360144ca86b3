#include "compiler/middle/ranges.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/PatternMatch.h>
#include <llvm/Support/KnownBits.h>

#include "compiler/middle/loop_analyses.h"

namespace qpulab::middle {
namespace {

constexpr unsigned multiplier_bits = 24;
constexpr std::array short_factor_marks{"qpulab.short_left", "qpulab.short_right"};

llvm::Value* cheaper_form(llvm::Instruction& instruction) {
    using namespace llvm::PatternMatch;
    // Adding zero only tidies a negative zero, a denormal or a NaN, and the chip's next addition does that too.
    const auto adds = [](const llvm::User* user) {
        return match(user, m_FAdd(m_Value(), m_Value())) && !match(user, m_FAdd(m_Value(), m_AnyZeroFP()));
    };
    if (llvm::Value* term = nullptr;
        match(&instruction, m_FAdd(m_Value(term), m_AnyZeroFP())) && llvm::all_of(instruction.users(), adds))
        return term;

    auto* extreme = llvm::dyn_cast<llvm::MinMaxIntrinsic>(&instruction);
    const auto is_not_negative = [&](const llvm::Value* value) {
        return llvm::isKnownNonNegative(value, instruction.getDataLayout());
    };
    if (extreme == nullptr || extreme->isSigned() || !llvm::all_of(extreme->args(), is_not_negative)) return nullptr;
    const auto id = extreme->getIntrinsicID() == llvm::Intrinsic::umin ? llvm::Intrinsic::smin : llvm::Intrinsic::smax;
    return llvm::IRBuilder<>(extreme).CreateBinaryIntrinsic(id, extreme->getLHS(), extreme->getRHS());
}

}  // namespace

void use_cheaper_operations(llvm::Function& kernel) {
    for (llvm::Instruction& instruction : llvm::make_early_inc_range(llvm::instructions(kernel))) {
        if (llvm::Value* cheaper = cheaper_form(instruction)) {
            instruction.replaceAllUsesWith(cheaper);
            instruction.eraseFromParent();
        }
    }
}

void mark_short_factors(llvm::Function& kernel, const Remark& remark) {
    const auto is_wide = [&](const llvm::Value* value) {
        return llvm::computeKnownBits(value, kernel.getDataLayout()).countMaxActiveBits() > multiplier_bits;
    };
    std::vector<llvm::Instruction*> products;
    for (llvm::Instruction& instruction : llvm::instructions(kernel)) {
        if (instruction.getOpcode() == llvm::Instruction::Mul && llvm::any_of(instruction.operand_values(), is_wide))
            products.push_back(&instruction);
    }
    if (products.empty()) return;
    LoopAnalyses analyses(kernel);
    for (llvm::Instruction* product : products) {
        unsigned wide_factors = 0;
        for (const llvm::Use& factor : product->operands()) {
            if (!is_wide(factor)) continue;
            const llvm::APInt most = analyses.evolution.getUnsignedRangeMax(analyses.evolution.getSCEV(factor));
            if (most.getActiveBits() <= multiplier_bits) {
                product->setMetadata(short_factor_marks.at(factor.getOperandNo()),
                                     llvm::MDNode::get(kernel.getContext(), {}));
            } else {
                ++wide_factors;
            }
        }
        remark(*product, wide_factors == 0 ? "one mul24 makes this product"
                                           : "more than one mul24: a factor may be negative, or have over 24 bits");
    }
}

bool is_short_factor(const llvm::Instruction& product, unsigned operand) {
    return product.hasMetadata(short_factor_marks.at(operand));
}

}  // namespace qpulab::middle
