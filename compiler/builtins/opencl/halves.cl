// vload_half and vstore_half, by integer arithmetic. libclc's leave the conversions to the hardware.

#include "prelude.cl"

#define HALF_INFINITY 0x7c00u
#define EXPONENT_SHIFT ((127u - 15u) << 23)

INLINE float half_to_float(uint bits) {
    const uint magnitude = bits & 0x7fff;
    const uint normal = (magnitude << 13) + (magnitude >= HALF_INFINITY ? 2 * EXPONENT_SHIFT : EXPONENT_SHIFT);
    const uint unsigned_bits = magnitude < 0x400 ? as_uint(__qpu_itof(magnitude) * 0x1p-24f) : normal;
    return as_float(unsigned_bits | (bits & 0x8000) << 16);
}

INLINE ushort float_to_half(float x, enum Rounding rounding) {
    const uint magnitude = as_uint(x) & ~SIGN_BIT;
    // Whatever is too large stands just under 2^16, and so rounds to the largest half or to infinity.
    const uint bounded = min(magnitude, as_uint(0x1p16f) - 1);
    const bool is_normal = bounded >= as_uint(0x1p-14f);
    const uint exact = is_normal ? bounded - EXPONENT_SHIFT : (bounded & FRACTION_BITS) | min(bounded, 0x00800000u);
    const uint dropped = is_normal ? 13 : min(126 - (bounded >> 23), 26u);
    const uint kept = exact >> dropped;
    const uint rest = exact - (kept << dropped);
    const uint finite = kept + STEPS_UP(rounding, as_int(x) < 0, kept, rest, 1u << dropped);
    const uint special = magnitude == EXPONENT_BITS ? HALF_INFINITY : HALF_INFINITY | 0x200;
    return (magnitude < EXPONENT_BITS ? finite : special) | (as_uint(x) & SIGN_BIT) >> 16;
}

// The aligned forms step over 3-vectors as if they had four components.
#define STEP_OF_vload(n) n
#define STEP_OF_vstore(n) n
#define STEP_OF_vloada(n) (n == 3 ? 4 : n)
#define STEP_OF_vstorea(n) (n == 3 ? 4 : n)

#define LOAD_OF_WIDTH(n, name, space)                                         \
    BY_COMPONENT(n, float, name##_half##n(size_t index, const space half *p), \
                 vload_half(index * STEP_OF_##name(n) + i, p))
#define LOADS(space)                                               \
    OVERLOAD float vload_half(size_t index, const space half *p) { \
        return half_to_float(((const space ushort *)p)[index]);    \
    }                                                              \
    FOR_VECTOR_WIDTHS(LOAD_OF_WIDTH, vload, space)                 \
    FOR_VECTOR_WIDTHS(LOAD_OF_WIDTH, vloada, space)
LOADS(__private)
LOADS(__local)
LOADS(__global)
LOADS(__constant)

#define STORE_OF_WIDTH(n, name, suffix, space)                                      \
    OVERLOAD void name##_half##n##suffix(float##n x, size_t index, space half *p) { \
        _Pragma("unroll") for (int i = 0; i < n; ++i) {                             \
            vstore_half##suffix(x[i], index * STEP_OF_##name(n) + i, p);            \
        }                                                                           \
    }
#define STORES_TO(space, suffix, rounding)                                                              \
    OVERLOAD __attribute__((noinline)) void vstore_half##suffix(float x, size_t index, space half *p) { \
        ((space ushort *)p)[index] = float_to_half(x, rounding);                                        \
    }                                                                                                   \
    FOR_VECTOR_WIDTHS(STORE_OF_WIDTH, vstore, suffix, space)                                            \
    FOR_VECTOR_WIDTHS(STORE_OF_WIDTH, vstorea, suffix, space)
#define STORES(suffix, rounding) \
    STORES_TO(__private, suffix, rounding) STORES_TO(__local, suffix, rounding) STORES_TO(__global, suffix, rounding)
STORES(, to_nearest_even)
STORES(_rte, to_nearest_even)
STORES(_rtz, toward_zero)
STORES(_rtp, upward)
STORES(_rtn, downward)
