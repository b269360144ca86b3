// Conversions between integers and floats. libclc's take a cast to round to nearest, and overflow at the very limit
// when they saturate.

#include "prelude.cl"

#define CONVERSION_OF_WIDTH(n, to, from, suffix) \
    BY_COMPONENT(n, to, convert_##to##n##suffix(from##n x), convert_##to##suffix(x[i]))
#define CONVERSION(to, from, suffix, value)                    \
    OVERLOAD to convert_##to##suffix(from x) { return value; } \
    FOR_VECTOR_WIDTHS(CONVERSION_OF_WIDTH, to, from, suffix)

// To float. The magnitude is cut to 24 bits, which convert exactly, and what was cut off decides whether to step up.

#define ROUNDED_TO_FLOAT(type)                                                                     \
    INLINE float type##_to_float(type magnitude, bool is_negative, enum Rounding rounding) {       \
        const int dropped = max((int)(8 * sizeof(type)) - 24 - (int)clz(magnitude), 0);            \
        const type unit = (type)1 << dropped;                                                      \
        const uint kept = magnitude >> dropped;                                                    \
        const bool steps_up = STEPS_UP(rounding, is_negative, kept, magnitude & (unit - 1), unit); \
        const float result = __qpu_itof(kept + steps_up) * as_float((127 + dropped) << 23);        \
        return is_negative ? -result : result;                                                     \
    }
ROUNDED_TO_FLOAT(uint)
ROUNDED_TO_FLOAT(ulong)

#define TO_FLOAT(suffix, rounding)                                         \
    CONVERSION(float, uint, suffix, uint_to_float(x, false, rounding))     \
    CONVERSION(float, int, suffix, uint_to_float(abs(x), x < 0, rounding)) \
    CONVERSION(float, ulong, suffix, ulong_to_float(x, false, rounding))   \
    CONVERSION(float, long, suffix, ulong_to_float(abs(x), x < 0, rounding))
TO_FLOAT(_rte, to_nearest_even)
TO_FLOAT(_rtz, toward_zero)
TO_FLOAT(_rtp, upward)
TO_FLOAT(_rtn, downward)

// From float, saturating.

#define NARROW_SATURATED(type, least, most) \
    INLINE type saturated_##type(float x) { return __qpu_ftoi(fmin(fmax(x, (float)(least)), (float)(most))); }
NARROW_SATURATED(char, CHAR_MIN, CHAR_MAX)
NARROW_SATURATED(uchar, 0, UCHAR_MAX)
NARROW_SATURATED(short, SHRT_MIN, SHRT_MAX)
NARROW_SATURATED(ushort, 0, USHRT_MAX)

#define WIDE_SATURATED(type, least, most, first_too_large) \
    INLINE type saturated_##type(float x) { return x >= first_too_large ? most : (type)fmax(x, (float)(least)); }
WIDE_SATURATED(int, INT_MIN, INT_MAX, 0x1p31f)
WIDE_SATURATED(uint, 0, UINT_MAX, 0x1p32f)
WIDE_SATURATED(long, LONG_MIN, LONG_MAX, 0x1p63f)
WIDE_SATURATED(ulong, 0, ULONG_MAX, 0x1p64f)

// The test for NaN costs nothing after arithmetic, which never makes one.
#define SATURATING(type, suffix, rounded) CONVERSION(type, float, suffix, x != x ? 0 : saturated_##type(rounded))
#define FROM_FLOAT(type)                \
    SATURATING(type, _sat, x)           \
    SATURATING(type, _sat_rtz, x)       \
    SATURATING(type, _sat_rte, rint(x)) \
    SATURATING(type, _sat_rtp, ceil(x)) \
    SATURATING(type, _sat_rtn, floor(x))
FROM_FLOAT(char)
FROM_FLOAT(uchar)
FROM_FLOAT(short)
FROM_FLOAT(ushort)
FROM_FLOAT(int)
FROM_FLOAT(uint)
FROM_FLOAT(long)
FROM_FLOAT(ulong)
