// The ALU operations on one SIMD vector; emulator/alu.h is their definition. Highway includes this once for each
// instruction set, hence the toggling guard. Floats need a ChipFloatMode.

#if defined(QPULAB_EMULATOR_SIMD_ALU_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef QPULAB_EMULATOR_SIMD_ALU_INL_H
#undef QPULAB_EMULATOR_SIMD_ALU_INL_H
#else
#define QPULAB_EMULATOR_SIMD_ALU_INL_H
#endif

#include <hwy/highway.h>

#include "emulator/alu.h"
#include "emulator/types.h"

#if HWY_TARGET != HWY_SCALAR
HWY_BEFORE_NAMESPACE();
namespace qpulab::emulator::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

inline constexpr hn::CappedTag<std::uint32_t, lane_count> words;
inline constexpr hn::Repartition<std::int32_t, decltype(words)> integers;
inline constexpr hn::Repartition<float, decltype(words)> floats;
inline constexpr hn::Repartition<std::uint16_t, decltype(words)> halves;
inline constexpr hn::Repartition<std::uint8_t, decltype(words)> bytes;
using Words = hn::Vec<decltype(words)>;
using Mask = hn::Mask<decltype(words)>;

HWY_INLINE Words splat(std::uint32_t word) { return hn::Set(words, word); }
HWY_INLINE Words as_words(auto vector) { return hn::BitCast(words, vector); }
HWY_INLINE auto as_integers(Words vector) { return hn::BitCast(integers, vector); }
HWY_INLINE auto as_floats(Words vector) { return hn::BitCast(floats, vector); }
HWY_INLINE auto as_bytes(Words vector) { return hn::BitCast(bytes, vector); }

HWY_INLINE Mask greater(Words a, Words b) { return hn::RebindMask(words, hn::Gt(as_integers(a), as_integers(b))); }
HWY_INLINE Mask is_zero(Words a) { return hn::Eq(a, hn::Zero(words)); }
HWY_INLINE Mask is_negative(Words a) { return greater(hn::Zero(words), a); }
HWY_INLINE Mask below(Words a, Words b) { return greater(hn::Xor(b, splat(sign_bit)), hn::Xor(a, splat(sign_bit))); }

HWY_INLINE Words magnitude(Words a) { return hn::AndNot(splat(sign_bit), a); }
HWY_INLINE Mask is_tiny(Words a) { return is_zero(hn::And(a, splat(float_infinity))); }
HWY_INLINE Mask is_infinite(Words a) { return greater(magnitude(a), splat(float_infinity - 1)); }
HWY_INLINE Words infinity_like(Words a) { return hn::Or(hn::And(a, splat(sign_bit)), splat(float_infinity)); }

/// The host's result is the chip's unless it is an infinity, a NaN, or the largest float, where rounding toward
/// zero stops an overflow.
HWY_INLINE bool all_ordinary(Words result) {
    return hn::AllFalse(words, greater(magnitude(result), splat(float_infinity - 2)));
}
HWY_INLINE Words without_negative_zero(Words a) { return hn::IfThenZeroElse(is_zero(magnitude(a)), a); }
HWY_INLINE auto halved(Words a) { return hn::Mul(as_floats(a), hn::Set(floats, 0.5F)); }
HWY_INLINE Mask doubling_overflows(auto half) { return greater(magnitude(as_words(half)), splat(0x7effffff)); }

HWY_INLINE Words float_add(Words a, Words b) {
    Words sum = as_words(hn::Add(as_floats(a), as_floats(b)));
    if (HWY_UNLIKELY(!all_ordinary(sum))) {
        sum = hn::IfThenElse(doubling_overflows(hn::Add(halved(a), halved(b))), infinity_like(sum), sum);
        sum = hn::IfThenElse(is_infinite(a), infinity_like(a), sum);
        sum = hn::IfThenElse(is_infinite(b), infinity_like(b), sum);
    }
    return without_negative_zero(sum);
}

HWY_INLINE Words float_multiply(Words a, Words b) {
    Words product = as_words(hn::Mul(as_floats(a), as_floats(b)));
    if (HWY_UNLIKELY(!all_ordinary(product))) {
        const Mask infinite = hn::Or(is_infinite(product), doubling_overflows(hn::Mul(halved(a), as_floats(b))));
        product = hn::IfThenElse(infinite, infinity_like(hn::Xor(a, b)), product);
        product = hn::IfThenZeroElse(hn::Or(is_tiny(a), is_tiny(b)), product);
    }
    return without_negative_zero(product);
}

constexpr bool is_float_arithmetic(isa::AddOp op) { return op == isa::AddOp::fadd || op == isa::AddOp::fsub; }
constexpr bool is_float_arithmetic(isa::MulOp op) { return op == isa::MulOp::fmul; }

/// Of those three, and right only if all_ordinary(). Adding 0 turns a negative zero into the chip's only one.
HWY_INLINE Words on_host(isa::AddOp op, Words a, Words b) {
    const auto exact =
        op == isa::AddOp::fadd ? hn::Add(as_floats(a), as_floats(b)) : hn::Sub(as_floats(a), as_floats(b));
    return as_words(hn::Add(exact, hn::Zero(floats)));
}
HWY_INLINE Words on_host(isa::MulOp /*op*/, Words a, Words b) {
    return as_words(hn::Add(hn::Mul(as_floats(a), as_floats(b)), hn::Zero(floats)));
}

/// Floats compare as these integers do.
HWY_INLINE Words order_key(Words a) {
    return hn::IfThenElse(hn::AndNot(is_tiny(a), is_negative(a)), hn::Sub(hn::Zero(words), magnitude(a)), magnitude(a));
}

HWY_INLINE Words float_to_integer(Words a) {
    constexpr std::uint32_t two_to_31 = 0x4f000000;
    const Mask fits = hn::Or(greater(splat(two_to_31), magnitude(a)), hn::Eq(a, splat(sign_bit | two_to_31)));
    return as_words(hn::ConvertTo(integers, as_floats(hn::IfThenElseZero(fits, a))));
}

HWY_INLINE auto integer_to_float(Words a) { return hn::ConvertTo(floats, as_integers(a)); }

/// The conversion truncates, so its exponent is the position of the highest bit.
HWY_INLINE Words leading_zeros(Words a) {
    const Words count = hn::Sub(splat(127 + 31), hn::ShiftRight<23>(as_words(integer_to_float(a))));
    return hn::IfThenZeroElse(is_negative(a), hn::Min(count, splat(32)));
}

HWY_INLINE Words multiply_bytes(Words a, Words b) {
    const auto scaled = [](auto x, auto y) HWY_ATTR {
        const auto product = hn::Add(hn::Mul(x, y), hn::Set(halves, 127));
        return hn::ShiftRight<8>(hn::Add(hn::Add(product, hn::Set(halves, 1)), hn::ShiftRight<8>(product)));
    };
    const auto x = hn::BitCast(halves, a);
    const auto y = hn::BitCast(halves, b);
    const auto low = scaled(hn::And(x, hn::Set(halves, 255)), hn::And(y, hn::Set(halves, 255)));
    return as_words(hn::Or(low, hn::ShiftLeft<8>(scaled(hn::ShiftRight<8>(x), hn::ShiftRight<8>(y)))));
}

/// `op` is a constant wherever these are inlined, and a carry that nothing uses is never computed.
HWY_INLINE Words operate(isa::AddOp op, Words a, Words b, Mask& carry) {
    using enum isa::AddOp;
    const Words n = hn::And(b, splat(31));
    const Words complement = hn::And(hn::Sub(hn::Zero(words), n), splat(31));
    const auto carry_if_positive = [&](Words result) HWY_ATTR {
        carry = greater(result, hn::Zero(words));
        return result;
    };
    const auto choose = [&](Mask a_is_greater, Words if_so, Words if_not) HWY_ATTR {
        carry = a_is_greater;
        return hn::IfThenElse(a_is_greater, if_so, if_not);
    };
    if (op == shr || op == asr) carry = hn::AndNot(is_zero(n), is_negative(hn::Shl(a, complement)));
    if (op == shl) carry = hn::AndNot(is_zero(n), hn::TestBit(hn::Shr(a, complement), splat(1)));
    if (op == add) carry = below(hn::Add(a, b), a);
    if (op == sub) carry = below(a, b);
    // clang-format off
    switch (op) {
        case fadd:    return carry_if_positive(float_add(a, b));
        case fsub:    return carry_if_positive(float_add(a, hn::Xor(b, splat(sign_bit))));
        case fmin:    return choose(greater(order_key(a), order_key(b)), b, a);
        case fmax:    return choose(greater(order_key(a), order_key(b)), a, b);
        case fminabs: return choose(greater(magnitude(a), magnitude(b)), magnitude(b), magnitude(a));
        case fmaxabs: return choose(greater(magnitude(a), magnitude(b)), magnitude(a), magnitude(b));
        case ftoi:    return float_to_integer(a);
        case itof:    return carry_if_positive(as_words(integer_to_float(a)));
        case add:     return hn::Add(a, b);
        case sub:     return hn::Sub(a, b);
        case shr:     return hn::Shr(a, n);
        case asr:     return as_words(hn::Shr(as_integers(a), as_integers(n)));
        case ror:     return hn::Or(hn::Shr(a, n), hn::Shl(a, complement));
        case shl:     return hn::Shl(a, n);
        case min:     return choose(greater(a, b), b, a);
        case max:     return choose(greater(a, b), a, b);
        case bit_and: return hn::And(a, b);
        case bit_or:  return hn::Or(a, b);
        case bit_xor: return hn::Xor(a, b);
        case bit_not: return hn::Not(a);
        case clz:     return leading_zeros(a);
        case v8adds:  return as_words(hn::SaturatedAdd(as_bytes(a), as_bytes(b)));
        case v8subs:  return as_words(hn::SaturatedSub(as_bytes(a), as_bytes(b)));
        case nop:     break;
    }
    // clang-format on
    return a;
}

HWY_INLINE Words operate(isa::MulOp op, Words a, Words b, Mask& carry) {
    using enum isa::MulOp;
    const Words a24 = hn::And(a, splat(0xffffff));
    const Words b24 = hn::And(b, splat(0xffffff));
    // A truncated product reaches 2^32 exactly when the true one does.
    if (op == mul24)
        carry = greater(as_words(hn::Mul(integer_to_float(a24), integer_to_float(b24))), splat(0x4f7fffff));
    // clang-format off
    switch (op) {
        case fmul:   return float_multiply(a, b);
        case mul24:  return hn::Mul(a24, b24);
        case v8muld: return multiply_bytes(a, b);
        case v8min:  return as_words(hn::Min(as_bytes(a), as_bytes(b)));
        case v8max:  return as_words(hn::Max(as_bytes(a), as_bytes(b)));
        case v8adds: return as_words(hn::SaturatedAdd(as_bytes(a), as_bytes(b)));
        case v8subs: return as_words(hn::SaturatedSub(as_bytes(a), as_bytes(b)));
        case nop:    break;
    }
    // clang-format on
    return a;
}

}  // namespace qpulab::emulator::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
#endif  // HWY_TARGET != HWY_SCALAR

#endif  // toggling guard
