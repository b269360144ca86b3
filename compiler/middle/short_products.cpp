#include "compiler/middle/short_products.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/Support/KnownBits.h>

#include <array>
#include <vector>

#include "compiler/middle/loop_analyses.h"

namespace qpulab::middle {
namespace {

constexpr std::array short_factor_marks{"qpulab.short_left", "qpulab.short_right"};

}  // namespace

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
