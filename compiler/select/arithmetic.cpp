#include "compiler/select/arithmetic.h"

#include <bit>
#include <optional>

#include "compiler/middle/short_products.h"

namespace qpulab::select {
namespace {

using namespace mir;
using llvm::CmpInst;
using middle::multiplier_bits;

/// Two or three shifts and additions beat the five instructions that a wide factor takes.
std::optional<Operand> multiply_by_shifts(Builder& builder, Operand value, std::uint32_t factor) {
    const std::uint32_t lowest = factor & -factor;
    const auto times = [&](std::uint32_t power) { return builder.shl(value, std::countr_zero(power)); };
    if (factor + lowest == 0) return builder.sub(zero, times(lowest));
    if (!std::has_single_bit(factor - lowest) && !std::has_single_bit(factor + lowest)) return std::nullopt;
    const Operand low_part = times(lowest);
    return std::has_single_bit(factor - lowest) ? builder.add(times(factor - lowest), low_part)
                                                : builder.sub(times(factor + lowest), low_part);
}

bool is_float_zero(const Operand& operand) { return operand.is_constant() && operand.number << 1 == 0; }

// Adding zero turns a denormal or a negative zero into +0, and sets C for a result above it.
Test float_greater(Operand a, Operand b) {
    if (is_float_zero(b)) return {Opcode::fadd, a, zero, Condition::cs};
    if (is_float_zero(a)) return {Opcode::fadd, b, zero, Condition::ns};
    return {Opcode::fmax, a, b, Condition::cs};
}

// A subtraction would not do: it makes infinities differ, and tiny numbers equal.
Test float_equal(Builder& builder, Operand a, Operand b) {
    if (a.is_constant()) std::swap(a, b);
    if (is_float_zero(b)) return {Opcode::fadd, a, zero, Condition::zs};
    if (b.is_constant()) return Test::equal(a, b);
    const Operand larger = builder.compute(Opcode::fmax, a, b);
    return !float_greater(larger, builder.compute(Opcode::fmin, a, b));
}

}  // namespace

Operand multiply(Builder& builder, Factor a, Factor b) {
    if (a.value.is_constant()) std::swap(a, b);
    if (b.value.is_constant()) {
        const std::uint32_t factor = b.value.number;
        if (std::has_single_bit(factor)) return builder.shl(a.value, std::countr_zero(factor));
        if (factor != 0 && std::max(a.bits, b.bits) > multiplier_bits) {
            if (const auto product = multiply_by_shifts(builder, a.value, factor)) return *product;
        }
    }
    // The low 24 bits of a mul24 are right whatever the signs.
    if (std::max(a.bits, b.bits) > multiplier_bits && a.signed_bits + b.signed_bits <= multiplier_bits) {
        constexpr unsigned spare = 32 - multiplier_bits;
        const Operand on_top = builder.shl(builder.compute(Opcode::mul24, a.value, b.value), spare);
        return builder.compute(Opcode::asr, on_top, Operand::constant(spare));
    }
    // The top eight bits of each factor reach only the top eight of the product.
    const auto top_times = [&](const Factor& wide, const Factor& other) {
        if (wide.bits <= multiplier_bits) return zero;
        return builder.compute(Opcode::mul24, builder.shr(wide.value, multiplier_bits), other.value);
    };
    const Operand top_of_a = top_times(a, b);
    const Operand top = builder.shl(builder.add(top_of_a, top_times(b, a)), multiplier_bits);
    return builder.add(builder.compute(Opcode::mul24, a.value, b.value), top);
}

Test compare(Builder& builder, CmpInst::Predicate predicate, Operand a, Operand b) {
    if (CmpInst::isFPPredicate(predicate)) predicate = CmpInst::getOrderedPredicate(predicate);
    switch (predicate) {
        case CmpInst::ICMP_EQ:
            return Test::equal(a, b);
        case CmpInst::ICMP_ULT:
            return Test::below(a, b);
        case CmpInst::ICMP_UGT:
            return Test::below(b, a);
        case CmpInst::ICMP_SLT:
            return Test::less(a, b);
        case CmpInst::ICMP_SGT:
            return Test::less(b, a);
        case CmpInst::FCMP_OEQ:
            return float_equal(builder, a, b);
        case CmpInst::FCMP_OGT:
            return float_greater(a, b);
        case CmpInst::FCMP_OLT:
            return float_greater(b, a);
        default:
            return !compare(builder, CmpInst::getInversePredicate(predicate), a, b);
    }
}

}  // namespace qpulab::select
