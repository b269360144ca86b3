#include <llvm/Analysis/InstSimplifyFolder.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>

#include "compiler/middle/expand.h"
#include "compiler/middle/inline.h"
#include "compiler/middle/legal_ir.h"
#include "compiler/middle/passes.h"
#include "compiler/middle/primitives.h"

namespace qpulab::middle {
namespace {

llvm::Value* expand_to_float(llvm::IRBuilderBase& builder, llvm::Instruction& conversion) {
    llvm::Value* source = conversion.getOperand(0);
    const llvm::DataLayout& layout = conversion.getDataLayout();
    const bool is_signed = conversion.getOpcode() == llvm::Instruction::SIToFP || conversion.hasNonNeg();
    const unsigned bits = is_signed ? llvm::ComputeMaxSignificantBits(source, layout)
                                    : llvm::computeKnownBits(source, layout).countMaxActiveBits();
    if (bits > 64) fail_as_unsupported(conversion);
    source = builder.CreateIntCast(source, builder.getIntNTy(bits <= 32 ? 32 : 64), is_signed);
    if (bits > 32) {
        return call_library(builder, is_signed ? "__expand_sitofp_64" : "__expand_uitofp_64", builder.getFloatTy(),
                            source);
    }
    if (bits == 32 && !is_signed) return call_library(builder, "__expand_uitofp_32", builder.getFloatTy(), source);
    return make_call(builder, Primitive::itof, {source});
}

llvm::Value* expand_to_integer(llvm::IRBuilderBase& builder, llvm::Instruction& conversion) {
    llvm::Value* source = conversion.getOperand(0);
    const bool is_signed = conversion.getOpcode() == llvm::Instruction::FPToSI;
    const unsigned bits = conversion.getType()->getIntegerBitWidth();
    if (bits > 64) fail_as_unsupported(conversion);
    llvm::Value* result = nullptr;
    if (bits > 32) {
        result = call_library(builder, is_signed ? "__expand_fptosi_64" : "__expand_fptoui_64", builder.getInt64Ty(),
                              source);
    } else if (bits == 32 && !is_signed) {
        result = call_library(builder, "__expand_fptoui_32", builder.getInt32Ty(), source);
    } else {
        result = make_call(builder, Primitive::ftoi, {source});
    }
    return builder.CreateTrunc(result, conversion.getType());
}

/// The chip's arithmetic never gives NaN, whatever its operands.
bool is_never_nan(const llvm::Value* value, unsigned depth = 4) {
    if (const auto* constant = llvm::dyn_cast<llvm::ConstantFP>(value)) return !constant->isNaN();
    const auto* instruction = llvm::dyn_cast<llvm::Instruction>(value);
    if (instruction == nullptr) return false;
    const auto holds_for = [&](auto&& operands) {
        return depth > 0 &&
               llvm::all_of(operands, [&](const llvm::Value* each) { return is_never_nan(each, depth - 1); });
    };
    if (const auto* call = llvm::dyn_cast<llvm::IntrinsicInst>(instruction)) {
        return llvm::is_contained({llvm::Intrinsic::fabs, llvm::Intrinsic::minnum, llvm::Intrinsic::maxnum},
                                  call->getIntrinsicID()) &&
               holds_for(call->args());
    }
    if (llvm::isa<llvm::SelectInst>(instruction)) return holds_for(llvm::drop_begin(instruction->operands()));
    if (llvm::isa<llvm::PHINode>(instruction)) return holds_for(instruction->operands());
    return llvm::is_contained({llvm::Instruction::FAdd, llvm::Instruction::FSub, llvm::Instruction::FMul},
                              instruction->getOpcode()) ||
           called_primitive(*instruction) == Primitive::itof;
}

/// The chip's comparisons know nothing of NaN, so a test for one looks at the bits.
llvm::Value* expand_nan_test(llvm::IRBuilderBase& builder, llvm::FCmpInst& test) {
    const llvm::CmpInst::Predicate predicate = test.getPredicate();
    llvm::Value* a = test.getOperand(0);
    llvm::Value* b = test.getOperand(1);
    // This is how LLVM writes isinf and isfinite.
    if (const auto* limit = llvm::dyn_cast<llvm::ConstantFP>(b); limit != nullptr && limit->isInfinity()) {
        const auto [tested, classes] = llvm::fcmpToClassTest(predicate, *test.getFunction(), a, b);
        if (tested != nullptr) return builder.createIsFPClass(tested, classes);
    }
    const bool is_about_nan = predicate == llvm::CmpInst::FCMP_ORD || predicate == llvm::CmpInst::FCMP_UNO ||
                              predicate == llvm::CmpInst::FCMP_TRUE || predicate == llvm::CmpInst::FCMP_FALSE || a == b;
    if (!is_about_nan) return nullptr;
    const auto is_nan = [&](llvm::Value* value) -> llvm::Value* {
        if (is_never_nan(value)) return builder.getFalse();
        llvm::Value* bits = builder.CreateAnd(builder.CreateBitCast(value, builder.getInt32Ty()), INT32_MAX);
        return builder.CreateICmpSGT(bits, builder.getInt32(0x7f800000));
    };
    // A predicate is a set of outcomes, one bit for each.
    const bool if_nan = (predicate & llvm::CmpInst::FCMP_UNO) != 0;
    const bool otherwise = (predicate & llvm::CmpInst::FCMP_OEQ) != 0;
    if (if_nan == otherwise) return builder.getInt1(if_nan);
    return builder.CreateXor(builder.CreateOr(is_nan(a), is_nan(b)), builder.getInt1(otherwise));
}

/// Lets a constant divisor's share of an expansion be done at compile time.
llvm::Value* fold_primitive(llvm::IRBuilderBase& builder, llvm::CallInst& call) {
    const std::optional<Primitive> primitive = called_primitive(call);
    if (primitive == Primitive::recip) {
        const auto* constant = llvm::dyn_cast<llvm::ConstantFP>(call.getArgOperand(0));
        if (constant == nullptr || !constant->getValue().isNormal()) return nullptr;
        return llvm::ConstantFP::get(call.getType(), 1.0F / constant->getValue().convertToFloat());
    }
    if (primitive == Primitive::mul24 && llvm::all_of(call.args(), llvm::IsaPred<llvm::ConstantInt>)) {
        return builder.CreateMul(builder.CreateAnd(call.getArgOperand(0), 0xffffff),
                                 builder.CreateAnd(call.getArgOperand(1), 0xffffff));
    }
    return nullptr;
}

bool is_hint(const llvm::Instruction& instruction) {
    const auto* call = llvm::dyn_cast<llvm::IntrinsicInst>(&instruction);
    if (call == nullptr || !call->getType()->isVoidTy()) return false;
    return call->isAssumeLikeIntrinsic() || call->getIntrinsicID() == llvm::Intrinsic::donothing ||
           call->getIntrinsicID() == llvm::Intrinsic::prefetch;
}

bool uses_other_floats(const llvm::Instruction& instruction) {
    const auto is_other = [](const llvm::Value* value) {
        return value->getType()->isFloatingPointTy() && !value->getType()->isFloatTy();
    };
    return is_other(&instruction) || llvm::any_of(instruction.operand_values(), is_other);
}

llvm::Value* replacement_for(llvm::IRBuilderBase& builder, llvm::Instruction& instruction) {
    if (uses_other_floats(instruction)) fail_as_unsupported(instruction);
    if (auto* call = llvm::dyn_cast<llvm::IntrinsicInst>(&instruction)) return expand_intrinsic(builder, *call);
    if (instruction.isIntDivRem())
        return expand_integer_division(builder, llvm::cast<llvm::BinaryOperator>(instruction));
    switch (instruction.getOpcode()) {
        case llvm::Instruction::FDiv:
            return expand_float_division(builder, llvm::cast<llvm::BinaryOperator>(instruction));
        case llvm::Instruction::FRem:
            return call_library(builder, "_Z4fmodff", instruction.getType(),
                                {instruction.getOperand(0), instruction.getOperand(1)});
        case llvm::Instruction::SIToFP:
        case llvm::Instruction::UIToFP:
            return expand_to_float(builder, instruction);
        case llvm::Instruction::FPToSI:
        case llvm::Instruction::FPToUI:
            return expand_to_integer(builder, instruction);
        case llvm::Instruction::FCmp:
            return expand_nan_test(builder, llvm::cast<llvm::FCmpInst>(instruction));
        case llvm::Instruction::Fence:
            return make_call(builder, Primitive::fence);
        case llvm::Instruction::Call:
            return fold_primitive(builder, llvm::cast<llvm::CallInst>(instruction));
        default:
            return nullptr;
    }
}

/// Returns whether anything changed.
bool expand_once(llvm::Function& kernel) {
    llvm::IRBuilder<llvm::InstSimplifyFolder> builder(kernel.getContext(),
                                                      llvm::InstSimplifyFolder(kernel.getDataLayout()));
    bool changed = false;
    for (llvm::Instruction& instruction : llvm::make_early_inc_range(llvm::instructions(kernel))) {
        if (!is_hint(instruction)) {
            builder.SetInsertPoint(&instruction);
            llvm::Value* replacement = replacement_for(builder, instruction);
            if (replacement == nullptr) continue;
            instruction.replaceAllUsesWith(replacement);
        }
        instruction.eraseFromParent();
        changed = true;
    }
    return changed;
}

}  // namespace

llvm::Value* call_library(llvm::IRBuilderBase& builder, const llvm::Twine& name, llvm::Type* result,
                          llvm::ArrayRef<llvm::Value*> operands) {
    const auto types = llvm::to_vector(llvm::map_range(operands, [](llvm::Value* value) { return value->getType(); }));
    llvm::Module& module = *builder.GetInsertBlock()->getModule();
    return builder.CreateCall(module.getOrInsertFunction(name.str(), llvm::FunctionType::get(result, types, false)),
                              operands);
}

void expand_operations(llvm::Function& kernel) {
    // An expansion, or the library code that it calls, may hold more to expand.
    do {
        inline_library_calls(kernel);
        scalarise(kernel);
    } while (expand_once(kernel));
    keep_only(*kernel.getParent(), &kernel);
}

}  // namespace qpulab::middle
