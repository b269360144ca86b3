// The native_ and half_ functions, on the SFU. The half_ ones need 11 good bits.

#include "prelude.cl"

// sin(2 pi turns), to within 1e-4.
INLINE float sine_of_turns(float turns) {
    const int halves = __qpu_ftoi(turns * 4.0f) - __qpu_ftoi(turns * 2.0f);  // Rounded to nearest.
    const float t = turns - 0.5f * __qpu_itof(halves);
    const float sine = t * (6.28128f + t * t * (-41.0952f + t * t * 73.5855f));
    return as_float(as_uint(sine) ^ (uint)halves << 31);
}

#define TURNS_PER_RADIAN (0.5f * M_1_PI_F)
#define LOG2_10 3.32192809f
#define LOG10_2 0.301029996f

UNARY(float, native_recip, __qpu_recip(x))
BINARY(float, native_divide, x* __qpu_recip(y))
UNARY(float, native_rsqrt, __qpu_rsqrt(x))
UNARY(float, native_sqrt, __qpu_recip(__qpu_rsqrt(x)))
UNARY(float, native_exp2, __qpu_exp2(x))
UNARY(float, native_exp, __qpu_exp2(x* M_LOG2E_F))
UNARY(float, native_exp10, __qpu_exp2(x* LOG2_10))
UNARY(float, native_log2, __qpu_log2(x))
UNARY(float, native_log, __qpu_log2(x) * M_LN2_F)
UNARY(float, native_log10, __qpu_log2(x) * LOG10_2)
BINARY(float, native_powr, __qpu_exp2(y* __qpu_log2(x)))
UNARY(float, native_sin, sine_of_turns(x* TURNS_PER_RADIAN))
UNARY(float, native_cos, sine_of_turns(x* TURNS_PER_RADIAN + 0.25f))
UNARY(float, native_tan, native_sin(x) * __qpu_recip(native_cos(x)))

// The reciprocal of the largest floats would underflow.
INLINE float scaled_quotient(float x, float y) {
    const float scale = fabs(y) > 0x1p100f ? 0x1p-8f : 1.0f;
    return x * __qpu_recip(y * scale) * scale;
}

UNARY(float, half_recip, native_recip(x))
BINARY(float, half_divide, scaled_quotient(x, y))
UNARY(float, half_rsqrt, native_rsqrt(x))
UNARY(float, half_sqrt, native_sqrt(x))
UNARY(float, half_exp2, native_exp2(x))
UNARY(float, half_exp, native_exp(x))
UNARY(float, half_exp10, native_exp10(x))
// The short forms of these have a small absolute error, but a large relative one near their zeros.
UNARY(float, half_log2, log2(x))
UNARY(float, half_log, log(x))
UNARY(float, half_log10, log10(x))
BINARY(float, half_powr, powr(x, y))
UNARY(float, half_sin, sin(x))
UNARY(float, half_cos, cos(x))
UNARY(float, half_tan, tan(x))
