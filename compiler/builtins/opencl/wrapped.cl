// libclc's own functions, mended where they go wrong on the chip.

#include "prelude.cl"

// pack_builtins.cpp keeps the definition that is replaced under this name.
#define FROM_LIBCLC(mangled) __asm__("__libclc" #mangled)

float libclc_pow(float x, float y) FROM_LIBCLC(_Z3powff);
float libclc_powr(float x, float y) FROM_LIBCLC(_Z4powrff);
float libclc_pown(float x, int n) FROM_LIBCLC(_Z4pownfi);
float libclc_rootn(float x, int n) FROM_LIBCLC(_Z5rootnfi);
float libclc_cbrt(float x) FROM_LIBCLC(_Z4cbrtf);
float libclc_lgamma_r(float x, int* sign) FROM_LIBCLC(_Z8lgamma_rfPi);

// With truncation, a power that just overflows passes their test for it, and lands a few steps beyond infinity.
INLINE float mended_power(float power) {
    const float coarse = as_float(as_uint(power) & ~0xffu);
    return (as_uint(coarse) & ~SIGN_BIT) == EXPONENT_BITS ? coarse : stepped_up_to_short(power);
}

// Only a first root can lie in the lowest binade, which libclc's flushes.
INLINE float root(float x, int n) {
    return abs(n) != 1 || isnan(x) ? stepped_up_to_short(libclc_rootn(x, n)) : n == 1 ? x : 1.0f / x;
}

#define WITH_INTEGER_OF_WIDTH(n, name) BY_COMPONENT(n, float, name(float##n x, int##n y), name(x[i], y[i]))
#define WITH_INTEGER(name, value)                         \
    OVERLOAD float name(float x, int y) { return value; } \
    FOR_VECTOR_WIDTHS(WITH_INTEGER_OF_WIDTH, name)

BINARY(float, pow, mended_power(libclc_pow(x, y)))
BINARY(float, powr, mended_power(libclc_powr(x, y)))
WITH_INTEGER(pown, mended_power(libclc_pown(x, y)))
WITH_INTEGER(rootn, root(x, y))
UNARY(float, cbrt, stepped_up_to_short(libclc_cbrt(x)))

// libclc's reflection overflows for tiny negative operands, and gives -inf for -inf.
INLINE float log_gamma(float x, int* sign) {
    const bool is_tiny = x < 0.0f && x > -0x1p-30f;
    const float result = libclc_lgamma_r(is_tiny ? -x : x, sign);
    if (is_tiny) *sign = -1;
    return isinf(x) ? INFINITY : result;
}

INLINE float unsigned_log_gamma(float x) {
    int sign;
    return log_gamma(x, &sign);
}

WITH_SECOND_RESULT(lgamma_r, int, log_gamma)
UNARY(float, lgamma, unsigned_log_gamma(x))
