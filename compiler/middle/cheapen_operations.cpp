#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/PatternMatch.h>

#include "compiler/middle/passes.h"

namespace qpulab::middle {
namespace {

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

void cheapen_operations(llvm::Function& kernel) {
    for (llvm::Instruction& instruction : llvm::make_early_inc_range(llvm::instructions(kernel))) {
        if (llvm::Value* cheaper = cheaper_form(instruction)) {
            instruction.replaceAllUsesWith(cheaper);
            instruction.eraseFromParent();
        }
    }
}

}  // namespace qpulab::middle
