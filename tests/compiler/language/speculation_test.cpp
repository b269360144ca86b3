// Code that runs in lanes which would not have reached it changes no result, and reads nothing outside the buffers.

#include <gtest/gtest.h>

#include "tests/oracle/oracle.h"

namespace qpulab::testing {
namespace {

/// `in` has `n` elements from 0 to 11, and `x` is this work-item's.
void expect_body_matches_pocl(const std::string& body) {
    expect_matches_pocl(KernelText{R"(kernel void k(global const int* in, global int* out, int n) {
                                          const int id = get_global_id(0), x = in[id];)" +
                                       body + "}",
                                   R"(global = [40]
                                      args.in = { count = 40, fill = "random", min = 0, max = 11 }
                                      args.out = { count = 40 }
                                      args.n = 40)"});
}

TEST(Speculation, LoadsOnlyWhatAConditionAllows) {
    expect_body_matches_pocl(R"(
        int sum = 0;
        for (int d = -2; d <= 2; ++d) {
            if (id + 9 * d >= 0 && id + 9 * d < n) sum += in[id + 9 * d];
        }
        if (n < 0) sum += in[n * 1000];
        out[id] = x & 1 ? sum + ((global const char*)in)[4 * id] : x > 20 ? in[x * 9999] : sum * 3;)");
}

TEST(Speculation, DropsThePassesAfterALaneHasLeft) {
    expect_body_matches_pocl(R"(
        int sum = 0, last = -1, i;
        for (i = id; i < n; i += x + 1) {
            last = sum;
            sum = 3 * sum + in[in[i]];
        }
        int at = id, hash = 1;
        for (;;) {
            hash = hash * 3 % 1024 + in[at];
            if (hash % 8 == 3) break;
            if (++at == n) break;
        }
        out[id] = (sum % 4096 + 7 * last + 11 * i) ^ at << 24 ^ hash << 12;)");
}

TEST(Speculation, ReadsNoWordThatHoldsNoneOfTheBytesAskedFor) {
    expect_matches_pocl(KernelText{R"(
        kernel void k(global const char* bytes, global const ushort* halves, global int* out) {
            const int id = get_global_id(0);
            const char8 eight = vload8(0, bytes + id);
            const ushort8 wide = vload8(0, halves + id);
            out[3 * id] = eight.s0 + 3 * eight.s1 + 5 * (uchar)eight.s3 + 7 * eight.s4 + 11 * eight.s6 + 13 * eight.s7;
            out[3 * id + 1] = wide.s0 + 3 * (short)wide.s1 + wide.s2 - wide.s3 + 5 * wide.s4 - wide.s5 + (wide.s6 ^ wide.s7);
            out[3 * id + 2] = bytes[(id & 28) + 1] * bytes[(id & 28) + 3] + bytes[(id & 28) + 4];
        })",
                                   R"(global = [41]
                args.bytes = { count = 48, fill = "random", min = -128, max = 127 }
                args.halves = { count = 48, fill = "random", min = 0, max = 65535 }
                args.out = { count = 123 })"});
}

TEST(Speculation, IndexesArraysInRegisters) {
    expect_body_matches_pocl(R"(
        struct { short low; uchar flag; float weight; } cells[6];
        char counts[12] = {0};
        int sorted[7];
        for (int i = 0; i < n / 6; ++i) {
            cells[i].low = -in[i + x];
            cells[i].flag = i + id;
            cells[i].weight = in[i] * 0.5f;
        }
        for (int i = 0; i < n - id; ++i) --counts[in[i]];
        for (int i = 0; i < n / 5 - 1; ++i) {
            int at = i;
            for (; at > 0 && sorted[at - 1] > in[i + x]; --at) sorted[at] = sorted[at - 1];
            sorted[at] = in[i + x];
        }
        out[id] = cells[x / 2].low + 16 * cells[x % 6].flag + 999 * (int)cells[id % 6].weight + 77 * counts[x] +
                  12345 * sorted[id % 7];)");
}

TEST(SelectFromArrays, KeepsTheArrayOfAnUnrolledInsertionSortInRegisters) {
    const auto runs = expect_matches_pocl(
        KernelText{
            R"(
        kernel void k(global const int* in, global int* out) {
            int i = get_global_id(0), a[9];
            for (int j = 0; j < 9; j++) a[j] = in[i + j];
            for (int j = 1; j < 9; j++) {
                int v = a[j], m = j;
                for (; m > 0 && a[m - 1] > v; m--) a[m] = a[m - 1];
                a[m] = v;
            }
            out[i] = a[4];
        })",
            "global = [40]\nargs = { in = { count = 48, fill = 'random', min = 0, max = 99 }, out = { count = 40 } }"},
        {{}});
    EXPECT_EQ(runs[0].report.results.dma_loads, 0);
}

}  // namespace
}  // namespace qpulab::testing
