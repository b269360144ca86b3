// The shape of legal IR: what is cheap stays cheap. That it computes the right thing is tested in ../language.

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "tests/compiler/middle/legalised.h"

namespace qpulab::middle {
namespace {

using ::testing::HasSubstr;
using ::testing::Not;

TEST(Tiling, IsByGroupsOnlyForBarriersAndLocalMemory) {
    EXPECT_EQ(legalised("kernel void k(global int* p, local int* unused) { p[ID] = get_local_id(0); }").tiling,
              isa::Tiling::rows);
    EXPECT_EQ(legalised("kernel void k() { barrier(0); }").tiling, isa::Tiling::groups);
    EXPECT_EQ(legalised("kernel void k(local int* p) { p[ID] = 1; }").tiling, isa::Tiling::groups);
}

TEST(WorkItemFunctions, NeedNoLaneForRowsOfWholeQpus) {
    const std::string source = "kernel void k(local int* p) { *p = get_local_id(1) + get_local_id(2); }";
    EXPECT_EQ(legalised(source, {.local_size = isa::Extent{32, 2, 3}}).count("@__qpu_lane"), 0);
    EXPECT_EQ(legalised(source, {.local_size = isa::Extent{24, 2, 3}}).count("@__qpu_lane"), 1);
}

TEST(DistinctBuffers, LetALoadOutliveAStoreButNotABarrier) {
    const auto loads = [](const std::string& between, bool are_distinct) {
        return legalised(
                   "kernel void k(global int* a, global int* b) { b[ID] = *a + 1; " + between + " b[ID + 99] = *a; }",
                   {.distinct_buffers = are_distinct})
            .count("load i32");
    };
    EXPECT_EQ(loads("", true), 1);
    EXPECT_EQ(loads("", false), 2);
    EXPECT_EQ(loads("barrier(CLK_GLOBAL_MEM_FENCE);", true), 2);
}

TEST(NarrowIntegers, AreExtendedOnlyWhereTheUpperBitsMatter) {
    const std::string start = "kernel void k(global uchar* p) { const uchar a = p[ID], b = p[ID + 1]; p[ID] = ";
    EXPECT_EQ(legalised(start + "min(a, b) + (a >> 1) + b; }").count(" and i32"), 0);
    EXPECT_EQ(legalised(start + "min((uchar)(a + b), b); }").count(" and i32"), 1);
}

TEST(NarrowVectors, MoveAsWordsWhenAligned) {
    const auto stores = [](const std::string& offset) {
        return legalised("kernel void k(global uchar* p, uchar8 v) { vstore8(v, ID, p + " + offset + "); }")
            .count("store ");
    };
    EXPECT_EQ(stores("4"), 2);
    EXPECT_EQ(stores("1"), 8);
}

TEST(Division, ByAConstantNeedsNoReciprocal) {
    const std::string start = "kernel void k(global ushort* p, global float* f) { ";
    const Legalised narrow = legalised(start + "p[ID] /= 3; }");
    EXPECT_EQ(narrow.count("recip"), 0);
    EXPECT_EQ(narrow.count(" mul "), 1);
    EXPECT_EQ(legalised(start + "f[ID] /= 255.0f; }").count("fmul"), 1);
    EXPECT_EQ(legalised(start + "f[ID] /= 41.0f; }").count("recip"), 0);
}

TEST(Division, SharesItsWorkWithTheRemainder) {
    EXPECT_EQ(legalised("kernel void k(global uint* p, uint n) { p[ID] = p[ID] / n ^ p[ID] % n; }").count("recip"), 1);
}

TEST(Unrolling, FreesAPrivateArray) {
    const std::string source = R"(kernel void k(global float* p) {
        float row[41];
        for (int i = 0; i < 41; ++i) row[i] = p[ID + i] * p[ID + 2 * i] + p[i];
        for (int i = 0; i < 41; ++i) p[ID + i] = row[40 - i];
    })";
    EXPECT_EQ(legalised(source).count("alloca"), 0);
    EXPECT_EQ(legalised(source, {}, "unroll-loops").count("alloca"), 1);
}

TEST(Unrolling, LeavesALongLoopUnlessAsked) {
    const std::string loop = "\nfor (int i = 0; i < 300; ++i) p[ID + i] += i; }";
    EXPECT_EQ(legalised("kernel void k(global int* p) {" + loop).count("store "), 1);
    EXPECT_EQ(legalised("kernel void k(global int* p) {\n#pragma unroll 4" + loop).count("store "), 4);
}

TEST(SinkOffsets, KeepsManyOffsetsOfOneAddressInsideTheLoop) {
    const auto addresses_before_loop = [](const std::string& sum, std::string_view disabled) {
        Legalised legal =
            legalised("kernel void k(volatile global int* p, int n) { for (int i = 0; i < n; ++i) *p = " + sum + "; }",
                      {}, disabled);
        legal.text.resize(legal.text.find(" phi "));
        return legal.count("getelementptr");
    };
    EXPECT_EQ(addresses_before_loop("p[1] + p[2] + p[3] + p[4]", ""), 0);
    EXPECT_EQ(addresses_before_loop("p[1] + p[2] + p[3] + p[4]", "sink-offsets"), 4);
    EXPECT_EQ(addresses_before_loop("p[1] + p[2]", ""), 2);
}

TEST(ByValueStructs, AreCopiedOnlyIfWritten) {
    const std::string start = "typedef struct { int a[8]; } S;\nkernel void k(S s, global int* p) { ";
    EXPECT_EQ(legalised(start + "p[ID] = s.a[*p]; }", {}, "select-from-arrays").count("alloca"), 0);
    EXPECT_EQ(legalised(start + "s.a[1] = 0; p[ID] = s.a[*p]; }", {}, "select-from-arrays").count("alloca"), 1);
}

TEST(DebugRecords, FollowTheWordsOfAWideVector) {
    const Legalised legal =
        legalised("kernel void k(global long2* p) { const long2 v = p[ID] + p[0]; p[ID] = v ^ 5; }");
    for (const char* first_bit : {"0", "32", "64", "96"}) {
        EXPECT_THAT(legal.text,
                    ::testing::ContainsRegex(
                        std::string("dbg_value\\(i32 %[0-9]+, ![0-9]+, !DIExpression\\(DW_OP_LLVM_fragment, ") +
                        first_bit + ", 32\\)"));
    }
}

TEST(BuiltIns, LeaveOnlyTheTablesThatAreUsed) {
    EXPECT_THAT(legalised("kernel void k(global float* p) { p[ID] = cbrt(p[ID]); }").module,
                HasSubstr("addrspace(2) constant"));
    EXPECT_THAT(legalised("kernel void k(global float* p) { p[ID] = exp(log(p[ID])); }").module,
                Not(HasSubstr("addrspace(2)")));
}

}  // namespace
}  // namespace qpulab::middle
