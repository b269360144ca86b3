#include "tests/compiler/language/builtins/float_functions.h"

#include <algorithm>
#include <cfenv>
#include <climits>
#include <cmath>
#include <numbers>

namespace qpulab::testing {
namespace {

using std::numbers::pi;

/// "Correctly rounded" means toward zero on this device.
Number fused(float x, float y, float z) {
    const volatile float first = x;
    std::fesetround(FE_TOWARDZERO);
    const volatile float result = std::fma(first, y, z);
    std::fesetround(FE_TONEAREST);
    // Twice the greatest float stands for an overflow, which may also give an infinity.
    return std::abs(result) == FLT_MAX && std::abs(double{x} * y + z) > FLT_MAX ? 2.0 * result : result;
}

double sine_of_half_turns(double x) {
    const double within_turn = std::remainder(x, 2);
    return std::sin(pi * (std::abs(within_turn) > 0.5 ? std::copysign(1, within_turn) - within_turn : within_turn));
}

double cosine_of_half_turns(double x) { return std::sin(pi * (0.5 - std::abs(std::remainder(x, 2)))); }

double real_power(double x, double y) {
    const bool is_undefined =
        std::isnan(x) || std::isnan(y) || x < 0 || (y == 0 && (x == 0 || std::isinf(x))) || (x == 1 && std::isinf(y));
    return is_undefined ? NAN : std::pow(std::abs(x), y);
}

double root(double x, double n) {
    const bool is_odd = std::fmod(n, 2) != 0;
    if (n == 0 || (x < 0 && !is_odd)) return NAN;
    return std::copysign(std::pow(std::abs(x), 1 / n), is_odd ? x : 1);
}

Number fraction(double x) { return std::isinf(x) ? 0 : std::isnan(x) ? x : fused(1, x, -std::floor(x)); }

double exponent_of(double x) { return x == 0 || !std::isfinite(x) ? 0 : std::ilogb(x) + 1; }

Number low_quotient(double x, double y) {
    if (std::isnan(std::remainder(x, y))) return 0;
    const double within = std::fmod(std::abs(x), 128 * std::abs(y));
    const double quotient = std::rint((within - std::remainder(within, y)) / std::abs(y));
    return std::copysign(std::fmod(quotient, 128), x * y);
}

Number sign_of_gamma(double x) {
    if (!std::isfinite(x) || (x <= 0 && x == std::floor(x))) return unspecified;
    return x > 0 || std::fmod(std::floor(x), 2) == 0 ? 1 : -1;
}

Number smooth_step(double low, double high, double x) {
    if (low >= high) return unspecified;
    const double t = std::clamp((x - low) / (high - low), 0.0, 1.0);
    return t * t * (3 - 2 * t);
}

double by_magnitude(double x, double y, bool wants_greater) {
    if (std::abs(x) < std::abs(y) || std::abs(x) > std::abs(y))
        return (std::abs(x) > std::abs(y)) == wants_greater ? x : y;
    return wants_greater ? std::fmax(x, y) : std::fmin(x, y);
}

constexpr Spread finite(Interval focus = {-4, 4}, Interval domain = {}) { return {focus, domain, false}; }
constexpr Spread within(double least, double most) { return finite({least, most}, {least, most}); }

constexpr Spread unit_interval{{-1, 1}};
constexpr Spread angles{{-500, 500}};
constexpr Spread half_angles{{-500, 500}, {-0x1p16, 0x1p16}};
constexpr Spread logarithms{{0.4, 3}};
constexpr Spread powers{{-24, 24}};
constexpr Spread positive = finite({0, 4}, {FLT_MIN, FLT_MAX});
constexpr Spread divisors = finite({-4, 4}, {-0x1p125, 0x1p125});

#define OF(value) \
    []([[maybe_unused]] double x, [[maybe_unused]] double y, [[maybe_unused]] double z) -> Number { return value; }
#define OF_X(function) #function, OF(std::function(x))
#define OF_X_AND_Y(function) #function, OF(std::function(x, y))

const std::vector<FloatFunction> functions{
    {"divide", OF(y == 0 ? unspecified : x / y), 3, finite()},
    {"divide_by_constant", OF(x / 255), 3, finite()},
    {OF_X(acos), 4, unit_interval},
    {OF_X(acosh), 4, {{1, 4}}},
    {"acospi", OF(std::acos(x) / pi), 5, unit_interval},
    {OF_X(asin), 4, unit_interval},
    {OF_X(asinh), 4},
    {"asinpi", OF(std::asin(x) / pi), 5, unit_interval},
    {OF_X(atan), 5},
    {OF_X_AND_Y(atan2), 6},
    {"atan2pi", OF(std::atan2(x, y) / pi), 6},
    {OF_X(atanh), 5, unit_interval},
    {"atanpi", OF(std::atan(x) / pi), 5},
    {OF_X(cbrt), 4},
    {OF_X(ceil)},
    {OF_X_AND_Y(copysign)},
    {OF_X(cos), 4, angles},
    {OF_X(cosh), 4, {{-12, 12}}},
    {"cospi", OF(cosine_of_half_turns(x)), 4},
    {OF_X(erf), 16},
    {OF_X(erfc), 16, {{-2, 10}}},
    {OF_X(exp), 4, {{-88, 89}}},
    {"exp10", OF(std::pow(10, x)), 4, {{-38, 39}}},
    {OF_X(exp2), 4, {{-127, 128}}},
    {OF_X(expm1), 4},
    {OF_X(fabs)},
    {"fdim", OF(x <= y ? 0 : fused(1, x, -y))},
    {OF_X(floor)},
    {"fma", OF(fused(x, y, z))},
    {OF_X_AND_Y(fmax), 0, finite()},
    {OF_X_AND_Y(fmin), 0, finite()},
    {OF_X_AND_Y(fmod)},
    {"fract", OF(fraction(x)), 0, {}, OF(std::floor(x))},
    {"frexp", OF(std::ldexp(x, -exponent_of(x))), 0, {}, OF(exponent_of(x))},
    {OF_X_AND_Y(hypot), 4},
    {"ilogb", OF(x == 0             ? INT_MIN
                 : std::isfinite(x) ? std::ilogb(x)
                                    : INT_MAX)},
    {"ldexp", OF(std::ldexp(Number{x}, std::clamp(y, -1000.0, 1000.0)))},
    {OF_X(lgamma), 64, {{-10, 10}}, nullptr, 1},
    {"lgamma_r", OF(std::lgamma(x)), 64, {{-10, 10}}, OF(sign_of_gamma(x)), 1},
    {OF_X(log), 4, logarithms},
    {OF_X(log10), 4, logarithms},
    {OF_X(log1p), 4, {{-1, 3}}},
    {OF_X(log2), 4, logarithms},
    {OF_X(logb)},
    {"mad", OF(x* y + z), 2, within(-1, 1), nullptr, 1},
    {"maxmag", OF(by_magnitude(x, y, true))},
    {"minmag", OF(by_magnitude(x, y, false))},
    {"modf", OF(std::isinf(x) ? 0 : x - std::trunc(x)), 0, {}, OF(std::trunc(x))},
    {"nan", OF(NAN)},
    {"nextafter", OF(std::nextafterf(x, y))},
    {OF_X_AND_Y(pow), 16, powers},
    {"pown", OF(std::pow(x, y)), 16},
    {"powr", OF(real_power(x, y)), 16, {{0, 24}}},
    {OF_X_AND_Y(remainder)},
    {"remquo", OF(std::remainder(x, y)), 0, {}, OF(low_quotient(x, y))},
    {OF_X(rint)},
    {"rootn", OF(root(x, y)), 16},
    {OF_X(round)},
    {"rsqrt", OF(1 / std::sqrt(x)), 4, positive},
    {OF_X(sin), 4, angles},
    {"sincos", OF(std::sin(x)), 4, angles, OF(std::cos(x))},
    {OF_X(sinh), 4},
    {"sinpi", OF(sine_of_half_turns(x)), 4},
    {OF_X(sqrt), 4, {{0, 4}}},
    {OF_X(tan), 5, angles},
    {OF_X(tanh), 5},
    {"tanpi", OF(sine_of_half_turns(x) / cosine_of_half_turns(x)), 6},
    {OF_X(tgamma), 16, {{-36, 36}}},
    {OF_X(trunc)},

    {"half_cos", OF(std::cos(x)), 8192, half_angles},
    {"half_divide", OF(y == 0 ? unspecified : x / y), 8192, finite()},
    {"half_exp", OF(std::exp(x)), 8192, finite({-88, 89})},
    {"half_exp10", OF(std::pow(10, x)), 8192, finite({-38, 39})},
    {"half_exp2", OF(std::exp2(x)), 8192, finite({-127, 128})},
    {"half_log", OF(std::log(x)), 8192, logarithms},
    {"half_log10", OF(std::log10(x)), 8192, logarithms},
    {"half_log2", OF(std::log2(x)), 8192, logarithms},
    {"half_powr", OF(real_power(x, y)), 8192, {{0, 24}}},
    {"half_recip", OF(1 / x), 8192, finite()},
    {"half_rsqrt", OF(1 / std::sqrt(x)), 8192, positive},
    {"half_sin", OF(std::sin(x)), 8192, half_angles},
    {"half_sqrt", OF(std::sqrt(x)), 8192, finite({0, 4}, {0, FLT_MAX})},
    {"half_tan", OF(std::tan(x)), 8192, half_angles},

    {"native_cos", OF(std::cos(x)), 8192, within(-100, 100), nullptr, 1},
    {"native_divide", OF(y == 0 ? unspecified : x / y), 8192, divisors},
    {"native_exp", OF(std::exp(x)), 8192, finite({-88, 89})},
    {"native_exp10", OF(std::pow(10, x)), 8192, finite({-38, 39})},
    {"native_exp2", OF(std::exp2(x)), 8192, finite({-127, 128})},
    {"native_log", OF(std::log(x)), 8192, positive, nullptr, 1},
    {"native_log10", OF(std::log10(x)), 8192, positive, nullptr, 1},
    {"native_log2", OF(std::log2(x)), 8192, positive, nullptr, 1},
    {"native_powr", OF(std::pow(x, y)), 8192, within(0x1p-8, 8)},
    {"native_recip", OF(1 / x), 8192, finite()},
    {"native_rsqrt", OF(1 / std::sqrt(x)), 8192, positive},
    {"native_sin", OF(std::sin(x)), 8192, within(-100, 100), nullptr, 1},
    {"native_sqrt", OF(std::sqrt(x)), 8192, finite({0, 4}, {0, FLT_MAX})},
    {"native_tan", OF(std::tan(x)), 8192, within(-1.2, 1.2), nullptr, 1},

    {"clamp", OF(y > z ? unspecified : std::clamp(x, y, z)), 0, finite()},
    {"degrees", OF(x * (180 / pi)), 2, finite()},
    {"max", OF(std::max(x, y)), 0, finite()},
    {"min", OF(std::min(x, y)), 0, finite()},
    {"mix", OF(x + (y - x) * z), 2, within(0, 1), nullptr, 1},
    {"radians", OF(x*(pi / 180)), 2, finite()},
    {"sign", OF((x > 0) - (x < 0))},
    {"smoothstep", OF(smooth_step(x, y, z)), 8, finite({-4, 4}, {-0x1p60, 0x1p60}), nullptr, 1},
    {"step", OF(y < x ? 0 : 1), 0, finite()},
};

#undef OF
#undef OF_X
#undef OF_X_AND_Y

}  // namespace

const std::vector<FloatFunction>& float_functions() { return functions; }

Rounding rounding_of(std::string_view name, Rounding otherwise) {
    constexpr std::array suffixes{"_rte", "_rtz", "_rtp", "_rtn"};
    const auto* found = std::ranges::find_if(suffixes, [&](const char* suffix) { return name.ends_with(suffix); });
    return found == suffixes.end() ? otherwise : static_cast<Rounding>(found - suffixes.begin());
}

Number rounded_to_integer(Number value, Rounding rounding) {
    if (rounding == Rounding::to_nearest_even) return std::rint(value);
    if (rounding == Rounding::toward_zero) return std::trunc(value);
    return rounding == Rounding::upward ? std::ceil(value) : std::floor(value);
}

Number rounded_to_float(Number value, Rounding rounding, int bits, int least_exponent) {
    if (!std::isfinite(value)) return value;
    const int last_place = std::max(std::ilogb(value), least_exponent) - (bits - 1);
    return std::ldexp(rounded_to_integer(std::ldexp(value, -last_place), rounding), last_place);
}

}  // namespace qpulab::testing
