// Each of our own optional passes, beside its near misses.

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "tests/compiler/middle/legalised.h"

namespace qpulab::middle {
namespace {

using compiler::LaneUse;
using isa::Extent;
using isa::Tiling;
using ::testing::HasSubstr;

constexpr isa::Guard distinct{.distinct_buffers = true};

Tiling chosen(const std::string& source, const isa::RangeGuard& range) {
    return legalised(source, {.distinct_buffers = true, .range = range}, "", LaneUse::automatic).tiling;
}

/// `in` and `out` are distinct buffers of int.
Legalised with_body(const std::string& body, std::string_view disabled = "", const isa::Guard& guard = distinct) {
    return legalised("kernel void k(global const int* in, global int* out, int n) {\n" + body + "\n}", guard, disabled);
}

TEST(ChooseLanes, SpreadsWideVectorsAndNarrowOnesOfFewWorkItems) {
    const auto scaling = [](const std::string& type) {
        return "kernel void k(global " + type + "* p) { p[ID] = exp(p[ID]); }";
    };
    const isa::RangeGuard many{.most = Extent{32768, 1, 1}};
    const isa::RangeGuard few{.most = Extent{4, 1, 1}};
    EXPECT_EQ(chosen(scaling("float16"), many), Tiling::items);
    EXPECT_EQ(chosen(scaling("float4"), many), Tiling::rows);
    EXPECT_EQ(chosen(scaling("float4"), few), Tiling::items);
    EXPECT_EQ(chosen(scaling("float"), few), Tiling::rows);
}

TEST(ChooseLanes, SpreadsVectorsThatWouldNotFitTheRegisters) {
    const auto mixing = [](const std::string& type) {
        return "kernel void k(global " + type + "* p, int n) { " + type + " a = p[ID], b = a >> 1, c = 0;" +
               "for (int i = 0; i < n; ++i) { c += a > b ? a - b : b; a ^= c; } p[ID] = a + c; }";
    };
    EXPECT_EQ(chosen(mixing("char16"), {.most = Extent{32768, 1, 1}}), Tiling::items);
    EXPECT_EQ(chosen(mixing("char4"), {.most = Extent{32768, 1, 1}}), Tiling::rows);
}

TEST(ChooseLanes, GoesAlongYForContiguousStoresOrANarrowRange) {
    const auto copy = [](const std::string& to, const std::string& from) {
        return "kernel void k(global int* a, global int* b, int n) { int x = ID, y = get_global_id(1); b[" + to +
               "] = a[" + from + "]; }";
    };
    const isa::RangeGuard square{.least = {16, 16, 1}};
    EXPECT_EQ(chosen(copy("x * n + y", "y * n + x"), square), Tiling::columns);
    EXPECT_EQ(chosen(copy("y * n + x", "x * n + y"), square), Tiling::rows);
    EXPECT_EQ(chosen(copy("x * n + y", "y * n + x"), {.most = Extent{32768, 2, 1}}), Tiling::rows);
    EXPECT_EQ(chosen(copy("y * n + x", "y * n + x"), {.least = {1, 16, 1}, .most = Extent{1, 32768, 1}}),
              Tiling::columns);
}

TEST(AssumeRange, DropsTheOffsetAndUnusedDimensions) {
    const std::string body = "out[ID] = get_global_id(1);";
    const isa::Guard line{.range = {.most = Extent{48, 1, 1}}};
    EXPECT_EQ(with_body(body, "", line).count("@__qpu_uniform"), 0);
    EXPECT_EQ(with_body(body, "assume-range", line).count("@__qpu_uniform"), 2);
}

TEST(SpreadVectors, CallsABuiltInOnceAndOrdersOnlyWhatMayOverlap) {
    const auto spread = [](const std::string& body) {
        return legalised("kernel void k(global float* p, int n) { " + body + " }", distinct, "", LaneUse::vector);
    };
    const Legalised in_place = spread("for (int i = 0; i < n; ++i) vstore16(native_exp2(vload16(i, p)), i, p);");
    EXPECT_EQ(in_place.count("@__qpu_exp2"), 1);
    EXPECT_EQ(in_place.count("volatile"), 0);
    EXPECT_EQ(spread("for (int i = 0; i < n; ++i) vstore16(vload16(0, p + i) * 2, 0, p + i);").count("volatile"), 2);
}

TEST(IfConvert, RunsAShortSideWithItsLoad) {
    const std::string body = "int x = 0; if (ID < n) x = in[ID] + 1; out[ID] = x;";
    EXPECT_EQ(with_body(body).count("br "), 0);
    EXPECT_NE(with_body(body, "if-convert").count("br "), 0);
    EXPECT_THAT(with_body(body, "", {}).remarks, HasSubstr("loads what may be written"));
    EXPECT_THAT(with_body("int x = 0; if (ID < n) x = as_int(exp(exp(as_float(in[ID])))); out[ID] = x;").remarks,
                HasSubstr("left as a branch: it can skip"));
}

TEST(JoinExits, JoinsDivergentExitsOnly) {
    const auto loop = [](const std::string& test) {
        return "int i = 0, x = ID; for (;;) { if (" + test +
               ") break; x = x * 5 + in[i]; if (++i == n) break; } out[ID] = x;";
    };
    EXPECT_EQ(with_body(loop("x > 99")).count("br i1"), with_body(loop("x > 99"), "join-exits").count("br i1") - 1);
    EXPECT_EQ(with_body(loop("in[i + 9] > 99")).text, with_body(loop("in[i + 9] > 99"), "join-exits").text);
}

TEST(UnrollUneven, OverlapsPassesUnlessALoadEndsTheLoop) {
    const std::string strided =
        "int sum = 0; for (int i = ID; i < n; i += get_global_size(0)) sum += in[i]; out[ID] = sum;";
    EXPECT_EQ(with_body(strided).count("load "), 4);
    EXPECT_EQ(with_body(strided, "unroll-uneven").count("load "), 1);
    EXPECT_THAT(with_body("int i = ID; while (in[i] != 0) ++i; out[ID] = i;").remarks, HasSubstr("not unrolled"));
}

TEST(SelectFromArrays, KeepsSmallArraysInRegistersAndSaysWhyNotOthers) {
    const auto counting = [](const std::string& declaration) {
        return with_body(declaration + " = {0}; for (int i = 0; i < n; ++i) ++bins[in[i]]; out[ID] = bins[n];");
    };
    EXPECT_EQ(counting("int bins[12]").count("alloca"), 0);
    EXPECT_EQ(counting("uchar bins[12]").count("alloca"), 0);
    EXPECT_THAT(counting("int bins[41]").remarks, HasSubstr("'bins' stays in memory: it is indexed at run time"));
    EXPECT_EQ(counting("volatile int bins[12]").count("alloca"), 1);
}

TEST(FitUnrolling, StopsAtTheCacheUnlessGivenACountOrAnArray) {
    const auto stores = [](const std::string& count, const std::string& passes, std::string_view disabled = "") {
        return with_body("#pragma unroll " + count + "\nfor (int i = 0; i < " + passes +
                             "; ++i) out[ID + i * n] = in[i] / n;",
                         disabled)
            .count("store ");
    };
    EXPECT_EQ(stores("", "16"), 16);
    EXPECT_EQ(stores("", "64"), 4);
    EXPECT_EQ(stores("64", "64"), 64);
    EXPECT_EQ(stores("", "64", "fit-unrolling"), 64);
    EXPECT_EQ(with_body("int row[48];\n#pragma unroll\nfor (int i = 0; i < 48; ++i) row[i] = in[i] / n;\n"
                        "#pragma unroll\nfor (int i = 0; i < 48; ++i) out[i] = row[47 - i];")
                  .count("alloca"),
              0);
}

TEST(CheapenOperations, UsesSignedExtremesOnlyOfValuesWithNoSign) {
    EXPECT_EQ(with_body("out[ID] = min((uint)in[ID] >> 1, 255u);").count("umin"), 0);
    EXPECT_EQ(with_body("out[ID] = min((uint)in[ID], 255u);").count("umin"), 1);
    EXPECT_EQ(with_body("out[ID] = as_int(as_float(in[ID]) + 0.0f);").count("fadd"), 1);
    EXPECT_EQ(with_body("out[ID] = as_int(as_float(in[ID]) + 0.0f + as_float(in[0]));").count("fadd"), 1);
}

TEST(ShareWords, CutsNeighbouringBytesFromOneLoad) {
    const auto loads = [](const std::string& start, const std::string& sum) {
        return with_body("global const uchar* p = (global const uchar*)" + start + "; out[ID] = " + sum + ";")
            .count("load ");
    };
    EXPECT_EQ(loads("in + 4 * ID", "p[0] + p[1] + p[3]"), 1);
    EXPECT_EQ(loads("in + n * ID", "p[0] + p[1] + p[2] + p[3]"), 2);
    EXPECT_EQ(loads("in + n * ID", "p[0] + p[1] + p[2]"), 3);
    EXPECT_EQ(loads("out + 4 * n", "p[0] + p[1] + p[3]"), 3);
}

TEST(ShortProducts, FollowTheRangeOfACounter) {
    const auto marks = [](const std::string& limit) {
        return with_body("int x = n;\n#pragma nounroll\nfor (int i = 0; i != " + limit +
                         "; ++i) x ^= in[i] * i; out[ID] = x;")
            .count("qpulab.short");
    };
    EXPECT_EQ(marks("1000"), 1);
    EXPECT_EQ(marks("20000000"), 0);
}

}  // namespace
}  // namespace qpulab::middle
