#include <gtest/gtest.h>

#include "tests/oracle/oracle.h"

namespace qpulab::testing {
namespace {

TEST(Control, SwitchesOnEveryWidthAndJumpsIntoLoops) {
    expect_matches_pocl(KernelText{R"(
        inline int classify(long key) {
            switch (key) {
                case -1: return 1;
                case 0x100000000l: case 2: return 2;
                case 3 ... 5: return 3;
                default: return 4;
            }
        }
        kernel void first(global int* out) { out[get_global_id(0)] = 1; }
        kernel void jumps(global const uint* in, global int* out) {
            const uint x = in[get_global_id(0)];
            int total = classify((long)(x % 8 - 1) << (x & 32)), rounds = x % 5;
            switch ((uchar)x % 4) {
                case 0: do { total = total * 3 + 1;
                case 3:      total ^= rounds;
                case 2:      if (total % 7 == 0) continue;
                case 1:      total += 11;
                        } while (--rounds > 0);
            }
            for (int i = 0; i < 6; ++i) {
                for (int j = 0; j < 6; ++j) {
                    if (i * j == x % 23) goto found;
                    if (j > i + x % 3) break;
                    total += j;
                }
            }
            first(out);
            return;
        found:
            out[get_global_id(0)] = total;
        })",
                                   R"(kernel = "jumps"
                            global = [100]
                            args.in = { count = 100, fill = "random", min = 0, max = 100000 }
                            args.out = { count = 100 })"});
}

TEST(Calls, AProgramsOwnOverloadsStandBesideTheBuiltIns) {
    expect_matches_pocl(KernelText{R"(
        #define OVERLOAD __attribute__((overloadable))
        typedef struct { int low, high; } Span;
        float OVERLOAD dot(float8 a, float8 b) { return dot(a.lo, b.lo) + dot(a.hi, b.hi); }
        int OVERLOAD clamp(int x, Span span);
        int OVERLOAD clamp(int x) { return clamp(x, (Span){-9, 99}); }
        int OVERLOAD clamp(int x, Span span) { return clamp(x, span.low, span.high); }
        void OVERLOAD atomic_add(volatile global float* p, float x) { *p += x; }
        kernel void k(global const int* in, global int* out, global float* sums) {
            const int i = get_global_id(0);
            atomic_add(out + i, clamp(in[i]));
            atomic_add(sums + i, dot(convert_float8(vload8(i, in)), (float8)2));
        })",
                                   R"(global = [20]
                            args.in = { count = 160, fill = "random", min = -200, max = 200 }
                            args.out = { count = 20, fill = "random", min = 0, max = 9 }
                            args.sums = { count = 20 })"});
}

}  // namespace
}  // namespace qpulab::testing
