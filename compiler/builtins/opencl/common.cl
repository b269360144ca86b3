// Built-ins that the chip does in an instruction or a few, where libclc's are long or missing.

#include "prelude.cl"

#define FLOAT_EXTREME(n, name, operation) \
    OVERLOAD float##n name(float##n x, float##n y) { return operation(x, y); }
#define FLOAT_EXTREME_WITH_SCALAR(n, name, operation) \
    OVERLOAD float##n name(float##n x, float y) { return operation(x, (float##n)y); }
#define FLOAT_EXTREMES(name, operation)            \
    FOR_ALL_WIDTHS(FLOAT_EXTREME, name, operation) \
    FOR_VECTOR_WIDTHS(FLOAT_EXTREME_WITH_SCALAR, name, operation)
FLOAT_EXTREMES(fmin, __builtin_elementwise_min)
FLOAT_EXTREMES(fmax, __builtin_elementwise_max)
FLOAT_EXTREMES(min, __builtin_elementwise_min)
FLOAT_EXTREMES(max, __builtin_elementwise_max)

#define CLAMP(n, type) \
    OVERLOAD type##n clamp(type##n x, type##n low, type##n high) { return fmin(fmax(x, low), high); }
#define CLAMP_TO_SCALARS(n, type) \
    OVERLOAD type##n clamp(type##n x, type low, type high) { return fmin(fmax(x, low), high); }
FOR_ALL_WIDTHS(CLAMP, float)
FOR_VECTOR_WIDTHS(CLAMP_TO_SCALARS, float)

// libclc's compare and select twice, which LLVM can make a minimum and a maximum only if the limits are constant.
#define INTEGER_CLAMP(n, type)                                                     \
    OVERLOAD type##n clamp(type##n x, type##n low, type##n high) {                 \
        return __builtin_elementwise_min(__builtin_elementwise_max(x, low), high); \
    }
FOR_ALL_WIDTHS(INTEGER_CLAMP, int)

UNARY(float, sqrt, __builtin_sqrtf(x))

// One Newton step: within 3 ulp.
INLINE float refined_rsqrt(float x) {
    const float rough = __qpu_rsqrt(x);
    return rough + (1.0f - x * rough * rough) * (0.5f * rough);
}
UNARY(float, rsqrt, refined_rsqrt(x))

BINARY(uint, mul24, __qpu_mul24(x, y))
// The chip's multiplier is unsigned, and correcting it for signs costs as much as a whole multiplication.
BINARY(int, mul24, (int)((uint)x*(uint)y))

#define MULTIPLY_ADD(n, name, multiply, type, unsigned_type)                                                       \
    OVERLOAD type##n name(type##n x, type##n y, type##n z) {                                                       \
        return as_##type##n((unsigned_type##n)(as_##unsigned_type##n(multiply(x, y)) + as_##unsigned_type##n(z))); \
    }
#define MULTIPLY_ADDS(name, multiply, type)                     \
    FOR_ALL_WIDTHS(MULTIPLY_ADD, name, multiply, type, u##type) \
    FOR_ALL_WIDTHS(MULTIPLY_ADD, name, multiply, u##type, u##type)
MULTIPLY_ADDS(mad24, mul24, int)
MULTIPLY_ADDS(mad_hi, mul_hi, char)
MULTIPLY_ADDS(mad_hi, mul_hi, short)
MULTIPLY_ADDS(mad_hi, mul_hi, int)
MULTIPLY_ADDS(mad_hi, mul_hi, long)

// libclc's saturates some products of zero and a negative number.
INLINE long saturated_multiply_add(long x, long y, long z) {
    const ulong low = (ulong)x * (ulong)y + (ulong)z;
    const long high = mul_hi(x, y) + (z >> 63) + (low < (ulong)z);
    return high == (long)low >> 63 ? (long)low : LONG_MAX ^ high >> 63;
}
TERNARY(long, mad_sat, saturated_multiply_add(x, y, z))

// The chip compares a NaN as if it were an infinity. These functions exist for NaN's sake, so they look at the bits.
#define IS_NUMBER(n, x) ((as_int##n(x) & INT_MAX) <= (int)EXPONENT_BITS)
#define RELATION(n, name, test) \
    OVERLOAD int##n name(float##n x, float##n y) { return IS_NUMBER(n, x) & IS_NUMBER(n, y) & (test); }
#define IS_NOT_EQUAL(n, name) \
    OVERLOAD int##n name(float##n x, float##n y) { return !isequal(x, y); }
FOR_ALL_WIDTHS(RELATION, isequal, x == y)
FOR_ALL_WIDTHS(RELATION, isgreater, x > y)
FOR_ALL_WIDTHS(RELATION, isgreaterequal, x >= y)
FOR_ALL_WIDTHS(RELATION, isless, x < y)
FOR_ALL_WIDTHS(RELATION, islessequal, x <= y)
FOR_ALL_WIDTHS(RELATION, islessgreater, x != y)
FOR_ALL_WIDTHS(IS_NOT_EQUAL, isnotequal)

// libclc's takes 0 - INT_MIN to overflow downward.
#define SUB_SAT(n, type) \
    OVERLOAD type##n sub_sat(type##n x, type##n y) { return __builtin_elementwise_sub_sat(x, y); }
FOR_ALL_WIDTHS(SUB_SAT, int)
FOR_ALL_WIDTHS(SUB_SAT, long)
