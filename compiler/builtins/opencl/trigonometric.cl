// Sine, cosine and tangent. libclc's reduce their argument in a way that needs rounding to nearest.
// The polynomials are minimax fits for relative error on [-pi/4, pi/4].

#include "prelude.cl"

// An angle of quadrant pi/2 + head + tail.
typedef struct {
    uint quadrant;
    float head;
    float tail;
} Angle;

// Cody and Waite's way. Each of the first three parts of pi/2 has 16 bits, so its multiples are exact.
#define SMALL_ANGLE 400.0f

INLINE Angle reduce_small(float a) {
    const int quadrant = __qpu_ftoi(a * M_2_PI_F + 0.5f);
    const float n = __qpu_itof(quadrant);
    const float first = a - n * 0x1.921ep+0f;
    const float second = n * 0x1.b544p-16f;
    const float third = n * 0x1.0b46p-34f;
    const float middle = first - second;
    const float head = middle - third;
    return (Angle){quadrant, head, (first - middle - second) + (middle - head - third) - n * 0x1.1a6262p-54f};
}

static __constant uint two_over_pi[] = {0,          0xa2f9836e, 0x4e441529, 0xfc2757d1,
                                        0xf534ddc0, 0xdb629599, 0x3c439041, 0xfe5163ab};

INLINE uint bits_of_two_over_pi(uint first) {
    return (((ulong)two_over_pi[first / 32] << 32 | two_over_pi[first / 32 + 1]) << (first % 32)) >> 32;
}

// Payne and Hanek's way: multiply by just those bits of 2/pi that neither make whole turns nor are too small to matter.
INLINE Angle reduce_large(float a) {
    const uint significand = (as_uint(a) & FRACTION_BITS) | 0x00800000u;
    const uint first = (as_uint(a) >> 23) - 120;
    const ulong quadrants = ((ulong)(significand * bits_of_two_over_pi(first)) << 32) +  // With 62 bits of fraction.
                            (ulong)significand * bits_of_two_over_pi(first + 32) +
                            mul_hi(significand, bits_of_two_over_pi(first + 64));
    const long fraction = quadrants << 2;
    const ulong magnitude = abs(fraction);
    const uint zeros = clz((uint)(magnitude >> 32) | 1);
    const uint radians = mul_hi((uint)((magnitude << zeros) >> 32), 0xc90fdaa2u);  // pi/2 with 31 bits of fraction.
    const float unit = as_float((127 - 31 - zeros) << 23 | ((uint)(fraction >> 32) & SIGN_BIT));
    return (Angle){(quadrants >> 62) + (fraction < 0), __qpu_itof(radians >> 8) * (256.0f * unit),
                   __qpu_itof(radians & 255) * unit};
}

INLINE Angle reduce(float x) {
    const float a = fabs(x);
    Angle angle = reduce_small(a);
    if (as_int(a) >= as_int(SMALL_ANGLE)) angle = reduce_large(a);
    return angle;
}

INLINE float negated_if(float x, uint sign) { return as_float(as_uint(x) ^ (sign & SIGN_BIT)); }

INLINE float if_finite(float x, float result) { return as_int(fabs(x)) < (int)EXPONENT_BITS ? result : NAN; }

// sin(angle + quarters pi/2)
INLINE float sine_of(Angle angle, uint quarters) {
    const float r = angle.head;
    const float z = r * r;
    const float sine = r + (angle.tail + r * z * (-0.166666552f + z * (0.00833216868f + z * -0.000195160101f)));
    const float cosine =
        1.0f + (z * (-0.5f + z * (0.0416666195f + z * (-0.00138866634f + z * 2.43818668e-5f))) - r * angle.tail);
    const uint quadrant = angle.quadrant + quarters;
    return negated_if(quadrant & 1 ? cosine : sine, quadrant << 30);
}

INLINE float tangent_of(Angle angle) {
    const float r = angle.head;
    const float z = r * r;
    const float upper = 0.024571605f + z * (0.00290464377f + z * 0.00950712152f);
    const float series = 0.333331347f + z * (0.133393466f + z * (0.0533691384f + z * upper));
    const float tangent = r + (angle.tail + z * (angle.tail + r * series));
    return angle.quadrant & 1 ? -1.0f / tangent : tangent;
}

// tan(pi a), for a >= 0.
INLINE float tangent_of_half_turns(float a) {
    const float within_turn = a - 2.0f * trunc(0.5f * a);
    const int quadrant = __qpu_ftoi(4.0f * within_turn) - __qpu_ftoi(2.0f * within_turn);
    const float r = within_turn - 0.5f * __qpu_itof(quadrant);
    // The first parts of r and pi have 12 bits each, so their product is exact.
    const float high = as_float(as_uint(r) & ~0xfffu);
    const float exact = high * 0x1.922p+1f;
    const float rest = (r - high) * 0x1.922p+1f + r * -8.90891021e-6f;
    const float head = exact + rest;
    const float at_pole_or_zero = negated_if(quadrant & 1 ? INFINITY : 0.0f, quadrant << 30);
    const float tangent = tangent_of((Angle){quadrant, head, exact - head + rest});
    // The parts of a tiny angle would underflow.
    return a < 0x1p-20f ? a * M_PI_F : r == 0.0f ? at_pole_or_zero : tangent;
}

UNARY(float, tanpi, if_finite(x, negated_if(tangent_of_half_turns(fabs(x)), as_uint(x))))
UNARY(float, sin, if_finite(x, negated_if(sine_of(reduce(x), 0), as_uint(x))))
UNARY(float, cos, if_finite(x, sine_of(reduce(x), 1)))
UNARY(float, tan, if_finite(x, negated_if(tangent_of(reduce(x)), as_uint(x))))

INLINE float sine_and_cosine(float x, float* cosine) {
    const Angle angle = reduce(x);
    *cosine = if_finite(x, sine_of(angle, 1));
    return if_finite(x, negated_if(sine_of(angle, 0), as_uint(x)));
}
WITH_SECOND_RESULT(sincos, float, sine_and_cosine)
