// Floating-point operations that the chip lacks. Its SFU is taken to be within 1e-4, as measured on boards.

#include "prelude.cl"

// Less than 1 ulp out, and exact whenever the quotient is a float.
//
// The significands are divided: first to 16 places, then the exact integer remainder gives the rest. Exponents are
// put back by multiplying, which also takes care of zeros and infinities.
float __expand_fdiv(float a, float b) {
    const uint a_bits = as_uint(a);
    const uint b_bits = as_uint(b);
    // These scales make the remainder a whole number, and the quotient half that of the significands.
    const float dividend = as_float((a_bits & FRACTION_BITS) | as_uint(0x1p39f));
    const uint divisor = (b_bits & FRACTION_BITS) | as_uint(0x1p40f);  // Its low 24 bits are its significand.
    const float reciprocal = __qpu_recip(as_float(divisor));

    // Adding 64 leaves the first places as an integer in the low bits.
    const float shifted = dividend * reciprocal + 64.0f;
    // The bias is a fraction of an ulp, and keeps an exact quotient from being truncated to the float below.
    const int remainder = (a_bits << 16 | 0x4c00) - __qpu_mul24(as_uint(shifted) & FRACTION_BITS, divisor);
    const float quotient = (shifted - 64.0f) + __qpu_itof(remainder) * reciprocal;

    // 2^exponent(a) and 2^(1 - exponent(b)), with their signs. Their order keeps the first product in range.
    const float a_scale = as_float(a_bits & ~FRACTION_BITS);
    const float b_scale = as_float((b_bits & ~FRACTION_BITS) ^ EXPONENT_BITS);
    const bool a_is_large = (int)(a_bits << 1) < 0;
    return quotient * (a_is_large ? a_scale : b_scale) * (a_is_large ? b_scale : a_scale);
}

// For relaxed maths: within 3 ulp, unless a is below 2^-100 or b above 2^126.
float __expand_fdiv_relaxed(float a, float b) {
    const float reciprocal = __qpu_recip(b);
    const float rough = a * reciprocal;
    return rough + (a - rough * b) * reciprocal;
}

// Within 2 ulp, and exact whenever the root is a float: such a root has 12 bits, as the first estimate does.
float __expand_sqrt(float x) {
    const uint bits = as_uint(x);
    const float reduced = as_float((bits & 0x00ffffffu) | as_uint(0.5f));  // In [0.5, 2), by a power of 4.
    const float scale = as_float(((bits >> 1) & 0x3f800000u) + 0x20000000u);
    const float inverse = __qpu_rsqrt(reduced);
    const float rough = as_float((as_uint(reduced * inverse) + 0x800u) & ~0xfffu);
    const float root = (rough + (reduced - rough * rough) * (0.5f * inverse)) * scale;
    return IS_POSITIVE_AND_FINITE(x) ? root : x < 0.0f ? NAN : x;
}

// For relaxed maths: within 3 ulp for finite x above 2^-100, and right for zero.
float __expand_sqrt_relaxed(float x) {
    const float inverse = __qpu_rsqrt(x);
    const float rough = x * inverse;
    return rough + (x - rough * rough) * (0.5f * inverse);
}

// From 2^23 on, every float is an integer.
INLINE float unless_integral(float x, float rounded) { return __builtin_fabsf(x) < 0x1p23f ? rounded : x; }

float __expand_trunc(float x) { return unless_integral(x, __qpu_itof(__qpu_ftoi(x))); }

float __expand_floor(float x) {
    const float whole = __qpu_itof(__qpu_ftoi(x));
    return unless_integral(x, whole > x ? whole - 1.0f : whole);
}

float __expand_ceil(float x) {
    const float whole = __qpu_itof(__qpu_ftoi(x));
    return unless_integral(x, whole < x ? whole + 1.0f : whole);
}

float __expand_round(float x) { return unless_integral(x, __qpu_itof(__qpu_ftoi(x + x) - __qpu_ftoi(x))); }

float __expand_rint(float x) {
    const int whole = __qpu_ftoi(x);
    const int away = __qpu_ftoi(x + x) - whole;
    const bool is_tie = __builtin_fabsf(x - __qpu_itof(whole)) == 0.5f;
    return unless_integral(x, __qpu_itof(is_tie && (whole & 1) == 0 ? whole : away));
}

// Conversions are toward zero, as the chip's own are.

float __expand_uitofp_32(uint x) { return (int)x < 0 ? 2.0f * __qpu_itof(x >> 1) : __qpu_itof(x); }

uint __expand_fptoui_32(float x) { return __qpu_ftoi(x < 0x1p31f ? x : x - 0x1p32f); }

float __expand_uitofp_64(ulong x) {
    const int zeros = __builtin_clzl(x | 1);
    const uint top = (x << zeros) >> 33;
    return __qpu_itof(top) * as_float((127 + 33 - zeros) << 23);
}

ulong __expand_fptoui_64(float x) {
    const uint high = __expand_fptoui_32(x * 0x1p-32f);
    return (ulong)high << 32 | __expand_fptoui_32(x - __expand_uitofp_32(high) * 0x1p32f);
}

float __expand_sitofp_64(long x) {
    const float magnitude = __expand_uitofp_64(x < 0 ? -(ulong)x : (ulong)x);
    return x < 0 ? -magnitude : magnitude;
}

long __expand_fptosi_64(float x) {
    const ulong magnitude = __expand_fptoui_64(__builtin_fabsf(x));
    return as_int(x) < 0 ? -magnitude : magnitude;
}
