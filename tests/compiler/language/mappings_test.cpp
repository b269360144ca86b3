// Every way of filling the lanes computes the same, whether or not it is the one that would be chosen.

#include <fmt/core.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "compiler/compiler.h"
#include "tests/oracle/oracle.h"

namespace qpulab::testing {
namespace {

using compiler::LaneUse;

void expect_right_with_components_in_lanes(const KernelText& kernel) {
    expect_matches_pocl(kernel, {{.level = 0, .lanes = LaneUse::vector},
                                 {.lanes = LaneUse::vector},
                                 {.disabled_passes = {"mirror-idle-lanes"}, .lanes = LaneUse::vector},
                                 {.lanes = LaneUse::items}});
}

/// The body has `in` and `out`, which point to this work-item's own 128 elements, and `n`, which is 3.
KernelText on_elements(const std::string& type, const std::string& body) {
    return {fmt::format(R"(
        #define JOIN(a, b) a##b
        #define OF(type, n) JOIN(type, n)
        #define T {}
        #define V(n) OF(T, n)
        kernel void k(global const T* in, global T* out, int n) {{
            in += 128 * get_global_id(0);
            out += 128 * get_global_id(0);
            {}
        }})",
                        type, body),
            R"(global = [14]
               args = { in = { count = 1792, fill = "random", min = 1, max = 100 }, out = { count = 1792 }, n = 3 })"};
}

TEST(VectorMapping, MovesComponentsOfEveryType) {
    for (const char* type : {"uchar", "short", "int", "ulong", "float"}) {
        SCOPED_TRACE(type);
        expect_right_with_components_in_lanes(on_elements(type, R"(
            V(16) a = vload16(0, in), b = vload16(0, in + 17);
            vstore16(a.sfedcba9876543210 + (V(16))(b.odd, a.even), 0, out);
            a.s37 = b.sa1;
            a.hi.lo = b.s5555;
            a[n + 6] = b[n];
            vstore16(a + (V(16))(9, 1, 4, 1, 5, 9, 2, 6, 5, 3, 5, 8, 9, 7, 9, 3), 1, out);
            vstore8(a.lo - b.hi + (V(8))(0, 2, 4, 6, 8, 10, 12, 14), 4, out);
            vstore3(vload3(n, in).zxy + (V(3))(1, 0, 1), 14, out);
            const V(4) quarter = a.lo.lo + a.lo.hi + a.hi.lo + a.hi.hi;
            out[50] = quarter.x + quarter.y + quarter.z + quarter.w;
            out[51] = any(a > b) + 2 * all(a > (T)0);
            vstore4(a.lo.lo > b.hi.hi ? quarter : (V(4))(n), 13, out);
            vstore16(max(a, b) / min(a.s0, b.s1), 4, out);
            vstore4((a / b).lo.lo / b.s048c, 20, out);)"));
    }
}

TEST(VectorMapping, ShufflesAndRegroupsBits) {
    expect_right_with_components_in_lanes(on_elements("uint", R"(
        const uint16 a = vload16(0, in), b = vload16(1, in);
        vstore16(shuffle2(a, b, b), 0, out);
        vstore4(as_uint4(as_uchar16(a.lo.hi) + convert_uchar16_sat(b * 4)), 4, out);
        vstore16(as_uint16(as_ulong8(a) * as_ulong8(b) / (ulong)n), 2, out);
        vstore16(select(rotate(a, b), mul_hi(a << 20, b << 20), a < b), 3, out);)"));
}

TEST(VectorMapping, RunsBuiltInsThatBranchOnEachComponent) {
    expect_right_with_components_in_lanes(on_elements("float", R"(
        const float16 a = vload16(0, in);
        const float4 b = vload4(5, in);
        vstore16(sin(a) + pow(a, 0.3f) + clamp(log(a), 1.0f, 3.0f) + step(50.0f, a), 0, out);
        vstore4(normalize(b) + cross(b, b.wzyx) * 0.001f + ldexp(b, n) + convert_float4(isless(b, b.yzwx)), 4, out);
        out[20] = dot(b, a.lo.hi);)"));
}

TEST(VectorMapping, KeepsTheOrderOfVectorsThatOverlapInPart) {
    expect_right_with_components_in_lanes(on_elements("int", R"(
        vstore16(vload16(0, in), 0, out);
        vstore16(vload16(1, in), 0, out + 1);
        vstore16(vload16(0, out) * 3, 2, out);
        out[35] = 7;
        for (int i = 0; i < n; ++i) vstore8(vload8(0, out + 32 + i) + i, 0, out + 33 + i);
        out[60] = out[36];)"));
    expect_right_with_components_in_lanes(
        on_elements("int", "for (int i = 0; i < 4 * n; ++i) vstore16(vload16(0, in + i) + i, 0, out + i * n);"));
}

TEST(VectorMapping, KeepsPrivateArraysAndLoops) {
    expect_right_with_components_in_lanes(on_elements("int", R"(
        int8 rows[40];
        int8 sum = 0;
        for (int i = 0; i < 13 * n; ++i) rows[i] = sum += vload8(0, in + i).s70123456;
        for (int i = 0; i < n && sum.s2 % 5 != 0; ++i) sum ^= rows[in[i] % 39];
        vstore8(sum, 0, out);
        out[9] = ((int*)rows)[in[0]];)"));
}

TEST(VectorMapping, RunsEachAtomicOnce) {
    expect_right_with_components_in_lanes(on_elements("int", R"(
        const int16 a = vload16(0, in);
        atomic_add(out + 20, a.s3);
        const int before = atomic_inc(out + 20);
        vstore16(a + before + atomic_cmpxchg(out + 21, 0, 5) + atomic_cmpxchg(out + 21, 5, 6), 0, out);)"));
}

TEST(VectorMapping, GivesWayToABarrierWithAWarning) {
    const auto compiled = compiler::compile(
        {"k.cl", "kernel void k(global int16* p) { p[0] = 1; barrier(CLK_GLOBAL_MEM_FENCE); p[1] = 2; }"},
        {.lanes = LaneUse::vector});
    EXPECT_THAT(compiled.warnings, ::testing::HasSubstr("k.cl:1: warning: each lane runs a work-item"));
    EXPECT_EQ(compiled.output.kernels.at(0).variants.at(0).tiling, isa::Tiling::groups);
}

TEST(LanesAlongY, GiveEveryWorkItemItsIds) {
    for (const char* range : {"[5, 48, 2]\nlocal = [5, 3, 1]", "[20, 37, 1]\nlocal = [4, 1, 1]\noffset = [3, 2, 1]"}) {
        const auto results =
            expect_matches_pocl(KernelText{R"(
            kernel void k(global int* out) {
                const int x = get_global_id(0), y = get_global_id(1), z = get_global_id(2);
                out[(z * 32 + x) * 64 + y] += 1 + x + 32 * y + 2048 * (get_local_id(0) + 5 * get_local_id(1)) +
                                              65536 * (get_group_id(0) + 8 * get_group_id(1));
            })",
                                           fmt::format("args.out = {{ count = 4096 }}\nglobal = {}", range)});
        EXPECT_LT(results[1].report.results.cycles, results[0].report.results.cycles / 2);
    }
}

}  // namespace
}  // namespace qpulab::testing
