// Float functions against the host's double precision. Each test prints its worst error, for docs/opencl-c.md.

#include <fmt/core.h>
#include <gtest/gtest.h>

#include <cfloat>
#include <cmath>
#include <numbers>

#include "tests/oracle/oracle.h"

namespace qpulab::testing {
namespace {

constexpr int sweep_size = 16384;

struct Interval {
    double least;
    double most;
};

constexpr Interval every_float{-FLT_MAX, FLT_MAX};
constexpr Interval positive_floats{0, FLT_MAX};

struct Accuracy {
    const char* name;
    const char* expression;  ///< Of `x` and `y`.
    double (*exact)(double x, double y);
    double bound;  ///< In ulp: that of OpenCL 1.2's embedded profile.
    Interval domain = every_float;
    Interval focus{-4, 4};  ///< Half of the operands are spread evenly over this, the rest over the domain's exponents.
};

#define OF_X(function) #function, #function "(x)", [](double x, double) { return std::function(x); }
#define OF_X_AND_Y(function) #function, #function "(x, y)", [](double x, double y) { return std::function(x, y); }

const std::vector<Accuracy> accuracies{
    {"divide", "x / y", [](double x, double y) { return x / y; }, 3},
    {"divide_by_constant", "x / 255.0f", [](double x, double) { return x / 255; }, 3},
    {OF_X(sqrt), 4, positive_floats, {0, 4}},
    {"rsqrt", "rsqrt(x)", [](double x, double) { return 1 / std::sqrt(x); }, 4, positive_floats, {0, 4}},
    {OF_X(cbrt), 4},
    {OF_X_AND_Y(hypot), 4},
    {OF_X(exp), 4, every_float, {-88, 89}},
    {OF_X(exp2), 4, every_float, {-127, 128}},
    {"exp10", "exp10(x)", [](double x, double) { return std::pow(10, x); }, 4, every_float, {-38, 39}},
    {OF_X(expm1), 4},
    {OF_X(log), 4, positive_floats, {0.4, 3}},
    {OF_X(log2), 4, positive_floats, {0.4, 3}},
    {OF_X(log10), 4, positive_floats, {0.4, 3}},
    {OF_X(log1p), 4, {-1, FLT_MAX}, {-1, 3}},
    {OF_X_AND_Y(pow), 16, positive_floats, {0, 24}},
    {OF_X(sin), 4, every_float, {-500, 500}},
    {OF_X(cos), 4, every_float, {-500, 500}},
    {OF_X(tan), 5, every_float, {-500, 500}},
    {"sin_near_zeros",
     "sin(x = rint(x) * M_PI_F)",
     [](double x, double) { return std::sin(x); },
     4,
     {-1e6, 1e6},
     {-200, 200}},
    {"sinpi", "sinpi(x)", [](double x, double) { return std::sin(std::numbers::pi * x); }, 4, {-100, 100}},
    {"cospi", "cospi(x)", [](double x, double) { return std::sin(std::numbers::pi * (0.5 - x)); }, 4, {-100, 100}},
    {"tanpi", "tanpi(x)", [](double x, double) { return std::tan(std::numbers::pi * x); }, 6, {-100, 100}},
    {"asinpi", "asinpi(x)", [](double x, double) { return std::asin(x) / std::numbers::pi; }, 5, {-1, 1}, {-1, 1}},
    {"acospi", "acospi(x)", [](double x, double) { return std::acos(x) / std::numbers::pi; }, 5, {-1, 1}, {-1, 1}},
    {"atanpi", "atanpi(x)", [](double x, double) { return std::atan(x) / std::numbers::pi; }, 5},
    {"atan2pi", "atan2pi(x, y)", [](double x, double y) { return std::atan2(x, y) / std::numbers::pi; }, 6},
    {"pown", "pown(x, -7)", [](double x, double) { return std::pow(x, -7); }, 16},
    {"powr", "powr(x, y)", [](double x, double y) { return std::pow(x, y); }, 16, positive_floats, {0, 24}},
    {"rootn", "rootn(x, 5)", [](double x, double) { return std::pow(x, 0.2); }, 16, positive_floats, {0, 24}},
    {OF_X(asin), 4, {-1, 1}, {-1, 1}},
    {OF_X(acos), 4, {-1, 1}, {-1, 1}},
    {OF_X(atan), 5},
    {OF_X_AND_Y(atan2), 6},
    {OF_X(sinh), 4},
    {OF_X(cosh), 4},
    {OF_X(tanh), 5},
    {OF_X(asinh), 4},
    {OF_X(acosh), 4, {1, FLT_MAX}, {1, 4}},
    {OF_X(atanh), 5, {-1, 1}, {-1, 1}},
    {OF_X(erf), 16},
    {OF_X(erfc), 16, every_float, {-2, 10}},
    {OF_X(tgamma), 16, every_float, {-36, 36}},
    {OF_X_AND_Y(fmod), 0},
    {OF_X_AND_Y(remainder), 0},
    {OF_X(floor), 0},
    {OF_X(ceil), 0},
    {OF_X(trunc), 0},
    {OF_X(round), 0},
    {OF_X(rint), 0},
    {"half_sqrt", "half_sqrt(x)", [](double x, double) { return std::sqrt(x); }, 8192, positive_floats, {0, 4}},
    {"half_exp", "half_exp(x)", [](double x, double) { return std::exp(x); }, 8192, {-80, 80}},
};

#undef OF_X
#undef OF_X_AND_Y

/// Any normal float, if it lies in the domain; else one from the focus.
KernelText sweep_of(const Accuracy& accuracy) {
    return {fmt::format(R"(
        float operand(uint random, bool anywhere) {{
            const float any = as_float(random);
            if (anywhere && isnormal(any) && any > {:a}f && any < {:a}f) return any;
            return {:a}f + {:a}f * ((random >> 8 | 1) * 0x1p-24f) + (random & 0xff) * 0x1p-32f;
        }}
        kernel void sweep(global const uint* random, global float* xs, global float* ys, global float* results) {{
            const int i = get_global_id(0);
            float x = operand(random[2 * i], i & 1), y = operand(random[2 * i + 1], i & 2);
            results[i] = {};
            xs[i] = x;
            ys[i] = y;
        }})",
                        accuracy.domain.least, accuracy.domain.most, accuracy.focus.least,
                        accuracy.focus.most - accuracy.focus.least, accuracy.expression),
            fmt::format(R"(global = [{0}]
                           args.random = {{ count = {1}, fill = "random", min = 0, max = 4294967295 }}
                           args.xs = {{ count = {0} }}
                           args.ys = {{ count = {0} }}
                           args.results = {{ count = {0} }})",
                        sweep_size, 2 * sweep_size)};
}

/// The chip flushes what is below the least normal float to zero, and overflows to infinity.
double error_in_ulp(double result, double exact) {
    if (std::isnan(exact)) return std::isnan(result) ? 0 : HUGE_VAL;
    if (std::abs(exact) < FLT_MIN && std::abs(result) <= FLT_MIN) return 0;
    if (std::abs(exact) > FLT_MAX && result * exact > 0 && std::abs(result) >= FLT_MAX) return 0;
    if (std::isnan(result)) return HUGE_VAL;
    return std::abs(result - exact) / std::ldexp(1.0, std::max(std::ilogb(exact), FLT_MIN_EXP - 1) - 23);
}

class FloatFunction : public ::testing::TestWithParam<Accuracy> {};

TEST_P(FloatFunction, IsWithinItsBound) {
    const runtime::RunResult run = expect_runs_clean(sweep_of(GetParam()));
    const auto xs = values_of(run, "xs");
    const auto ys = values_of(run, "ys");
    const auto results = values_of(run, "results");
    double worst = 0;
    std::size_t at = 0;
    for (std::size_t i = 0; i < results.size(); ++i) {
        const double error = error_in_ulp(results[i], GetParam().exact(xs[i], ys[i]));
        if (error > worst) std::tie(worst, at) = std::pair(error, i);
    }
    fmt::print("{}: {:.2f} ulp\n", GetParam().name, worst);
    EXPECT_LE(worst, GetParam().bound) << fmt::format("x = {:.9g}, y = {:.9g} give {:.9g}", xs[at], ys[at],
                                                      results[at]);
}

INSTANTIATE_TEST_SUITE_P(Accuracy, FloatFunction, ::testing::ValuesIn(accuracies),
                         [](const auto& test) { return test.param.name; });

TEST(Floats, QuotientsAndRootsThatAreFloatsAreExact) {
    const auto result = expect_runs_clean({R"(
        kernel void exact(global const uint* in, global uint* wrong) {
            const uint id = get_global_id(0), bits = id % 25;
            const float q = (in[2 * id] >> 8 >> bits) | 1, b = (in[2 * id + 1] >> 8 >> (24 - bits)) | 1;
            const float root = in[2 * id] >> 20;
            volatile float products[] = {q * b, -q * b * 0x1p100f, root * root, root * root * 0x1p-120f, root * 3, root * 41};
            wrong[id] = (products[0] / b != q) | (products[1] / (b * 0x1p90f) != -1024 * q) << 1 |
                        (sqrt(products[2]) != root) << 2 | (sqrt(products[3]) != root * 0x1p-60f) << 3 |
                        (products[4] / 3 != root) << 4 | (products[5] / 41 != root) << 5;
        })",
                                           R"(global = [9600]
                                              args.in = { count = 19200, fill = "random", min = 0, max = 4294967295 }
                                              args.wrong = { count = 9600 })"});
    EXPECT_EQ(values_of(result, "wrong"), std::vector<runtime::Number>(9600, 0));
}

TEST(Floats, ZerosInfinitiesAndNansAreRecognised) {
    expect_matches_pocl(KernelText{R"(
        kernel void classes(global const uint* bits, global int* out) {
            const float x = as_float(bits[get_global_id(0)]);
            out += 14 * get_global_id(0);
            #define CLASS(v) (isnan(v) + 2 * isinf(v) + 4 * isfinite(v) + 8 * isnormal(v))
            *out++ = CLASS(x); *out++ = signbit(x); *out++ = x != x; *out++ = isunordered(x, 1.0f);
            *out++ = as_int(copysign(2.0f, x)); *out++ = CLASS(sqrt(x)); *out++ = CLASS(log(x)); *out++ = CLASS(exp(x));
            *out++ = isequal(x, x) + 2 * isnotequal(x, x) + 4 * isgreater(x, 1.0f) + 8 * islessequal(1.0f, x);
            const float2 pair = (float2)(x, 1.0f);
            *out++ = isless(pair.yx, pair).x + 2 * islessgreater(pair, pair.yx).y + 4 * isnotequal(pair, pair).x;
            *out++ = CLASS(sin(x)); *out++ = isnan(x) ? 0 : CLASS(3.0f / x); *out++ = isnan(x) ? 0 : CLASS(floor(x));
        })",
                                   R"(global = [7]
                            args.bits = { values = [0, 0x80000000, 0x3fc00000, 0xbfc00000, 0x7f800000, 0xff800000, 0x7fc00000] }
                            args.out = { count = 98 })"});
}

TEST(Floats, CommonGeometricAndNativeFunctionsMatchPocl) {
    expect_matches_pocl(KernelText{R"(
        kernel void functions(global const float4* in, global float4* out) {
            const float4 a = in[2 * get_global_id(0)], b = in[2 * get_global_id(0) + 1], p = fabs(a) + 0.1f;
            out += 20 * get_global_id(0);
            *out++ = (float4)(dot(a, b), length(a.xyz), distance(a.xy, b.xy), fast_length(b));
            *out++ = normalize(a); *out++ = fast_normalize(b); *out++ = cross(a, b);
            *out++ = mix(a, b, 0.3f); *out++ = smoothstep(-1.0f, 2.0f, a); *out++ = step(a, b) + sign(a);
            *out++ = clamp(a, -1.0f, 1.0f) + fmin(a, b) + max(a, 0.5f); *out++ = mad(a, b, p) + fma(a, b, p);
            float4 part;
            *out++ = sincos(a, &part) + 2 * part; *out++ = fract(a, &part) + 2 * part; *out++ = ldexp(a, 3) + pown(b, 3);
            *out++ = native_sin(a) + native_cos(b); *out++ = native_exp(a) + native_log(p) + native_powr(p, b);
            *out++ = native_divide(b, p); *out++ = native_sqrt(p) + native_rsqrt(p) + native_recip(p);
        })",
                                   R"(global = [64]
                            args.in = { count = 128, fill = "random", min = -3, max = 3 }
                            args.out = { count = 1280 })"});
}

TEST(Floats, RelaxedMathsMatchesPocl) {
    expect_matches_pocl(KernelText{R"(kernel void relaxed(global const float* in, global float* out) {
                                const float x = in[get_global_id(0)], y = in[get_global_id(0) + 64];
                                out[get_global_id(0)] = x / y + sqrt(x) + sin(y) * exp(-x) + log(y) + pow(x, y);
                            })",
                                   R"(options = "-cl-fast-relaxed-math"
                            global = [64]
                            args.in = { count = 128, fill = "random", min = 0.1, max = 3 }
                            args.out = { count = 64 })"});
}

}  // namespace
}  // namespace qpulab::testing
