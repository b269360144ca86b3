// What every file of the library includes.
//
// The chip's arithmetic rounds toward zero, but LLVM folds constants to nearest: code here must be right under both.
// Once a file defines one overload of a built-in, Clang no longer offers it the others.

#define OVERLOAD __attribute__((overloadable))
#define INLINE static inline __attribute__((always_inline))
#define PURE __attribute__((const))

// The primitives of compiler/middle/primitives.h.
PURE uint __qpu_mul24(uint a, uint b);
PURE float __qpu_recip(float x);
PURE float __qpu_rsqrt(float x);
PURE float __qpu_exp2(float x);
PURE float __qpu_log2(float x);
PURE float __qpu_itof(int x);
PURE int __qpu_ftoi(float x);
void __qpu_barrier(void);
void __qpu_fence(void);

#define SIGN_BIT 0x80000000u
#define EXPONENT_BITS 0x7f800000u
#define FRACTION_BITS 0x007fffffu
#define IS_POSITIVE_AND_FINITE(x) (as_uint(x) - as_uint(FLT_MIN) < EXPONENT_BITS - as_uint(FLT_MIN))

// Truncation leaves many exact powers and roots one step low, so that `(int)pow(2.0f, 3.0f)` would be 7. This takes
// that step wherever it leads to a finite float of 20 bits.
INLINE float stepped_up_to_short(float x) {
    const uint bits = as_uint(x);
    return as_float(bits + ((bits & 15) == 15 && (bits & ~SIGN_BIT) < as_uint(FLT_MAX)));
}

enum Rounding { to_nearest_even, toward_zero, upward, downward };

// Whether a magnitude that was cut to `kept`, leaving `rest` of one `unit`, rounds to `kept + 1`.
#define STEPS_UP(rounding, is_negative, kept, rest, unit)             \
    (rounding == to_nearest_even ? 2 * (rest) + ((kept) & 1) > (unit) \
                                 : (rest) != 0 && rounding == ((is_negative) ? downward : upward))

#define FOR_VECTOR_WIDTHS(F, ...) \
    F(2, __VA_ARGS__) F(3, __VA_ARGS__) F(4, __VA_ARGS__) F(8, __VA_ARGS__) F(16, __VA_ARGS__)
#define FOR_ALL_WIDTHS(F, ...) F(, __VA_ARGS__) FOR_VECTOR_WIDTHS(F, __VA_ARGS__)

// A function of vectors whose component `i` is `value`.
#define BY_COMPONENT(n, type, signature, value)                          \
    OVERLOAD type##n signature {                                         \
        type##n result = 0;                                              \
        _Pragma("unroll") for (int i = 0; i < n; ++i) result[i] = value; \
        return result;                                                   \
    }
#define UNARY_OF_WIDTH(n, type, name) BY_COMPONENT(n, type, name(type##n x), name(x[i]))
#define BINARY_OF_WIDTH(n, type, name) BY_COMPONENT(n, type, name(type##n x, type##n y), name(x[i], y[i]))
#define TERNARY_OF_WIDTH(n, type, name) \
    BY_COMPONENT(n, type, name(type##n x, type##n y, type##n z), name(x[i], y[i], z[i]))

// Each defines a built-in for every width, from its value for the scalars `x`, `y` and `z`.
#define UNARY(type, name, value)                 \
    OVERLOAD type name(type x) { return value; } \
    FOR_VECTOR_WIDTHS(UNARY_OF_WIDTH, type, name)
#define BINARY(type, name, value)                        \
    OVERLOAD type name(type x, type y) { return value; } \
    FOR_VECTOR_WIDTHS(BINARY_OF_WIDTH, type, name)
#define TERNARY(type, name, value)                               \
    OVERLOAD type name(type x, type y, type z) { return value; } \
    FOR_VECTOR_WIDTHS(TERNARY_OF_WIDTH, type, name)

#define SECOND_RESULT_OF_WIDTH(n, name, type, space)            \
    OVERLOAD float##n name(float##n x, space type##n* second) { \
        float##n firsts = 0;                                    \
        type##n seconds = 0;                                    \
        _Pragma("unroll") for (int i = 0; i < n; ++i) {         \
            type one;                                           \
            firsts[i] = name(x[i], &one);                       \
            seconds[i] = one;                                   \
        }                                                       \
        *second = seconds;                                      \
        return firsts;                                          \
    }
#define SECOND_RESULT_IN(space, name, type, function)  \
    OVERLOAD float name(float x, space type* second) { \
        type one;                                      \
        const float first = function(x, &one);         \
        *second = one;                                 \
        return first;                                  \
    }                                                  \
    FOR_VECTOR_WIDTHS(SECOND_RESULT_OF_WIDTH, name, type, space)

// Defines a built-in that also stores a `type`, for every width and address space, from a function of one float.
#define WITH_SECOND_RESULT(name, type, function)      \
    SECOND_RESULT_IN(__private, name, type, function) \
    SECOND_RESULT_IN(__local, name, type, function)   \
    SECOND_RESULT_IN(__global, name, type, function)
