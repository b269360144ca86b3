#include "compiler/select/values.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/PatternMatch.h>
#include <llvm/Support/KnownBits.h>

#include <stdexcept>

#include "compiler/middle/primitives.h"
#include "compiler/middle/short_products.h"
#include "compiler/select/arithmetic.h"

namespace qpulab::select {
namespace {

using namespace mir;
using middle::Primitive;
using LlvmInstruction = llvm::Instruction;

/// The one operation of the chip that does the same as an instruction, if there is one.
std::optional<Opcode> same_operation(const LlvmInstruction& instruction) {
    switch (instruction.getOpcode()) {
        case LlvmInstruction::GetElementPtr:
        case LlvmInstruction::Add:
            return Opcode::add;
        case LlvmInstruction::Sub:
            return Opcode::sub;
        case LlvmInstruction::Shl:
            return Opcode::shl;
        case LlvmInstruction::LShr:
            return Opcode::shr;
        case LlvmInstruction::AShr:
            return Opcode::asr;
        case LlvmInstruction::FAdd:
            return Opcode::fadd;
        case LlvmInstruction::FSub:
            return Opcode::fsub;
        case LlvmInstruction::FMul:
            return Opcode::fmul;
        case LlvmInstruction::SIToFP:
            return Opcode::itof;
        case LlvmInstruction::FPToSI:
            return Opcode::ftoi;
        default:
            break;
    }
    if (const auto* intrinsic = llvm::dyn_cast<llvm::IntrinsicInst>(&instruction)) {
        switch (intrinsic->getIntrinsicID()) {
            case llvm::Intrinsic::minnum:
                return Opcode::fmin;
            case llvm::Intrinsic::maxnum:
                return Opcode::fmax;
            case llvm::Intrinsic::smin:
                return Opcode::min;
            case llvm::Intrinsic::smax:
                return Opcode::max;
            case llvm::Intrinsic::ctlz:
                return Opcode::clz;
            default:
                return std::nullopt;
        }
    }
    const std::optional<Primitive> primitive = middle::called_primitive(instruction);
    if (!primitive) return std::nullopt;
    switch (*primitive) {
        case Primitive::mul24:
            return Opcode::mul24;
        case Primitive::rotate_right:
            return Opcode::ror;
        case Primitive::rotate_lanes:
            return Opcode::rotate;
        case Primitive::first_lane:
            return Opcode::broadcast;
        case Primitive::recip:
            return Opcode::recip;
        case Primitive::rsqrt:
            return Opcode::rsqrt;
        case Primitive::exp2:
            return Opcode::exp2;
        case Primitive::log2:
            return Opcode::log2;
        default:
            return std::nullopt;
    }
}

[[noreturn]] void fail_not_legal(const LlvmInstruction& instruction) {
    throw std::logic_error(std::string("no machine instruction for LLVM's ") + instruction.getOpcodeName());
}

}  // namespace

Operand Values::find(const llvm::Value* value) const {
    if (const auto* integer = llvm::dyn_cast<llvm::ConstantInt>(value)) {
        if (integer->getBitWidth() > 32) return {};
        return Operand::constant(integer->getSExtValue());
    }
    if (const auto* real = llvm::dyn_cast<llvm::ConstantFP>(value)) {
        return Operand::constant(real->getValueAPF().bitcastToAPInt().getZExtValue());
    }
    return llvm::isa<llvm::ConstantPointerNull>(value) ? zero : operands_.lookup(value);
}

Operand Values::operator[](const llvm::Value* value) {
    if (llvm::isa<llvm::UndefValue>(value)) return zero;
    if (const Operand known = find(value); known.exists()) return known;
    if (const auto* argument = llvm::dyn_cast<llvm::Argument>(value)) {
        const auto kind = argument->hasByValAttr() ? isa::UniformKind::argument_address : isa::UniformKind::argument;
        return operands_[value] = builder_.uniform({kind, argument->getArgNo()});
    }
    return address_of(*value);
}

Operand Values::or_undefined(const llvm::Value* value) {
    return llvm::isa<llvm::UndefValue>(value) ? Operand::undefined() : (*this)[value];
}

Operand Values::address_of(const llvm::Value& object) {
    using Space = MemoryLayout::Home::Space;
    const auto [space, offset] = layout_.home_of(&object).value();
    if (space == Space::private_memory) return Operand::constant(private_pointer_bias + offset);
    const auto base = space == Space::constants ? isa::UniformKind::constants_address : isa::UniformKind::local_address;
    return builder_.add(builder_.uniform({base}), offset);
}

Test Values::test_of(const llvm::Value* condition, const LlvmInstruction& user) {
    const auto test = tests_.find(condition);
    const bool is_nearby =
        test != tests_.end() && llvm::cast<LlvmInstruction>(condition)->getParent() == user.getParent();
    return is_nearby ? test->second : Test::is_set((*this)[condition]);
}

Operand Values::name_test(const LlvmInstruction& instruction, const Test& test) {
    tests_[&instruction] = test;
    return builder_.select(test, all_ones, zero);
}

void Values::select(const LlvmInstruction& instruction) { define(instruction, compute(instruction)); }

Operand Values::compute(const LlvmInstruction& instruction) {
    const auto source = [&](unsigned index) { return instruction.getOperand(index); };
    const auto operand = [&](unsigned index) { return (*this)[source(index)]; };
    using namespace llvm::PatternMatch;
    // This is how middle::Speculation reaches the constants from a buffer.
    if (llvm::Value* target = nullptr; llvm::isa<llvm::GetElementPtrInst>(instruction) &&
                                       match(source(1), m_Sub(m_Value(target), m_PtrToInt(m_Specific(source(0)))))) {
        return (*this)[target];
    }
    if (const auto opcode = same_operation(instruction)) {
        const Operand first = operand(0);
        return builder_.compute(*opcode, first, info(*opcode).operand_count == 2 ? operand(1) : Operand{});
    }
    switch (instruction.getOpcode()) {
        case LlvmInstruction::Mul: {
            const auto factor = [&](unsigned index) {
                const unsigned bits = computeKnownBits(source(index), instruction.getDataLayout()).countMaxActiveBits();
                return Factor{
                    operand(index),
                    middle::is_short_factor(instruction, index) ? std::min(bits, middle::multiplier_bits) : bits,
                    ComputeMaxSignificantBits(source(index), instruction.getDataLayout())};
            };
            const Factor first = factor(0);
            return multiply(builder_, first, factor(1));
        }
        case LlvmInstruction::And:
        case LlvmInstruction::Or:
        case LlvmInstruction::Xor:
            return compute_logic(llvm::cast<llvm::BinaryOperator>(instruction));
        case LlvmInstruction::ICmp:
        case LlvmInstruction::FCmp: {
            const Operand first = operand(0);
            const auto predicate = llvm::cast<llvm::CmpInst>(instruction).getPredicate();
            return name_test(instruction, compare(builder_, predicate, first, operand(1)));
        }
        case LlvmInstruction::Select: {
            const Operand chosen = operand(1);
            return builder_.select(test_of(source(0), instruction), chosen, operand(2));
        }
        case LlvmInstruction::ZExt:
            if (!source(0)->getType()->isIntegerTy(1)) return operand(0);  // the load has done it
            return builder_.select(test_of(source(0), instruction), Operand::constant(1), zero);
        case LlvmInstruction::FNeg:
            return builder_.compute(Opcode::bit_xor, operand(0), Operand::constant(0x80000000));
        case LlvmInstruction::SExt:
        case LlvmInstruction::Trunc:
        case LlvmInstruction::BitCast:
        case LlvmInstruction::PtrToInt:
        case LlvmInstruction::IntToPtr:
        case LlvmInstruction::Freeze:
            return operand(0);
        case LlvmInstruction::Alloca:
            return address_of(instruction);
        case LlvmInstruction::Call:
            return compute_call(llvm::cast<llvm::CallInst>(instruction));
        default:
            fail_not_legal(instruction);
    }
}

Operand Values::compute_logic(const llvm::BinaryOperator& operation) {
    const llvm::Value* left = operation.getOperand(0);
    const llvm::Value* right = operation.getOperand(1);
    if (!tests_.contains(right) && tests_.contains(left) && !llvm::isa<llvm::Constant>(right)) std::swap(left, right);
    const Operand a = (*this)[left];
    const Operand b = (*this)[right];
    const bool joins_a_test = tests_.contains(right);
    switch (operation.getOpcode()) {
        case LlvmInstruction::And:
            return joins_a_test ? builder_.select(test_of(right, operation), a, zero)
                                : builder_.compute(Opcode::bit_and, a, b);
        case LlvmInstruction::Or:
            return joins_a_test ? builder_.select(test_of(right, operation), all_ones, a)
                                : builder_.compute(Opcode::bit_or, a, b);
        default:
            if (b != all_ones) return builder_.compute(Opcode::bit_xor, a, b);
            if (tests_.contains(left)) return name_test(operation, !test_of(left, operation));
            return builder_.compute(Opcode::bit_not, a);
    }
}

Operand Values::compute_call(const llvm::CallInst& call) {
    const auto primitive = middle::called_primitive(call);
    if (primitive == Primitive::uniform) return builder_.uniform(*middle::called_uniform(call));
    if (primitive == Primitive::lane) return tiles_.position();
    const Operand a = (*this)[call.getArgOperand(0)];
    if (primitive == Primitive::tile) return tiles_.coordinate(a.number);
    if (call.getIntrinsicID() == llvm::Intrinsic::fabs) return builder_.compute(Opcode::fmaxabs, a, a);

    const Operand b = (*this)[call.getArgOperand(1)];
    if (call.getIntrinsicID() == llvm::Intrinsic::umin) return builder_.select(Test::below(a, b), a, b);
    if (call.getIntrinsicID() == llvm::Intrinsic::umax) return builder_.select(Test::below(a, b), b, a);
    fail_not_legal(call);
}

}  // namespace qpulab::select
