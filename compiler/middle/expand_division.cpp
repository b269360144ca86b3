#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/DivisionByConstantInfo.h>
#include <llvm/Support/KnownBits.h>

#include <cmath>

#include "compiler/middle/expand.h"
#include "compiler/middle/legal_ir.h"
#include "compiler/middle/words.h"

namespace qpulab::middle {
namespace {

const llvm::DataLayout& layout_at(const llvm::IRBuilderBase& builder) {
    return builder.GetInsertBlock()->getDataLayout();
}

/// One mul24 and a shift, if some multiplier is exact for every dividend up to `most`.
llvm::Value* divide_by_short_product(llvm::IRBuilderBase& builder, llvm::Value* dividend, std::uint64_t most,
                                     std::uint64_t divisor) {
    constexpr std::uint64_t operand_limit = 1U << 24;
    for (unsigned shift = 0; shift < 32; ++shift) {
        const std::uint64_t power = std::uint64_t{1} << shift;
        const std::uint64_t multiplier = llvm::divideCeil(power, divisor);
        if (most >= operand_limit || multiplier >= operand_limit || most * multiplier > UINT32_MAX) break;
        if (most * (multiplier * divisor - power) < power) {
            return builder.CreateLShr(builder.CreateMul(dividend, builder.getInt32(multiplier)), shift);
        }
    }
    return nullptr;
}

/// Granlund and Montgomery, "Division by Invariant Integers using Multiplication", PLDI 1994.
llvm::Value* divide_by_constant(llvm::IRBuilderBase& builder, llvm::Value* dividend, const llvm::APInt& most,
                                const llvm::APInt& divisor) {
    if (most.ult(divisor)) return builder.getInt32(0);
    if (divisor.isNegative()) {
        return builder.CreateZExt(builder.CreateICmpUGE(dividend, builder.getInt(divisor)), builder.getInt32Ty());
    }
    if (auto* quotient = divide_by_short_product(builder, dividend, most.getZExtValue(), divisor.getZExtValue())) {
        return quotient;
    }
    const auto magic = llvm::UnsignedDivisionByConstantInfo::get(divisor, most.countLeadingZeros());
    llvm::Value* quotient =
        multiply_high(builder, builder.CreateLShr(dividend, magic.PreShift), builder.getInt(magic.Magic));
    if (magic.IsAdd)
        quotient = builder.CreateAdd(builder.CreateLShr(builder.CreateSub(dividend, quotient), 1), quotient);
    return builder.CreateLShr(quotient, magic.PostShift);
}

/// On i32 or i64, where the dividend is at most `most`.
llvm::Value* divide_unsigned(llvm::IRBuilderBase& builder, bool wants_remainder, llvm::Value* dividend,
                             llvm::Value* divisor, const llvm::APInt& most) {
    const auto* constant = llvm::dyn_cast<llvm::ConstantInt>(divisor);
    if (constant != nullptr && constant->getValue().isPowerOf2()) {
        return wants_remainder ? builder.CreateAnd(dividend, constant->getValue() - 1)
                               : builder.CreateLShr(dividend, constant->getValue().logBase2());
    }
    llvm::Type* type = dividend->getType();
    const llvm::StringRef name = wants_remainder ? "__expand_urem_" : "__expand_udiv_";
    if (type->isIntegerTy(64)) {
        if (!most.isIntN(32) || llvm::computeKnownBits(divisor, layout_at(builder)).countMaxActiveBits() > 32) {
            return call_library(builder, name + "64", type, {dividend, divisor});
        }
        const auto low = [&](llvm::Value* value) { return builder.CreateTrunc(value, builder.getInt32Ty()); };
        return builder.CreateZExt(
            divide_unsigned(builder, wants_remainder, low(dividend), low(divisor), most.trunc(32)), type);
    }
    if (constant != nullptr && !constant->isZero()) {
        llvm::Value* quotient = divide_by_constant(builder, dividend, most, constant->getValue());
        return wants_remainder ? builder.CreateSub(dividend, builder.CreateMul(quotient, divisor)) : quotient;
    }
    const char* bits = most.isIntN(11) ? "11" : most.isIntN(18) ? "18" : "32";
    return call_library(builder, name + bits, type, {dividend, divisor});
}

/// Rounding toward zero is a shift once negative dividends are biased.
llvm::Value* divide_signed_by_power(llvm::IRBuilderBase& builder, bool wants_remainder, llvm::Value* dividend,
                                    const llvm::APInt& divisor) {
    const unsigned top = divisor.getBitWidth() - 1;
    llvm::Value* bias = divisor == 2 ? builder.CreateLShr(dividend, top)
                                     : builder.CreateAnd(builder.CreateAShr(dividend, top), divisor - 1);
    llvm::Value* biased = builder.CreateAdd(dividend, bias);
    return wants_remainder ? builder.CreateSub(dividend, builder.CreateAnd(biased, -divisor))
                           : builder.CreateAShr(biased, divisor.logBase2());
}

llvm::Value* divide_signed(llvm::IRBuilderBase& builder, bool wants_remainder, llvm::Value* dividend,
                           llvm::Value* divisor) {
    const auto* constant = llvm::dyn_cast<llvm::ConstantInt>(divisor);
    if (constant != nullptr && !constant->isNegative() && constant->getValue().isPowerOf2()) {
        return divide_signed_by_power(builder, wants_remainder, dividend, constant->getValue());
    }
    const unsigned width = dividend->getType()->getIntegerBitWidth();
    const auto sign_of = [&](llvm::Value* value) -> llvm::Value* {
        if (llvm::isKnownNonNegative(value, layout_at(builder))) return builder.getIntN(width, 0);
        return builder.CreateAShr(value, width - 1);
    };
    const auto with_sign = [&](llvm::Value* value, llvm::Value* sign) {
        return builder.CreateSub(builder.CreateXor(value, sign), sign);
    };
    llvm::Value* dividend_sign = sign_of(dividend);
    llvm::Value* divisor_sign = sign_of(divisor);
    const auto most =
        llvm::APInt::getOneBitSet(width, llvm::ComputeMaxSignificantBits(dividend, layout_at(builder)) - 1);
    llvm::Value* magnitude = divide_unsigned(builder, wants_remainder, with_sign(dividend, dividend_sign),
                                             with_sign(divisor, divisor_sign), most);
    return with_sign(magnitude, wants_remainder ? dividend_sign : builder.CreateXor(dividend_sign, divisor_sign));
}

/// The reciprocal rounded away from zero, if it is then within 2^-24 of the truth. A product with it is less than
/// 1 ulp too large, so truncating gives the exact quotient whenever that is a float.
std::optional<float> close_reciprocal(float divisor) {
    float reciprocal = 1.0F / divisor;
    const auto excess = [&] { return static_cast<double>(reciprocal) * static_cast<double>(divisor) - 1.0; };
    if (excess() < 0.0) reciprocal = std::nextafter(reciprocal, 2.0F * reciprocal);
    if (!std::isnormal(divisor) || !std::isnormal(reciprocal) || excess() > 0x1p-24) return std::nullopt;
    return reciprocal;
}

}  // namespace

llvm::Value* expand_integer_division(llvm::IRBuilderBase& builder, llvm::BinaryOperator& division) {
    const unsigned opcode = division.getOpcode();
    const bool is_signed = opcode == llvm::Instruction::SDiv || opcode == llvm::Instruction::SRem;
    const bool wants_remainder = opcode == llvm::Instruction::URem || opcode == llvm::Instruction::SRem;
    const unsigned width = division.getType()->getIntegerBitWidth();
    if (width > 64) fail_as_unsupported(division);

    llvm::Type* type = builder.getIntNTy(width <= 32 ? 32 : 64);
    llvm::Value* dividend = builder.CreateIntCast(division.getOperand(0), type, is_signed);
    llvm::Value* divisor = builder.CreateIntCast(division.getOperand(1), type, is_signed);
    llvm::Value* result = is_signed
                              ? divide_signed(builder, wants_remainder, dividend, divisor)
                              : divide_unsigned(builder, wants_remainder, dividend, divisor,
                                                llvm::computeKnownBits(dividend, layout_at(builder)).getMaxValue());
    return builder.CreateTrunc(result, division.getType());
}

llvm::Value* expand_float_division(llvm::IRBuilderBase& builder, llvm::BinaryOperator& division) {
    llvm::Value* dividend = division.getOperand(0);
    llvm::Value* divisor = division.getOperand(1);
    if (const auto* constant = llvm::dyn_cast<llvm::ConstantFP>(divisor)) {
        if (const std::optional<float> reciprocal = close_reciprocal(constant->getValue().convertToFloat())) {
            return builder.CreateFMul(dividend, llvm::ConstantFP::get(division.getType(), *reciprocal));
        }
    }
    return call_library(builder, division.hasApproxFunc() ? "__expand_fdiv_relaxed" : "__expand_fdiv",
                        division.getType(), {dividend, divisor});
}

}  // namespace qpulab::middle
