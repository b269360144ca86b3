#include "emulator/alu.h"

#include <algorithm>
#include <bit>
#include <limits>
#include <utility>

namespace qpulab::emulator {
namespace {

using isa::AddOp;
using isa::MulOp;
using isa::Pack;
using isa::Unpack;
using Word = std::uint32_t;

constexpr int mantissa_bits = 23;
/// A float is its significand, as an integer, times two to the power of its exponent field less this.
constexpr int integer_bias = 150;

constexpr std::int32_t as_signed(Word word) { return static_cast<std::int32_t>(word); }
constexpr Word magnitude(Word word) { return word & ~sign_bit; }
constexpr int exponent(Word word) { return static_cast<int>(magnitude(word) >> mantissa_bits); }
constexpr bool is_infinite(Word word) { return exponent(word) == 255; }
constexpr Word infinity_like(Word word) { return (word & sign_bit) | float_infinity; }

/// Denormals count as zero.
constexpr std::uint64_t significand(Word word) { return exponent(word) == 0 ? 0 : (word & 0x7fffff) | 0x800000; }

/// `digits` times 2^`scale`, rounded toward zero. Underflow gives +0, and overflow an infinity.
Word make_float(Word sign, std::uint64_t digits, int scale) {
    if (digits == 0) return 0;
    const int excess = static_cast<int>(std::bit_width(digits)) - (mantissa_bits + 1);
    const int field = scale + excess + integer_bias;
    if (field <= 0) return 0;
    if (field >= 255) return infinity_like(sign);
    const std::uint64_t kept = excess >= 0 ? digits >> excess : digits << -excess;
    return (sign & sign_bit) | static_cast<Word>(field) << mantissa_bits | (kept & 0x7fffff);
}

Word float_add(Word a, Word b) {
    if (is_infinite(b)) return infinity_like(b);
    if (is_infinite(a)) return infinity_like(a);
    if (magnitude(a) < magnitude(b)) std::swap(a, b);
    // An operand smaller than the guard bits can show rounds as any other so small would.
    constexpr int guard_bits = 32;
    const std::uint64_t large = significand(a) << guard_bits;
    const std::uint64_t small = significand(b) << (guard_bits - std::min(exponent(a) - exponent(b), guard_bits));
    const bool subtracts = ((a ^ b) & sign_bit) != 0;
    return make_float(a, subtracts ? large - small : large + small, exponent(a) - integer_bias - guard_bits);
}

Word float_multiply(Word a, Word b) {
    if (exponent(a) == 0 || exponent(b) == 0) return 0;
    if (is_infinite(a) || is_infinite(b)) return infinity_like(a ^ b);
    return make_float(a ^ b, significand(a) * significand(b), exponent(a) + exponent(b) - 2 * integer_bias);
}

bool float_greater(Word a, Word b) {
    const auto key = [](Word word) {
        return as_signed(word) < 0 && exponent(word) != 0 ? -as_signed(magnitude(word)) : as_signed(magnitude(word));
    };
    return key(a) > key(b);
}

Word float_to_integer(Word word) {
    constexpr Word two_to_31 = 0x4f000000;
    if (word == (sign_bit | two_to_31)) return sign_bit;
    if (magnitude(word) >= two_to_31 || magnitude(word) < float_one) return 0;
    const int scale = exponent(word) - integer_bias;
    const auto whole = static_cast<Word>(scale >= 0 ? significand(word) << scale : significand(word) >> -scale);
    return as_signed(word) < 0 ? -whole : whole;
}

Word integer_to_float(Word word) { return make_float(word, as_signed(word) < 0 ? -word : word, 0); }

AluResult carry_if_positive(Word value) { return {value, as_signed(value) > 0}; }
AluResult smaller(bool a_is_greater, Word a, Word b) { return {a_is_greater ? b : a, a_is_greater}; }
AluResult larger(bool a_is_greater, Word a, Word b) { return {a_is_greater ? a : b, a_is_greater}; }

template <typename Function>
AluResult each_byte(Word a, Word b, Function function) {
    Word result = 0;
    for (int shift = 0; shift < 32; shift += 8) {
        result |= static_cast<Word>(function(as_signed(a >> shift & 255), as_signed(b >> shift & 255))) << shift;
    }
    return {result};
}

AluResult add_bytes(Word a, Word b) {
    return each_byte(a, b, [](int x, int y) { return std::min(x + y, 255); });
}

AluResult subtract_bytes(Word a, Word b) {
    return each_byte(a, b, [](int x, int y) { return std::max(x - y, 0); });
}

/// Denormal halves are not normalised: they become denormal floats.
Word half_to_float(Word half) {
    const Word field = half >> 10 & 31;
    const Word widened = field == 0 ? 0 : field == 31 ? 255 : field + 112;
    return (half & 0x8000) << 16 | widened << mantissa_bits | (half & 0x3ff) << 13;
}

/// Rounds away from zero, and has no denormals.
Word float_to_half(Word word) {
    constexpr Word smallest_normal = 0x400;
    constexpr Word half_infinity = 0x7c00;
    constexpr Word bias_difference = 112 << 10;
    const Word rounded = (magnitude(word) + 0x1fff) >> 13;
    if (rounded < bias_difference + smallest_normal) return 0;
    return (word >> 16 & 0x8000) | std::min(rounded - bias_difference, half_infinity);
}

Word byte_to_float(Word byte) { return make_float(0, (std::uint64_t{byte} << 40) / 255, -40); }

Word float_to_byte(Word word) {
    if (as_signed(word) < 0) return 0;
    if (word >= float_one) return 255;
    const int shift = std::min(integer_bias - exponent(word), 63);
    return static_cast<Word>((significand(word) * 255 + (std::uint64_t{1} << (shift - 1))) >> shift);
}

/// An overflow clamps in every mode, to the end that the carry suggests. That is the wrong end for sub, and when
/// the range asks for the other end the chip gives 0.
Word clamp_field(AluResult result, bool saturates, std::int32_t low, std::int32_t high) {
    const bool up = (result.overflow && !result.carry) || (saturates && as_signed(result.value) > high);
    const bool down = (result.overflow && result.carry) || (saturates && as_signed(result.value) < low);
    if (up && down) return 0;
    if (up || down) return static_cast<Word>(up ? high : low);
    return result.value;
}

Word insert(Word old, Word field, Word mask, unsigned shift) {
    return (old & ~(mask << shift)) | (field & mask) << shift;
}

Word insert_byte(Pack layout, Word byte, Word old) {
    if (layout == Pack::bytes) return (byte & 255) * 0x01010101;
    return insert(old, byte, 255, 8 * (static_cast<unsigned>(layout) & 3));
}

constexpr Pack layout_of(Pack mode) { return static_cast<Pack>(static_cast<unsigned>(mode) & 7); }

}  // namespace

AluResult compute(AddOp op, Word a, Word b) {
    const Word n = b & 31;
    const bool shifts_out_right = n != 0 && (a >> (n - 1) & 1) != 0;
    // clang-format off
    switch (op) {
        case AddOp::fadd:    return carry_if_positive(float_add(a, b));
        case AddOp::fsub:    return carry_if_positive(float_add(a, b ^ sign_bit));
        case AddOp::fmin:    return smaller(float_greater(a, b), a, b);
        case AddOp::fmax:    return larger(float_greater(a, b), a, b);
        case AddOp::fminabs: return smaller(magnitude(a) > magnitude(b), magnitude(a), magnitude(b));
        case AddOp::fmaxabs: return larger(magnitude(a) > magnitude(b), magnitude(a), magnitude(b));
        case AddOp::ftoi:    return {float_to_integer(a)};
        case AddOp::itof:    return carry_if_positive(integer_to_float(a));
        case AddOp::add:     return {a + b, a + b < a, as_signed(~(a ^ b) & (a ^ (a + b))) < 0};
        case AddOp::sub:     return {a - b, a < b, as_signed((a ^ b) & (a ^ (a - b))) < 0};
        case AddOp::shr:     return {a >> n, shifts_out_right};
        case AddOp::asr:     return {static_cast<Word>(as_signed(a) >> n), shifts_out_right};
        case AddOp::ror:     return {std::rotr(a, static_cast<int>(n))};
        case AddOp::shl:     return {a << n, n != 0 && (a >> (32 - n) & 1) != 0};
        case AddOp::min:     return smaller(as_signed(a) > as_signed(b), a, b);
        case AddOp::max:     return larger(as_signed(a) > as_signed(b), a, b);
        case AddOp::bit_and: return {a & b};
        case AddOp::bit_or:  return {a | b};
        case AddOp::bit_xor: return {a ^ b};
        case AddOp::bit_not: return {~a};
        case AddOp::clz:     return {static_cast<Word>(std::countl_zero(a))};
        case AddOp::v8adds:  return add_bytes(a, b);
        case AddOp::v8subs:  return subtract_bytes(a, b);
        case AddOp::nop:     break;
    }
    // clang-format on
    return {};
}

AluResult compute(MulOp op, Word a, Word b) {
    const std::uint64_t product = std::uint64_t{a & 0xffffff} * (b & 0xffffff);
    // clang-format off
    switch (op) {
        case MulOp::fmul:   return {float_multiply(a, b)};
        case MulOp::mul24:  return {static_cast<Word>(product), product >> 32 != 0};
        case MulOp::v8muld: return each_byte(a, b, [](int x, int y) { return (x * y + 127) / 255; });
        case MulOp::v8min:  return each_byte(a, b, [](int x, int y) { return std::min(x, y); });
        case MulOp::v8max:  return each_byte(a, b, [](int x, int y) { return std::max(x, y); });
        case MulOp::v8adds: return add_bytes(a, b);
        case MulOp::v8subs: return subtract_bytes(a, b);
        case MulOp::nop:    break;
    }
    // clang-format on
    return {};
}

Word unpack(Unpack mode, bool to_float, Word word) {
    if (mode == Unpack::none) return word;
    if (mode == Unpack::replicate_d) return (word >> 24) * 0x01010101;
    if (mode == Unpack::half_a || mode == Unpack::half_b) {
        const Word half = mode == Unpack::half_a ? word & 0xffff : word >> 16;
        return to_float ? half_to_float(half) : static_cast<Word>(static_cast<std::int16_t>(half));
    }
    const Word byte = word >> 8 * (static_cast<unsigned>(mode) & 3) & 255;
    return to_float ? byte_to_float(byte) : byte;
}

Word pack(Pack mode, bool is_float, AluResult result, Word old) {
    if (mode == Pack::none) return result.value;
    const bool saturates = mode >= Pack::saturate;
    const Pack layout = layout_of(mode);
    if (layout == Pack::none) {
        using Limits = std::numeric_limits<std::int32_t>;
        return clamp_field(result, saturates, Limits::min(), Limits::max());
    }
    if (layout == Pack::half_a || layout == Pack::half_b) {
        const Word half = is_float ? float_to_half(result.value) : clamp_field(result, saturates, -32768, 32767);
        return insert(old, half, 0xffff, layout == Pack::half_a ? 0 : 16);
    }
    return insert_byte(layout, clamp_field(result, saturates, 0, 255), old);
}

Word pack_colour(Pack mode, Word result, Word old) {
    return mode == Pack::none ? result : insert_byte(layout_of(mode), float_to_byte(result), old);
}

}  // namespace qpulab::emulator
