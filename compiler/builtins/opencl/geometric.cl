// Lengths of vectors of any size. libclc's rescale only when the whole sum of squares underflows, and so lose the
// squares that are flushed one by one.

#include "prelude.cl"

// A power of two near the greatest magnitude, whose reciprocal is a normal float too.
INLINE int unit_for(int greatest) { return clamp(greatest & (int)EXPONENT_BITS, as_int(FLT_MIN), as_int(0x1p126f)); }

INLINE float reciprocal_of(int unit) { return as_float(2 * as_int(1.0f) - unit); }

#define LENGTHS(n)                                                                                      \
    INLINE int greatest_of_##n(float##n p) {                                                            \
        int greatest = 0;                                                                               \
        _Pragma("unroll") for (int i = 0; i < n; ++i) greatest = max(greatest, as_int(p[i]) & INT_MAX); \
        return greatest;                                                                                \
    }                                                                                                   \
    OVERLOAD float length(float##n p) {                                                                 \
        const int greatest = greatest_of_##n(p);                                                        \
        const float##n scaled = p * reciprocal_of(unit_for(greatest));                                  \
        const float result = sqrt(dot(scaled, scaled)) * as_float(unit_for(greatest));                  \
        return greatest < (int)EXPONENT_BITS ? result : as_float(greatest);                             \
    }                                                                                                   \
    OVERLOAD float distance(float##n p, float##n q) { return length(p - q); }                           \
    OVERLOAD float##n normalize(float##n p) {                                                           \
        const int greatest = greatest_of_##n(p);                                                        \
        float##n scaled = p * reciprocal_of(unit_for(greatest));                                        \
        if (greatest == EXPONENT_BITS) scaled = copysign(isinf(p) ? (float##n)1.0f : 0.0f, p);          \
        const float##n result = scaled * rsqrt(dot(scaled, scaled));                                    \
        return greatest > (int)EXPONENT_BITS ? NAN : greatest == 0 ? p : result;                        \
    }
LENGTHS(2)
LENGTHS(3)
LENGTHS(4)
