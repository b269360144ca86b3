#include "compiler/mir/fold.h"

#include <algorithm>
#include <bit>

namespace qpulab::mir {
namespace {

std::optional<std::uint32_t> evaluate(Opcode opcode, std::uint32_t a, std::uint32_t b) {
    const auto signed_a = static_cast<std::int32_t>(a);
    const auto signed_b = static_cast<std::int32_t>(b);
    const int count = static_cast<int>(b & 31);
    switch (opcode) {
        case Opcode::mov:
            return a;
        case Opcode::add:
            return a + b;
        case Opcode::sub:
            return a - b;
        case Opcode::shr:
            return a >> count;
        case Opcode::asr:
            return signed_a >> count;
        case Opcode::ror:
            return std::rotr(a, count);
        case Opcode::shl:
            return a << count;
        case Opcode::min:
            return std::min(signed_a, signed_b);
        case Opcode::max:
            return std::max(signed_a, signed_b);
        case Opcode::bit_and:
            return a & b;
        case Opcode::bit_or:
            return a | b;
        case Opcode::bit_xor:
            return a ^ b;
        case Opcode::bit_not:
            return ~a;
        case Opcode::clz:
            return std::countl_zero(a);
        case Opcode::mul24:
            return (a & 0xffffff) * (b & 0xffffff);
        default:
            return std::nullopt;
    }
}

std::optional<std::uint32_t> evaluate(const Instruction& instruction) {
    const auto& [a, b] = instruction.operands;
    if (!a.is_constant() || (b.exists() && !b.is_constant())) return std::nullopt;
    return evaluate(instruction.opcode, a.number, b.number);
}

std::optional<Operand> fold_right_constant(Opcode opcode, const Operand& a, std::uint32_t b) {
    const auto when = [](bool holds, const Operand& result) { return holds ? std::optional(result) : std::nullopt; };
    switch (opcode) {
        case Opcode::add:
        case Opcode::sub:
        case Opcode::bit_xor:
            return when(b == 0, a);
        case Opcode::shr:
        case Opcode::asr:
        case Opcode::ror:
        case Opcode::shl:
            return when(b % 32 == 0, a);
        case Opcode::rotate:
            return when(b % 16 == 0, a);
        case Opcode::bit_and:
            return b == 0 ? zero : when(b == all_ones.number, a);
        case Opcode::bit_or:
            return b == 0 ? a : when(b == all_ones.number, all_ones);
        case Opcode::mul24:
            return when(b == 0, zero);
        default:
            return std::nullopt;
    }
}

std::optional<Operand> fold_operation(const Instruction& instruction) {
    const Opcode opcode = instruction.opcode;
    const auto& [a, b] = instruction.operands;
    if (opcode == Opcode::mov) return a;
    if (a.is_constant() && (opcode == Opcode::rotate || opcode == Opcode::broadcast)) return a;
    if (const auto bits = evaluate(instruction)) return Operand::constant(*bits);
    if (b.is_constant()) return fold_right_constant(opcode, a, b.number);
    if (a.is_constant() && info(opcode).is_commutative) return fold_right_constant(opcode, b, a.number);
    if (a.is_value() && a == b) {
        if (opcode == Opcode::bit_and || opcode == Opcode::bit_or) return a;
        if (opcode == Opcode::sub || opcode == Opcode::bit_xor) return zero;
    }
    return std::nullopt;
}

}  // namespace

std::optional<Operand> fold(const Instruction& instruction) {
    if (instruction.sets_flags || instruction.has_effect()) return std::nullopt;
    const std::optional<Operand> computed = fold_operation(instruction);
    if (!computed || computed->kind == Operand::Kind::fixed) return std::nullopt;
    if (!instruction.is_conditional() || instruction.kept.is_undefined() || instruction.kept == *computed) {
        return computed;
    }
    return computed->is_undefined() ? std::optional(instruction.kept) : std::nullopt;
}

std::optional<bool> fold_condition(const Instruction& setter, Condition condition) {
    const std::optional<std::uint32_t> result = evaluate(setter);
    if (!result) return std::nullopt;
    const std::uint32_t a = setter.operands[0].number;
    const std::uint32_t b = setter.operands[1].number;
    switch (condition) {
        case Condition::zs:
        case Condition::zc:
            return (*result == 0) == (condition == Condition::zs);
        case Condition::ns:
        case Condition::nc:
            return (*result >> 31 != 0) == (condition == Condition::ns);
        default:
            break;
    }
    if (setter.opcode != Opcode::sub && setter.opcode != Opcode::max) return std::nullopt;
    const bool carry = setter.opcode == Opcode::sub ? a < b : *result != b;
    return carry == (condition == Condition::cs);
}

}  // namespace qpulab::mir
