#include <gtest/gtest.h>

#include "tests/oracle/oracle.h"

namespace qpulab::testing {
namespace {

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

TEST(Floats, PowersAndRootsThatAreShortAreExact) {
    const auto result = expect_runs_clean({R"(
        kernel void exact(global uint* wrong) {
            const int id = get_global_id(0), n = id % 7, e = id % 241 - 120;
            const float x = id + 1, small = id % 100 + 1, cube = small * small * small, binary = ldexp(1.0f, e);
            float decimal = 1, power = 1;
            for (int i = 0; i < n; ++i) decimal *= 10, power *= id % 19 - 9;
            wrong[id] = (pow(2.0f, (float)e) != binary) | (powr(2.0f, (float)e) != binary) << 1 |
                        (pown(2.0f, e) != binary) << 2 | (pow(x, 2.0f) != x * x) << 3 | (pown(-x, 2) != x * x) << 4 |
                        (pow(x * x, 0.5f) != x) << 5 | (pow(id % 19 - 9.0f, (float)n) != power) << 6 |
                        (pow(10.0f, (float)n) != decimal) << 7 | (exp10((float)n) != decimal) << 8 |
                        (cbrt(-cube) != -small) << 9 | (rootn(cube, 3) != small) << 10 | (pow(x, 1.0f) != x) << 11;
        })",
                                           "global = [1024]\nargs.wrong = { count = 1024 }"});
    EXPECT_EQ(values_of(result, "wrong"), std::vector<runtime::Number>(1024, 0));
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

TEST(Floats, LengthsAndDirectionsOfInfiniteVectorsAreAsSpecified) {
    const auto result = expect_runs_clean({R"(
        kernel void k(global const uint* bits, global int* out) {
            const float infinite = as_float(bits[0]), undefined = as_float(bits[1]);
            out[0] = length((float2)(1.0f, -infinite)) == INFINITY;
            out[1] = isnan(length((float3)(1.0f, undefined, infinite)));
            out[2] = distance(normalize((float3)(5.0f, -infinite, infinite)), (float3)(0, -M_SQRT1_2_F, M_SQRT1_2_F)) < 1e-6f;
            out[3] = all(isnan(normalize((float2)(undefined, 1.0f))));
        })",
                                           R"(global = [1]
                                              args.bits = { values = [0x7f800000, 0x7fc00000] }
                                              args.out = { count = 4 })"});
    EXPECT_EQ(values_of(result, "out"), std::vector<runtime::Number>(4, 1));
}

TEST(Floats, SaturationLooksForNanOnlyWhereThereCanBeOne) {
    const auto size_with = [](const std::string& operand) {
        return expect_runs_clean({"kernel void k(global const float* in, global int* out) {"
                                  "    *out = convert_uchar_sat(" +
                                      operand +
                                      ");"
                                      "}",
                                  "global = [1]\nargs.in = { count = 1 }\nargs.out = { count = 1 }"})
            .report.code.instructions;
    };
    EXPECT_LT(size_with("*in + *in"), size_with("*in"));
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
