// Integer division, which the chip lacks. A quotient is estimated from a reciprocal that is never too large, and the
// exact remainder says what is missing. Dividing by zero gives some value and does not trap.

#include "prelude.cl"

// Within 2^-23 of x. Adding -0 folds away where x is known to be small.
INLINE float unsigned_to_float(uint x) { return __qpu_itof(x) + ((int)x < 0 ? 0x1p32f : -0.0f); }

// Below 1 / b by at most 2^-19 of it. The Newton step aims 2^-21 low, more than rounding can give back.
INLINE float low_reciprocal(uint b) {
    const float divisor = unsigned_to_float(b);
    const float rough = __qpu_recip(divisor);
    return rough * ((2.0f - 0x1p-21f) - divisor * rough);
}

typedef struct {
    uint quotient;
    uint remainder;
} Division;

// From a quotient that is right, or one too small.
INLINE Division corrected(uint quotient, uint remainder, uint b) {
    return (Division){quotient + (remainder >= b), __builtin_elementwise_min(remainder, remainder - b)};
}

// a < 2^11. Adding a half puts every quotient further from an integer than the SFU's error reaches.
INLINE Division divide_11(uint a, uint b) {
    const uint quotient = __qpu_ftoi((__qpu_itof(a) + 0.5f) * __qpu_recip(unsigned_to_float(b)));
    return (Division){quotient, a - __qpu_mul24(quotient, b)};
}

// a < 2^18. Where b does not fit mul24, the quotient is zero.
INLINE Division divide_18(uint a, uint b) {
    const uint quotient = __qpu_ftoi(__qpu_itof(a) * low_reciprocal(b));
    return corrected(quotient, a - __qpu_mul24(quotient, b), b);
}

// The top 24 bits of a are divided first, which leaves a quotient below 2^14.
INLINE Division divide_32(uint a, uint b) {
    const float reciprocal = low_reciprocal(b);
    const uint high = __qpu_ftoi(__qpu_itof(a >> 8) * reciprocal);
    const uint rest = a - (__qpu_mul24(high, b) << 8);
    const uint low = __qpu_ftoi(unsigned_to_float(rest) * reciprocal);
    return corrected((high << 8) + low, rest - __qpu_mul24(low, b) - (__qpu_mul24(low, b >> 24) << 24), b);
}

#define DIVISION(bits)                                                                 \
    uint __expand_udiv_##bits(uint a, uint b) { return divide_##bits(a, b).quotient; } \
    uint __expand_urem_##bits(uint a, uint b) { return divide_##bits(a, b).remainder; }
DIVISION(11)
DIVISION(18)
DIVISION(32)

// Long division, one pass for each bit that the quotient can have.
INLINE ulong divide_64(ulong a, ulong b, ulong *remainder) {
    const int shift = __builtin_elementwise_max(__builtin_clzl(b | 1) - __builtin_clzl(a | 1), 0);
    ulong step = b << shift;
    ulong quotient = 0;
    for (int left = shift; left >= 0; --left) {
        const bool fits = a >= step;
        a -= fits ? step : 0;
        quotient = quotient << 1 | fits;
        step >>= 1;
    }
    *remainder = a;
    return quotient;
}

ulong __expand_udiv_64(ulong a, ulong b) {
    ulong remainder;
    return divide_64(a, b, &remainder);
}

ulong __expand_urem_64(ulong a, ulong b) {
    ulong remainder;
    divide_64(a, b, &remainder);
    return remainder;
}
