// Exponentials, logarithms and their relatives. libclc's either miss their error bounds on truncating arithmetic, or
// use divisions and tables, which are slow here. The polynomials are minimax fits for relative error.

#include "prelude.cl"

// Each constant is in two parts. The first has 12 bits, so its product with an exponent is exact.
#define LN2_HIGH 0x1.62ep-1f
#define LN2_LOW 3.19461849e-5f
#define LOG10_2_HIGH 0x1.344p-2f
#define LOG10_2_LOW 4.60503898e-6f

INLINE float unless_nan(float x, float result) { return x != x ? x : result; }

// x 2^n, for |n| up to 252. In two steps, so that only the result can overflow or underflow.
INLINE float times_power_of_two(float x, int n) {
    const uint biased = n + 254;
    return x * as_float(biased >> 1 << 23) * as_float((biased - (biased >> 1)) << 23);
}

// e^r 2^n, for |r| up to ln(2) / 2.
INLINE float scaled_exp(float r, int n) {
    const float series =
        0.49999994f + r * (0.166665196f + r * (0.0416684002f + r * (0.00836885162f + r * 0.00138143159f)));
    return times_power_of_two(1.0f + (r + r * r * series), n);
}

// For |x| up to 250.
INLINE int nearest_integer(float x) { return __qpu_ftoi(x + 254.5f) - 254; }

// e^(head + tail) 2^shift, for |head| up to 110 and a small tail.
INLINE float exp_of_sum(float head, float tail, int shift) {
    const int n = nearest_integer((head + tail) * M_LOG2E_F);
    const float whole = __qpu_itof(n);
    return scaled_exp((head - whole * LN2_HIGH) + (tail - whole * LN2_LOW), n + shift);
}

// Adding -0 folds away.
INLINE float shifted_exp(float x, int shift) { return exp_of_sum(clamp(x, -110.0f, 110.0f), -0.0f, shift); }

INLINE float base_2_exp(float x) {
    const float bounded = clamp(x, -150.0f, 150.0f);
    const int n = nearest_integer(bounded);
    return scaled_exp((bounded - __qpu_itof(n)) * M_LN2_F, n);
}

INLINE float base_10_exp(float x) {
    const float bounded = clamp(x, -50.0f, 50.0f);
    const int n = nearest_integer(bounded * (M_LN10_F / M_LN2_F));
    const float whole = __qpu_itof(n);
    return scaled_exp(((bounded - whole * LOG10_2_HIGH) - whole * LOG10_2_LOW) * M_LN10_F, n);
}

UNARY(float, exp, unless_nan(x, shifted_exp(x, 0)))
UNARY(float, exp2, unless_nan(x, base_2_exp(x)))
UNARY(float, exp10, unless_nan(x, stepped_up_to_short(base_10_exp(x))))

// ln x = exponent ln 2 + head + tail, where the head is exact.
typedef struct {
    float exponent;
    float head;
    float tail;
} Logarithm;

INLINE Logarithm split_logarithm(float x) {
    const int from_root = as_int(x) - as_int(M_SQRT1_2_F);
    const float f = as_float((from_root & FRACTION_BITS) + as_int(M_SQRT1_2_F)) - 1.0f;
    const float upper = -0.165705219f + f * (0.149180084f + f * (-0.143074349f + f * 0.0873463452f));
    const float series = -0.499999911f + f * (0.333339512f + f * (-0.250017554f + f * (0.199620709f + f * upper)));
    return (Logarithm){__qpu_itof(from_root >> 23), f, f * f * series};
}

INLINE float in_logarithm_domain(float x, float result) {
    const float otherwise = (as_uint(x) & EXPONENT_BITS) == 0 ? -INFINITY : as_int(x) < 0 ? NAN : x;
    return IS_POSITIVE_AND_FINITE(x) ? result : otherwise;
}

INLINE float base_e_log(float x) {
    const Logarithm parts = split_logarithm(x);
    return parts.exponent * LN2_HIGH + (parts.head + (parts.tail + parts.exponent * LN2_LOW));
}

INLINE float base_2_log(float x) {
    const Logarithm parts = split_logarithm(x);
    return parts.exponent + (parts.head + (parts.head * 0.442695041f + parts.tail * M_LOG2E_F));
}

INLINE float base_10_log(float x) {
    const Logarithm parts = split_logarithm(x);
    const float rest = parts.head * -0.0657055181f + (parts.tail * M_LOG10E_F + parts.exponent * LOG10_2_LOW);
    return parts.exponent * LOG10_2_HIGH + (0.5f * parts.head + rest);
}

UNARY(float, log, in_logarithm_domain(x, base_e_log(x)))
UNARY(float, log2, in_logarithm_domain(x, base_2_log(x)))
UNARY(float, log10, in_logarithm_domain(x, base_10_log(x)))

INLINE float hyperbolic_sine(float x) {
    const float a = fabs(x);
    const float z = a * a;
    const float near_zero = a + a * z * (0.166667178f + z * (0.00833021104f + z * 0.000203774078f));
    const float halved = shifted_exp(a, -1);
    return copysign(a < 1.0f ? near_zero : halved - 0.25f / halved, x);
}

INLINE float hyperbolic_cosine(float x) {
    const float halved = shifted_exp(fabs(x), -1);
    return halved + 0.25f / halved;
}

UNARY(float, sinh, unless_nan(x, hyperbolic_sine(x)))
UNARY(float, cosh, unless_nan(x, hyperbolic_cosine(x)))

// (a + 2) e^(a^2) erfc(a) is a smooth function of (a - 2) / (a + 2).
INLINE float complementary_error(float x) {
    const float a = fmin(fabs(x), 9.3f);
    const float t = (a - 2.0f) / (a + 2.0f);
    const float upper =
        -0.0107421326f + t * (0.00321754348f + t * (0.00148973078f + t * (-0.000375447387f + t * -0.000229691927f)));
    const float series = 0.510791361f + t * (-0.343580484f + t * (0.139734864f + t * (-0.0182174146f + t * upper)));
    const float high = as_float(as_uint(a) & ~0xfffu);  // Its square is exact.
    const float result = (series + series) / (a + 2.0f) * exp_of_sum(-(high * high), (high - a) * (high + a), 0);
    return x < 0.0f ? 2.0f - result : result;
}

UNARY(float, erfc, unless_nan(x, complementary_error(x)))

// From gamma(1 + f) by the recurrence. Its product has 32 bits, since dozens of truncations all err the same way.
INLINE float gamma_function(float x) {
    const float bounded = clamp(x, -45.5f, 37.0f);
    const int n = nearest_integer(bounded);
    const float f = bounded - __qpu_itof(n);
    const float upper = -0.0421745926f + f * (-0.00964241568f + f * (0.00709491596f + f * -0.00107898761f));
    const float inverse =
        1.0f + f * (0.577215672f + f * (-0.655878127f + f * (-0.0420042053f + f * (0.166540578f + f * upper))));

    uint significand = SIGN_BIT;
    int exponent = 0;
    uint sign = 0;
    _Pragma("nounroll") for (int k = min(n, 1); k < max(n, 1); ++k) {
        const uint factor = as_uint(f + __qpu_itof(k));
        const ulong product = (ulong)significand * (factor << 8 | SIGN_BIT);
        const int carry = product >> 63;
        significand = product >> (31 + carry);
        exponent += (int)(factor >> 23 & 0xff) - 127 + carry;
        sign ^= factor & SIGN_BIT;
    }
    const float product = as_float(sign | as_uint(1.0f) | (significand >> 8 & FRACTION_BITS));
    const float result = times_power_of_two((n > 0 ? product : 1.0f) / (n > 0 ? inverse : inverse * product),
                                            n > 0 ? exponent : -exponent);
    return x > 0.0f || x != floor(x) ? result : x == 0.0f ? copysign(INFINITY, x) : NAN;
}

UNARY(float, tgamma, unless_nan(x, gamma_function(x)))
