#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>

#include <array>

#include "compiler/middle/expand.h"
#include "compiler/middle/legal_ir.h"
#include "compiler/middle/primitives.h"

namespace qpulab::middle {
namespace {

namespace intrinsic = llvm::Intrinsic;
using llvm::APInt;
using llvm::IRBuilderBase;
using llvm::Value;

struct LibraryIntrinsic {
    intrinsic::ID id;
    const char* function;
};

constexpr std::array<LibraryIntrinsic, 20> library_intrinsics{{
    {intrinsic::floor, "__expand_floor"},
    {intrinsic::ceil, "__expand_ceil"},
    {intrinsic::trunc, "__expand_trunc"},
    {intrinsic::round, "__expand_round"},
    {intrinsic::rint, "__expand_rint"},
    {intrinsic::nearbyint, "__expand_rint"},
    {intrinsic::roundeven, "__expand_rint"},
    {intrinsic::sin, "_Z3sinf"},
    {intrinsic::cos, "_Z3cosf"},
    {intrinsic::tan, "_Z3tanf"},
    {intrinsic::exp, "_Z3expf"},
    {intrinsic::exp2, "_Z4exp2f"},
    {intrinsic::exp10, "_Z5exp10f"},
    {intrinsic::log, "_Z3logf"},
    {intrinsic::log2, "_Z4log2f"},
    {intrinsic::log10, "_Z5log10f"},
    {intrinsic::pow, "_Z3powff"},
    {intrinsic::powi, "_Z4pownfi"},
    {intrinsic::ldexp, "_Z5ldexpfi"},
    {intrinsic::fma, "_Z3fmafff"},
}};

unsigned width_of(const Value* value) { return value->getType()->getScalarSizeInBits(); }

/// `pattern` repeated to fill the value's width.
Value* repeated(const Value* like, const APInt& pattern) {
    const unsigned width = width_of(like);
    return llvm::ConstantInt::get(like->getType(),
                                  APInt::getSplat(std::max(width, pattern.getBitWidth()), pattern).trunc(width));
}

Value* low_word(IRBuilderBase& builder, Value* value) { return builder.CreateTrunc(value, builder.getInt32Ty()); }

Value* above_low_word(IRBuilderBase& builder, Value* value) {
    return builder.CreateTrunc(builder.CreateLShr(value, 32), builder.getIntNTy(width_of(value) - 32));
}

Value* leading_zeros(IRBuilderBase& builder, Value* value) {
    const unsigned width = width_of(value);
    if (width <= 32) {
        Value* count = builder.CreateBinaryIntrinsic(intrinsic::ctlz, builder.CreateZExt(value, builder.getInt32Ty()),
                                                     builder.getFalse());
        return builder.CreateSub(count, builder.getInt32(32 - width));
    }
    Value* high = above_low_word(builder, value);
    Value* from_low = builder.CreateAdd(leading_zeros(builder, low_word(builder, value)), builder.getInt32(width - 32));
    return builder.CreateSelect(builder.CreateIsNull(high), from_low, leading_zeros(builder, high));
}

Value* trailing_zeros(IRBuilderBase& builder, Value* value) {
    const unsigned width = width_of(value);
    Value* below = builder.CreateAnd(builder.CreateNot(value), builder.CreateSub(value, builder.getIntN(width, 1)));
    return builder.CreateSub(builder.getInt32(width), leading_zeros(builder, below));
}

Value* population(IRBuilderBase& builder, Value* value) {
    const unsigned width = width_of(value);
    if (width > 32) {
        return builder.CreateAdd(population(builder, low_word(builder, value)),
                                 population(builder, above_low_word(builder, value)));
    }
    Value* sums = builder.CreateZExt(value, builder.getInt32Ty());
    sums = builder.CreateSub(sums, builder.CreateAnd(builder.CreateLShr(sums, 1), 0x55555555));
    sums = builder.CreateAdd(builder.CreateAnd(sums, 0x33333333),
                             builder.CreateAnd(builder.CreateLShr(sums, 2), 0x33333333));
    sums = builder.CreateAnd(builder.CreateAdd(sums, builder.CreateLShr(sums, 4)), 0x0f0f0f0f);
    for (unsigned shift = 8; shift < width; shift *= 2) sums = builder.CreateAdd(sums, builder.CreateLShr(sums, shift));
    return builder.CreateAnd(sums, 0x3f);
}

/// Reverses the order of the groups of `group_bits` bits, by swapping ever larger neighbours.
Value* reversed(IRBuilderBase& builder, Value* value, unsigned group_bits) {
    const unsigned width = width_of(value);
    const unsigned padded = llvm::PowerOf2Ceil(width);
    Value* result = builder.CreateZExt(value, builder.getIntNTy(padded));
    for (unsigned bits = group_bits; bits < padded; bits *= 2) {
        Value* mask = repeated(result, APInt::getLowBitsSet(2 * bits, bits));
        result = builder.CreateOr(builder.CreateShl(builder.CreateAnd(result, mask), bits),
                                  builder.CreateAnd(builder.CreateLShr(result, bits), mask));
    }
    return builder.CreateTrunc(builder.CreateLShr(result, padded - width), value->getType());
}

Value* funnel_shift(IRBuilderBase& builder, bool is_left, Value* high, Value* low, Value* amount) {
    const unsigned width = width_of(high);
    if (width == 1) return is_left ? high : low;
    if (width == 32 && high == low) {
        return make_call(builder, Primitive::rotate_right, {high, is_left ? builder.CreateNeg(amount) : amount});
    }
    amount = builder.CreateURem(amount, builder.getIntN(width, width));
    // In two steps, since a shift by the whole width is undefined.
    Value* rest = builder.CreateSub(builder.getIntN(width, width - 1), amount);
    const bool is_one_step = llvm::isa<llvm::ConstantInt>(amount) && !llvm::cast<llvm::ConstantInt>(amount)->isZero();
    if (is_one_step) rest = builder.CreateAdd(rest, builder.getIntN(width, 1));
    const std::uint64_t first_step = is_one_step ? 0 : 1;
    return is_left ? builder.CreateOr(builder.CreateShl(high, amount),
                                      builder.CreateLShr(builder.CreateLShr(low, first_step), rest))
                   : builder.CreateOr(builder.CreateShl(builder.CreateShl(high, first_step), rest),
                                      builder.CreateLShr(low, amount));
}

Value* extreme(IRBuilderBase& builder, llvm::MinMaxIntrinsic& call) {
    Value* a = call.getLHS();
    Value* b = call.getRHS();
    if (width_of(a) == 32) return nullptr;
    if (width_of(a) > 32) return builder.CreateSelect(builder.CreateICmp(call.getPredicate(), a, b), a, b);
    const auto word = [&](Value* value) { return builder.CreateIntCast(value, builder.getInt32Ty(), call.isSigned()); };
    return builder.CreateTrunc(builder.CreateBinaryIntrinsic(call.getIntrinsicID(), word(a), word(b)), call.getType());
}

/// Whether `result`, the wrapped value of the call's operation, differs from the true one.
Value* overflows(IRBuilderBase& builder, llvm::BinaryOpIntrinsic& call, Value* result) {
    Value* a = call.getLHS();
    Value* b = call.getRHS();
    if (call.getBinaryOp() == llvm::Instruction::Mul) {
        const auto wide = [&](Value* value) {
            return builder.CreateIntCast(value, value->getType()->getWithNewBitWidth(2 * width_of(a)), call.isSigned());
        };
        return builder.CreateICmpNE(builder.CreateMul(wide(a), wide(b)), wide(result));
    }
    const bool is_sum = call.getBinaryOp() == llvm::Instruction::Add;
    if (!call.isSigned()) return is_sum ? builder.CreateICmpULT(result, a) : builder.CreateICmpULT(a, b);
    return builder.CreateIsNeg(
        builder.CreateAnd(builder.CreateXor(result, a), builder.CreateXor(is_sum ? result : a, b)));
}

Value* saturated(IRBuilderBase& builder, llvm::SaturatingInst& call) {
    Value* a = call.getLHS();
    Value* b = call.getRHS();
    const unsigned width = width_of(a);
    const bool is_sum = call.getBinaryOp() == llvm::Instruction::Add;
    const APInt most = call.isSigned() ? APInt::getSignedMaxValue(width) : APInt::getMaxValue(width);
    if (width < 32) {
        const auto word = [&](Value* value) {
            return builder.CreateIntCast(value, builder.getInt32Ty(), call.isSigned());
        };
        Value* exact = builder.CreateBinOp(call.getBinaryOp(), word(a), word(b));
        if (call.isSigned() || is_sum)
            exact = builder.CreateBinaryIntrinsic(intrinsic::smin, exact, word(builder.getInt(most)));
        if (call.isSigned() || !is_sum)
            exact = builder.CreateBinaryIntrinsic(intrinsic::smax, exact, word(builder.getInt(~most)));
        return builder.CreateTrunc(exact, call.getType());
    }
    Value* result = builder.CreateBinOp(call.getBinaryOp(), a, b);
    Value* limit = call.isSigned() ? builder.CreateXor(builder.CreateAShr(a, width - 1), most)
                                   : builder.getInt(is_sum ? most : ~most);
    return builder.CreateSelect(overflows(builder, call, result), limit, result);
}

Value* magnitude(IRBuilderBase& builder, Value* value) {
    Value* wide = width_of(value) < 32 ? builder.CreateSExt(value, builder.getInt32Ty()) : value;
    return builder.CreateTrunc(builder.CreateBinaryIntrinsic(intrinsic::smax, wide, builder.CreateNeg(wide)),
                               value->getType());
}

/// Each class of float is a range of bit patterns, once the sign is set aside.
Value* is_in_class(IRBuilderBase& builder, Value* value, unsigned classes) {
    struct Class {
        unsigned positive;
        unsigned negative;
        std::uint32_t first;
    };
    constexpr std::array<Class, 7> table{{{llvm::fcPosZero, llvm::fcNegZero, 0},
                                          {llvm::fcPosSubnormal, llvm::fcNegSubnormal, 1},
                                          {llvm::fcPosNormal, llvm::fcNegNormal, 0x00800000},
                                          {llvm::fcPosInf, llvm::fcNegInf, 0x7f800000},
                                          {llvm::fcSNan, llvm::fcSNan, 0x7f800001},
                                          {llvm::fcQNan, llvm::fcQNan, 0x7fc00000},
                                          {0, 0, 0x80000000}}};
    const auto signs_in = [&](const Class& row) {
        return std::pair((classes & row.positive) != 0, (classes & row.negative) != 0);
    };
    Value* bits = builder.CreateBitCast(value, builder.getInt32Ty());
    Value* result = builder.getFalse();
    for (std::size_t begin = 0, end = 1; end < table.size(); ++end) {
        if (end + 1 < table.size() && signs_in(table[end]) == signs_in(table[begin])) continue;
        const Class& row = table[std::exchange(begin, end)];
        const auto [positive, negative] = signs_in(row);
        if (!positive && !negative) continue;
        Value* tested = positive && negative ? builder.CreateAnd(bits, INT32_MAX) : bits;
        Value* into = builder.CreateSub(tested, builder.getInt32(row.first + (positive ? 0 : 0x80000000)));
        result = builder.CreateOr(result, builder.CreateICmpULT(into, builder.getInt32(table[end].first - row.first)));
    }
    return result;
}

Value* with_sign_of(IRBuilderBase& builder, Value* value, Value* sign) {
    const auto bits = [&](Value* number, std::uint32_t mask) {
        return builder.CreateAnd(builder.CreateBitCast(number, builder.getInt32Ty()), mask);
    };
    return builder.CreateBitCast(builder.CreateOr(bits(value, INT32_MAX), bits(sign, 0x80000000)), value->getType());
}

Value* expand_float_intrinsic(IRBuilderBase& builder, llvm::IntrinsicInst& call) {
    const llvm::SmallVector<Value*, 3> in(call.args());
    const bool is_supported = llvm::all_of(in, [](Value* operand) { return width_of(operand) == 32; });
    if (!is_supported) fail_as_unsupported(call);
    switch (call.getIntrinsicID()) {
        case intrinsic::fmuladd:
            return builder.CreateFAdd(builder.CreateFMul(in[0], in[1]), in[2]);
        case intrinsic::sqrt:
            return call_library(builder, call.hasApproxFunc() ? "__expand_sqrt_relaxed" : "__expand_sqrt",
                                call.getType(), in);
        case intrinsic::copysign:
            return with_sign_of(builder, in[0], in[1]);
        case intrinsic::is_fpclass:
            return is_in_class(builder, in[0], llvm::cast<llvm::ConstantInt>(in[1])->getZExtValue());
        case intrinsic::minimum:
            return builder.CreateMinNum(in[0], in[1]);
        case intrinsic::maximum:
            return builder.CreateMaxNum(in[0], in[1]);
        case intrinsic::canonicalize:
        case intrinsic::arithmetic_fence:
            return in[0];
        default:
            break;
    }
    for (const auto& [id, function] : library_intrinsics) {
        if (id == call.getIntrinsicID()) return call_library(builder, function, call.getType(), in);
    }
    return nullptr;
}

Value* pair_of(IRBuilderBase& builder, llvm::Type* type, Value* first, Value* second) {
    return builder.CreateInsertValue(builder.CreateInsertValue(llvm::PoisonValue::get(type), first, 0), second, 1);
}

}  // namespace

Value* expand_intrinsic(IRBuilderBase& builder, llvm::IntrinsicInst& call) {
    if (call.arg_empty()) return nullptr;
    Value* first = call.getArgOperand(0);
    if (first->getType()->isFloatingPointTy()) return expand_float_intrinsic(builder, call);
    if (auto* choice = llvm::dyn_cast<llvm::MinMaxIntrinsic>(&call)) return extreme(builder, *choice);
    if (auto* arithmetic = llvm::dyn_cast<llvm::SaturatingInst>(&call)) return saturated(builder, *arithmetic);
    const auto as_result = [&](Value* count) { return builder.CreateZExtOrTrunc(count, call.getType()); };
    switch (call.getIntrinsicID()) {
        case intrinsic::abs:
            return magnitude(builder, first);
        case intrinsic::ctlz:
            return width_of(first) == 32 ? nullptr : as_result(leading_zeros(builder, first));
        case intrinsic::cttz:
            return as_result(trailing_zeros(builder, first));
        case intrinsic::ctpop:
            return as_result(population(builder, first));
        case intrinsic::bswap:
            return reversed(builder, first, 8);
        case intrinsic::bitreverse:
            return reversed(builder, first, 1);
        case intrinsic::fshl:
        case intrinsic::fshr:
            return funnel_shift(builder, call.getIntrinsicID() == intrinsic::fshl, first, call.getArgOperand(1),
                                call.getArgOperand(2));
        case intrinsic::expect:
        case intrinsic::expect_with_probability:
            return first;
        default:
            return nullptr;
    }
}

void expand_paired_results(llvm::Function& function) {
    for (llvm::Instruction& instruction : llvm::make_early_inc_range(llvm::instructions(function))) {
        if (!instruction.getType()->isStructTy()) continue;
        llvm::IRBuilder<> builder(&instruction);
        Value* pair = nullptr;
        if (auto* call = llvm::dyn_cast<llvm::WithOverflowInst>(&instruction)) {
            Value* result = builder.CreateBinOp(call->getBinaryOp(), call->getLHS(), call->getRHS());
            pair = pair_of(builder, call->getType(), result, overflows(builder, *call, result));
        } else if (auto* exchange = llvm::dyn_cast<llvm::AtomicCmpXchgInst>(&instruction)) {
            Value* expected = exchange->getCompareOperand();
            if (!expected->getType()->isIntegerTy(32)) fail_as_unsupported(instruction);
            Value* old = make_call(builder, Primitive::compare_exchange,
                                   {exchange->getPointerOperand(), expected, exchange->getNewValOperand()});
            pair = pair_of(builder, exchange->getType(), old, builder.CreateICmpEQ(old, expected));
        }
        if (pair == nullptr) continue;
        instruction.replaceAllUsesWith(pair);
        instruction.eraseFromParent();
    }
}

}  // namespace qpulab::middle
