// Functions whose results are exact or correctly rounded. libclc's count on arithmetic to carry a NaN, and its fma
// rounds to nearest where this device rounds toward zero.

#include "prelude.cl"

INLINE int magnitude_of(float x) { return as_int(x) & INT_MAX; }

INLINE bool is_number(float x) { return magnitude_of(x) <= (int)EXPONENT_BITS; }

BINARY(float, fdim, !is_number(x) || !is_number(y) ? NAN : x > y ? x - y : 0.0f)

// A NaN loses to any number.
INLINE float by_magnitude(float x, float y, int lead_of_x, float on_tie) {
    return !is_number(y) ? x : !is_number(x) ? y : lead_of_x > 0 ? x : lead_of_x < 0 ? y : on_tie;
}
BINARY(float, maxmag, by_magnitude(x, y, magnitude_of(x) - magnitude_of(y), fmax(x, y)))
BINARY(float, minmag, by_magnitude(x, y, magnitude_of(y) - magnitude_of(x), fmin(x, y)))

INLINE float split_at_point(float x, float* whole) {
    *whole = copysign(trunc(x), x);
    return !is_number(x) ? x : copysign(isinf(x) ? 0.0f : x - *whole, x);
}
WITH_SECOND_RESULT(modf, float, split_at_point)

// (-1)^sign significand 2^(exponent - 127 - 60)
typedef struct {
    uint sign;
    int exponent;
    ulong significand;
} Term;

INLINE int exponent_of(float x) { return magnitude_of(x) >> 23; }

INLINE uint significand_of(float x) { return (as_uint(x) & FRACTION_BITS) | 0x00800000u; }

INLINE float truncated_sum(Term larger, Term smaller) {
    const int gap = min(larger.exponent - smaller.exponent, 63);
    const ulong kept = smaller.significand >> gap;
    // The lowest bit stands for all that were shifted out.
    const long aligned = kept | (kept << gap != smaller.significand);
    const long sum = larger.significand + (larger.sign == smaller.sign ? aligned : -aligned);
    const ulong magnitude = abs(sum);
    const int zeros = clz(magnitude | 1);
    const int exponent = larger.exponent + 3 - zeros;
    const uint fraction = (magnitude << zeros) >> 40 & FRACTION_BITS;
    const uint bits = exponent >= 255 ? EXPONENT_BITS : exponent << 23 | fraction;
    return sum == 0 || exponent <= 0 ? 0.0f : as_float(bits | (larger.sign ^ ((uint)(sum >> 32) & SIGN_BIT)));
}

INLINE float fused_multiply_add(float x, float y, float z) {
    const Term product = {(as_uint(x) ^ as_uint(y)) & SIGN_BIT, exponent_of(x) + exponent_of(y) - 127,
                          (ulong)significand_of(x) * significand_of(y) << 14};
    const Term addend = {as_uint(z) & SIGN_BIT, exponent_of(z),
                         exponent_of(z) == 0 ? 0 : (ulong)significand_of(z) << 37};
    const bool product_leads = product.exponent > addend.exponent;
    const float sum = truncated_sum(product_leads ? product : addend, product_leads ? addend : product);

    const int greater = max(magnitude_of(x), magnitude_of(y));
    const bool has_zero = min(exponent_of(x), exponent_of(y)) == 0;
    const bool is_undefined =
        greater > (int)EXPONENT_BITS || has_zero || !is_number(z) || as_uint(z) == (product.sign ^ as_uint(-INFINITY));
    const float if_infinite = is_undefined ? NAN : as_float(product.sign | EXPONENT_BITS);
    return greater >= (int)EXPONENT_BITS ? if_infinite : has_zero || exponent_of(z) == 255 ? z : sum;
}
TERNARY(float, fma, fused_multiply_add(x, y, z))
