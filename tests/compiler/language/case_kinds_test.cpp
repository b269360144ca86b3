// Each kernel of kernels/cases stands for a kind of fault. These are others of each kind, in the same order.

#include <fmt/core.h>
#include <gtest/gtest.h>

#include "tests/oracle/oracle.h"

namespace qpulab::testing {
namespace {

/// `a` and `b` are buffers of random words that the body may change. Each `PUT` gives one result of a work-item, and
/// `EACH_INTEGER(M)` uses a macro on each type. The range leaves lanes idle, and `n` is 5.
KernelText kernel_of(const std::string& definitions, const std::string& body,
                     const std::string& range = "global = [21]") {
    return {fmt::format(R"(
        #define PUT(value) (out[at++ * items + id] = (value))
        #define EACH_INTEGER(M) M(char) M(uchar) M(short) M(ushort) M(int) M(uint) M(long) M(ulong)
        {}
        kernel void k(global const uint* in, global uint* a, global uint* b, global ulong* out, local uint* shelf, int n) {{
            const int items = get_global_size(0) * get_global_size(1);
            const int id = get_global_id(1) * get_global_size(0) + get_global_id(0);
            const uint word = in[id];
            int at = 0;
            {}
        }})",
                        definitions, body),
            fmt::format("{0}\n[args]\nin = {1}\na = {1}\nb = {1}\nout = {{ count = 8192 }}\n"
                        "shelf = {{ local = 600 }}\nn = 5",
                        range, "{ count = 8192, fill = 'random' }")};
}

void expect_right_in_both_mappings(const KernelText& kernel) {
    expect_matches_pocl(kernel,
                        {{.level = 0}, {.lanes = compiler::LaneUse::items}, {.lanes = compiler::LaneUse::vector}});
}

TEST(CaseKinds, GuardedNarrowStoresLeaveTheirNeighbours) {
    expect_right_in_both_mappings(kernel_of(R"(
        #define LIFT(T, to, from, guard) if (guard) ((global T*)a)[to] = add_sat(((global const T*)in)[from], (T)(n * 9));
        #define WIDE(T, N, to) if (id % 4 != 1) vstore##N(sub_sat(vload##N(id, (global const T*)in + 1), (T##N)n), id, (global T*)b + to);)",
                                            R"(
        LIFT(uchar, id + 1, id, id < 18) LIFT(char, 99 - id, 2 * id, id >= n) LIFT(uchar, 101 + 3 * id, id + 3, word & 1)
        LIFT(short, 201 + id, id, id != 7) LIFT(ushort, 301 + 2 * id, 20 - id, id % 3) LIFT(char, 803, 0, id == n)
        WIDE(uchar, 2, 1) WIDE(char, 3, 102) WIDE(uchar, 4, 203) WIDE(uchar, 16, 405) WIDE(short, 3, 501) WIDE(ushort, 8, 701)
        for (int i = id; i < 50 + n; i += items) ((global uchar*)a)[1001 + i] += i;)"));
}

TEST(CaseKinds, FreshlyLoadedVectorsAreShifted) {
    expect_right_in_both_mappings(
        kernel_of(R"(
        #define WINDOW(T, to) for (int y = 0; y < 2; ++y) { \
            const T##16 v = vload16(y * items + id, (global const T*)in), next = vload16(y * items + id + 1, (global const T*)in); \
            const T##16 ahead = (T##16)(v.s1, v.s23, v.s4567, v.hi, next.s0), behind = (T##16)((T##3)7, v.s0, v.s1234, v.s56789abc); \
            const T##16 sum = ahead + (behind ^ v.sfedcba9876543210) - (T##16)(v.odd, next.even); \
            vstore16(sum, y * items + id, (global T*)(to)); })",
                  "WINDOW(uchar, a) WINDOW(short, b) WINDOW(uint, a + 1024) WINDOW(long, out)"));
}

TEST(CaseKinds, ConstantAggregatesAreCopiedAndChanged) {
    expect_right_in_both_mappings(kernel_of(R"(
        typedef struct { char tag; short3 triple; ulong wide[3]; uchar bytes[5]; } Mixed;
        typedef struct { uint limb[70]; } Long;
        typedef union { uint words[3]; uchar bytes[12]; } Either;
        constant Mixed mixed[2] = {{-3, (short3)(1, -2, 3), {1, 0xfffffffffffffff1ul, 3}, {9, 8, 7, 6, 255}}, {4}};
        constant Long large = {{1, 2, 3, [33] = 0x80000000u, [69] = 77}};
        constant Either either = {{0x01020304, 0xfffefdfc, 5}};
        Mixed changed(Mixed copy, uint word) { copy.wide[word % 3] += word; copy.bytes[word % 5] ^= 0x81; return copy; })",
                                            R"(
        Mixed m = changed(mixed[word >> 31], word), pair[2] = {mixed[1], m};
        pair[id & 1] = mixed[0];
        for (int i = 0; i < n; ++i) PUT(m.wide[(i + id) % 3] + m.bytes[i] + pair[i & 1].triple.y + pair[(id >> i) & 1].tag);
        Long l = large;
        l.limb[word % 70] += word;
        Long again = l;
        for (int i = 0; i < n; ++i) PUT(again.limb[(word + 33 * i) % 70] + large.limb[word % 70]);
        Either e = either;
        e.bytes[word % 12] = id;
        PUT(e.words[id % 3]);
        const char text[] = "a string that is copied";
        PUT(text[word % sizeof text]);)"));
}

TEST(CaseKinds, OneCounterServesAsAddressFloatAndOperand) {
    expect_right_in_both_mappings(kernel_of(R"(
        #define COUNT(T) for (T i = 2 * n + 1; i > 2; i -= 3) { \
            ((global float*)a)[at * 256 + id * 12 + i] = -(float)i + (float)(15 - (int)i) * 0.5f; \
            ((global float*)b)[at * 256 + id * 12 + 11 - i] = (float)(-16 * (int)i - id); } ++at;)",
                                            R"(
        EACH_INTEGER(COUNT)
        for (float x = -id; x < n; x += 2.0f) a[4096 + id * 32 + (int)x + id] = as_uint(-x - 64.0f);
        for (int i = -17; i <= 17; ++i) PUT((int)((float)(i * id) - (float)-i));)"));
}

TEST(CaseKinds, GroupsOfAnyShapeShareATile) {
    for (const auto& [width, height] : {std::pair(16, 16), {13, 1}, {3, 11}, {32, 6}}) {
        expect_matches_pocl(
            kernel_of(fmt::format("#define W {}\n#define H {}", width, height), R"(
            local int tile[H][W + 1];
            local uchar bytes[W][H];
            local long2 first;
            const int x = get_local_id(0), y = get_local_id(1);
            tile[y][x] = word;
            bytes[x][y] = word >> 8;
            if (x == W - 1 && y == 0) first = (long2)(word, -id);
            barrier(CLK_LOCAL_MEM_FENCE);
            PUT(tile[H - 1 - y][(x + n) % W] + bytes[(y * W + x) / H][(y * W + x) % H] + first.x * first.y);)",
                      fmt::format("global = [{}, {}]\nlocal = [{}, {}]", 2 * width, 2 * height, width, height)));
    }
}

TEST(CaseKinds, ScansAndReductionsWorkThroughLocalArguments) {
    for (const int size : {1, 23, 100, 250}) {
        expect_matches_pocl(kernel_of("", R"(
            const int me = get_local_id(0), size = get_local_size(0);
            local uint *from = shelf, *to = shelf + size;
            from[me] = word;
            for (int reach = 1; reach < size; reach *= 2) {
                barrier(CLK_LOCAL_MEM_FENCE);
                to[me] = from[me] + (me >= reach ? from[me - reach] : 0);
                local uint* const written = to;
                to = from;
                from = written;
            }
            PUT(from[me]);
            barrier(CLK_LOCAL_MEM_FENCE);
            local ushort* const halves = (local ushort*)shelf + 1;
            halves[me] = word;
            barrier(CLK_LOCAL_MEM_FENCE);
            for (int left = size; left > 1; left = (left + 1) / 2) {
                if (me < left / 2) halves[me] = max(halves[me], halves[left - 1 - me]);
                barrier(CLK_LOCAL_MEM_FENCE);
            }
            PUT(halves[0]);)",
                                      fmt::format("global = [{}]\nlocal = [{}]", 3 * size, size)));
    }
}

TEST(CaseKinds, ValuesOfEveryTypeSpillRoundDivergentLoops) {
    expect_right_in_both_mappings(kernel_of(R"(
        #define EACH(count) _Pragma("unroll") for (int i = 0; i < count; ++i))",
                                            R"(
        ulong wide[20];
        uint16 vectors[2] = {vload16(id, in), vload16(id + 1, in)};
        uchar bytes[24];
        EACH(20) wide[i] = upsample(in[id + i], word);
        EACH(24) bytes[i] = in[i + n] + id;
        for (uint round = 0; round < word % 4; ++round) {
            EACH(20) wide[i] += wide[(i + 7) % 20] >> (bytes[i] & 63);
            if (wide[3] & 1) continue;
            const uint16 before = vectors[0];
            vectors[0] = vectors[1].s123456789abcdef0 + (uint)wide[5];
            vectors[1] = before;
            EACH(24) bytes[i] ^= bytes[(i + 5) % 24] + 1;
            if (bytes[0] < 40) break;
        }
        EACH(20) PUT(wide[i] + bytes[i + 4]);
        vstore16(vectors[0] - vectors[1], id, a);)"));
}

TEST(CaseKinds, MathsWorksOnVectorsAndUnderConditions) {
    KernelText kernel{R"(
        kernel void k(global const float4* in, global float4* out) {
            const int id = get_global_id(0);
            const float4 v = in[id];
            float4 whole, cosine;
            int4 exponent;
            global float4* const own = out + 6 * id;
            own[0] = v.x > 3 ? pow(v, v.wzyx * 0.25f) : log2(v) * exp(-v);
            own[1] = sincos(v * 100.0f - 300.0f, &cosine) + 2 * cosine;
            own[2] = fract(v, &whole) + frexp(v, &exponent) + whole * convert_float4(exponent);
            own[3] = (float4)(fmod(v.xyz * 1048576.0f, 7.25f), remainder(v.w * 4096.0f, 3.5f));
            own[4] = (float4)(hypot(v.lo, v.hi), atan2(v.x - 4, v.y - 4), cbrt(v.z - 5));
            float x = v.x;
            for (int i = 0; i < id % 4; ++i) x = sqrt(x) + tanh(x) / rsqrt(v.y);
            own[5] = x;
        })",
                      "global = [21]\nargs.out = { count = 126 }\nargs.in = { count = 21, values = ["};
    // Multiples of 1/64, so that scaling them is exact however it rounds.
    for (int i = 0; i < 84; ++i) kernel.launch += fmt::format("{}, ", (i * 37 % 500 + 9) / 64.0);
    kernel.launch += "] }";
    expect_right_in_both_mappings(kernel);
}

TEST(CaseKinds, NegativeIndicesOfEveryWidthReachBack) {
    expect_right_in_both_mappings(kernel_of(R"(
        typedef struct { short first; char rest[4]; } Record;
        constant int table[9] = {1, 2, 3, 4, 5, 6, 7, 8, 9};
        #define BACK(T) { global const T* const here = (global const T*)in + 300 + id; \
            PUT(here[-1] + here[-n] + here[(char)word] + here[(short)(word | 0xff80)] + here[-(long)id] + *(here - 2 * id)); })",
                                            R"(
        EACH_INTEGER(BACK)
        global const Record* const record = (global const Record*)in + 100;
        PUT(record[-id].rest[n - 2] + (record - n)->first + vload3(0, in + 64 - id).z);
        constant int* const middle = table + 4;
        int own[60];
        for (int i = 0; i < 60; ++i) own[i] = i * word;
        const int* const last = own + 59;
        PUT(middle[-(id % n)] + last[-id] + last[(char)word / 8 - 16]);
        global uchar* end = (global uchar*)a + 16 * (id + 1);
        for (int i = -1; i >= -n; --i) end[i] = end[i - n] + i;
        for (global uint* p = b + 8 * id + 7; p > b + 8 * id + word % 8;) *--p = id;)"));
}

TEST(CaseKinds, PointersAreChosenAndSwappedInEverySpace) {
    expect_right_in_both_mappings(kernel_of(R"(
        constant short odd[4] = {1, 3, 5, -7}, even[4] = {2, 4, -6, 8};
        typedef struct { global uint* target; int step; } Cursor;
        global uint* either(global uint* p, global uint* q, uint key) { if (key % 3 == 0) return 0; return key & 4 ? p : q; })",
                                            R"(
        global uint* ring[3] = {a + id, b + id, a + 100 + id};
        for (uint i = 0; i < word % 7; ++i) *ring[(i + 1) % 3] += *ring[(word >> i) % 3];
        global uint* const maybe = either(a + 200, b + 200, word);
        if (maybe) maybe[id] ^= in[id + 1];
        PUT((word & 8 ? in : (global const uint*)a + 200)[id] + (word & 16 ? odd : even)[id & 3]);
        Cursor cursors[2] = {{a + 300 + 8 * id, 1}, {b + 307 + 8 * id, -1}};
        for (int i = 0; i < n; ++i) {
            Cursor* const cursor = cursors + (word >> i & 1);
            *cursor->target += i;
            cursor->target += cursor->step;
        }
        uint ping[3] = {1, 2, word}, pong[50] = {4, 5, 6}, *from = ping, *to = pong;
        for (uint i = 0; i < word % 5; ++i) {
            to[i % 3] = 3 * from[(i + id) % 3] + 1;
            uint* const written = to;
            to = from;
            from = written;
        }
        PUT(from[id % 3] + ping[0] + pong[1]);)"));
}

TEST(CaseKinds, ConstantsThatLookLikeShortFormsKeepAllTheirBits) {
    std::string body;
    for (const std::uint32_t bits :
         {0x01010101U, 0x0f0f0f0fU, 0xf0f0f0f0U, 0xfefefefeU, 0x00ff00ffU, 0xffffff00U, 0x00ffffffU, 0xff00ffffU,
          0x00100010U, 0xfff0fff0U, 0x3f800000U, 0x3b800000U, 0x43000000U, 0x43800000U, 0xbf800000U, 0x80000000U,
          0x7f7f7f7fU, 0xffffffefU, 0xfffffff0U, 0x00000010U, 0x000000e1U, 0x01000000U}) {
        body += fmt::format("TRY({:#x}u)\n", bits);
    }
    expect_right_in_both_mappings(kernel_of(R"(
        #define TRY(c) PUT(upsample((word & c) + (in[id + 1] | c), (word * c) ^ (c - word))); \
                       PUT(upsample(min(word, c) + (word & 2 ? c : ~c), as_uint(add_sat(as_uchar4(word), as_uchar4(c)))));)",
                                            body + R"(
        uchar4 bytes = as_uchar4(word);
        bytes.s13 = (uchar2)(0, 255);
        short2 halves = as_short2(word);
        halves.y = -1;
        PUT(upsample(as_uint(bytes), as_uint(halves)));
        vstore4((uchar4)4, id, (global uchar*)a);)"));
}

TEST(CaseKinds, StoresAreReadBackThroughOtherTypesAndNames) {
    expect_right_in_both_mappings(kernel_of("", R"(
        global uint* const own = a + 8 * id;
        global uint* const alias = (n > 4 ? a : b) + 8 * id;
        uint carried = own[0] + own[7];
        for (int i = 0; i < n; ++i) {
            ((global uchar*)own)[carried % 32] = carried >> 8;
            carried += alias[(carried >> 2) % 8];
            vstore3((ushort3)(carried, i, id), carried % 5, (global ushort*)alias);
            carried ^= ((global char*)own)[(carried >> 4) % 32] + (uint)(((global ulong*)own)[i % 4] >> 24);
        }
        PUT(carried);
        const uint before = b[id];
        atomic_add(b + id, word);
        PUT(upsample(before, b[id]));
        for (int i = 1; i < n; ++i) b[i * items + id] += b[(i - 1) * items + id];
        PUT(out[id] + b[(n - 1) * items + id]);)"));
}

TEST(CaseKinds, WideArithmeticCarriesAcrossTheWords) {
    expect_right_in_both_mappings(kernel_of("", R"(
        const ulong edges[] = {0, 1, 0xfffffffful, 0x100000000ul, 0x7ffffffffffffffful, 0x8000000000000000ul, ~0ul};
        const ulong x = id < 7 ? edges[id] : upsample(word, in[id + 32]), y = edges[id / 3] + (id % 3 == 2 ? word : 0);
        PUT(x + y); PUT(x - y); PUT(x * y); PUT(mul_hi(x, y)); PUT(mul_hi((long)x, (long)y)); PUT((long)(int)word * (int)x);
        PUT((x < y) + 2 * ((long)x < (long)y) + 4 * (x == y) + 8 * clz(x) + 1024 * popcount(y));
        PUT(x / (y | 1)); PUT(x % 1000000007); PUT((long)x / -10); PUT((long)x % (long)(y >> 1 | 2));
        for (int shift = 0; shift < 64; shift += shift == 1 || shift == 33 ? 30 : 1)
            PUT((x << shift) ^ (y >> shift) ^ (ulong)((long)x >> shift) * 3 ^ rotate(x, (ulong)(shift + id)));
        ulong2 state = (ulong2)(x, y);
        for (uint i = 0; i < word % 4; ++i) state = (state.yx ^ state >> 33) * 0xff51afd7ed558ccdul + add_sat(state, (ulong2)x);
        vstore2(state, id, (global ulong*)a);)"));
}

}  // namespace
}  // namespace qpulab::testing
