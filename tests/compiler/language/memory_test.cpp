#include <gtest/gtest.h>

#include "tests/oracle/oracle.h"

namespace qpulab::testing {
namespace {

TEST(Memory, ArgumentsOfEveryKindArriveWhole) {
    expect_matches_pocl(KernelText{R"(
        typedef struct { char tag; long big; short3 triple; struct { float weight; uchar bytes[3]; } inner[2]; } Record;
        long sum_of(const Record* r, int i) { return r->tag + r->big + r->triple.z + r->inner[i & 1].bytes[i % 3]; }
        kernel void arguments(global long* out, char c, ushort s, long l, char3 c3, short2 s2, short3 s3, int3 i3,
                              ulong2 l2, float8 f8, Record read, Record written, Record merged) {
            const int id = get_global_id(0);
            out += 16 * id;
            *out++ = c; *out++ = s; *out++ = l; *out++ = c3.x + 256 * c3.z; *out++ = s2.y; *out++ = s3.z;
            *out++ = i3.z; *out++ = l2.y; *out++ = f8.s7; *out++ = sum_of(&read, id);
            written.inner[id & 1].bytes[1] = id;
            *out++ = sum_of(&written, id & 1 ? 1 : 4);  // Its own byte: PoCL shares the struct within a group.
            Record own = {id, 2, (short3)(3)};
            *out++ = sum_of(id % 3 == 0 ? &own : &merged, id);
        })",
                                   R"(global = [20]
                            [args]
                            out = { count = 320 }
                            c = -5
                            s = 60000
                            l = -5000000000
                            c3 = [1, 2, -3]
                            s2 = [4, -5]
                            s3 = [6, 7, -8]
                            i3 = [9, 10, -11]
                            l2 = [12, 13000000000]
                            f8 = [0, 1, 2, 3, 4, 5, 6, 7]
                            read = { tag = -1, big = 70000000000, triple = [1, 2, 3], inner = [{ weight = 1, bytes = [4, 5, 6] }, { weight = 2, bytes = [7, 8, 200] }] }
                            written = { tag = 2, big = -9, triple = [1, 2, 4], inner = [{ weight = 1, bytes = [9, 5, 6] }, { weight = 2, bytes = [1, 8, 100] }] }
                            merged = { tag = 3, big = 11, triple = [1, 2, 5], inner = [{ weight = 1, bytes = [3, 2, 1] }, { weight = 2, bytes = [6, 5, 4] }] })"});
}

TEST(Memory, PackedStructsUnionsAndUnalignedVectors) {
    expect_matches_pocl(KernelText{R"(
        typedef struct __attribute__((packed)) { uchar tag; uint word; short part; ulong big; float real; } Packed;
        typedef union { uint word; uchar bytes[4]; short2 halves; float real; } Punned;
        kernel void unaligned(global const uchar* in, global uchar* packed, global uchar* moved, global uchar3* triples) {
            const int id = get_global_id(0);
            Packed record = ((global const Packed*)in)[id];
            Punned punned = {record.word};
            punned.bytes[id % 4] ^= record.tag;
            record.word = punned.word + punned.halves.y;
            record.big += record.part;
            record.real = id;
            ((global Packed*)packed)[id] = record;
            vstore3(vload3(id, in + 1).zyx, 0, moved + 15 * id);
            vstore8(vload8(id, in + 3) + (uchar)1, 0, moved + 15 * id + 3);
            vstore4(vload4(id, in).wzyx, 0, moved + 15 * id + 11);
            triples[id] = id & 1 ? triples[id].zxy : vload3(id, in);
        })",
                                   R"(global = [24]
                            args.in = { count = 456, fill = "random", min = 0, max = 255 }
                            args.packed = { count = 456 }
                            args.moved = { count = 360 }
                            args.triples = { count = 24, fill = "iota" })"});
}

TEST(Memory, BlocksAreCopiedBetweenAllAddressSpaces) {
    expect_matches_pocl(KernelText{R"(
        typedef struct { int words[30]; } Large;
        typedef struct { char text[7]; } Small;
        constant Large large = {{3, 1, 4, 1, 5, 9, 2, 6, [29] = -1}};
        constant Small names[] = {{"one"}, {"two"}, {"three"}};
        constant char* constant words[] = {"alpha", "beta", names[2].text + 1};
        kernel void blocks(global Large* larges, global Small* smalls, constant int* picks) {
            local Large shared[6];
            const int id = get_global_id(0), member = get_local_id(0);
            Large own = large;
            int zeroed[40] = {0};
            zeroed[picks[id] % 40] = id;
            own.words[picks[id] % 30] += zeroed[id] + words[id % 3][id % 4];
            shared[member] = own;
            barrier(CLK_LOCAL_MEM_FENCE);
            larges[id] = shared[5 - member];
            smalls[id] = names[picks[id] % 3];
        })",
                                   R"(global = [18]
                            local = [6]
                            args.larges = { count = 18 }
                            args.smalls = { count = 18 }
                            args.picks = { count = 18, fill = "random", min = 0, max = 100 })"});
}

TEST(Memory, HalvesAreLoadedAndStored) {
    expect_matches_pocl(KernelText{R"(
        kernel void halves(global const uint4* in, global ushort* stored, global uint4* loaded) {
            const int id = get_global_id(0);
            // From 2^-31 to 2^33, often with few enough bits to be a tie.
            const uint4 bits = in[id] & (0x9fffffffu & ~0u << id % 14);
            const float4 x = as_float4(bits + (96u << 23));
            global half* own = (global half*)stored + 20 * id;
            vstore_half4(x, 0, own);
            vstore_half4_rtz(x, 1, own);
            vstore_half4_rtp(x, 2, own);
            vstore_half4_rtn(x, 3, own);
            vstorea_half3_rte(x.wzy, 4, own);
            loaded[id] = as_uint4((float4)(vload_half3(1, own), vloada_half3(4, own).z));
        })",
                                   R"(global = [512]
                                      args.in = { count = 512, fill = "random", min = 0, max = 4294967295 }
                                      args.stored = { count = 10240 }
                                      args.loaded = { count = 512 })"});
}

TEST(Memory, EveryAtomicWorksOnGlobalAndLocalMemory) {
    expect_matches_pocl(KernelText{R"(
        #define ALL_OF(cells) \
            atomic_add(cells, id); atomic_sub(cells + 1, id); atomic_inc(cells + 2); atomic_dec(cells + 3); \
            atomic_min(cells + 4, 20 - id); atomic_max(cells + 5, 20 - id); atomic_and(cells + 6, ~(1 << id % 29)); \
            atomic_or(cells + 7, 1 << id % 29); atomic_xor(cells + 8, id * id); atom_add(cells + 9, 2); \
            atomic_add(cells + 10, atomic_xchg(cells + 11, 5)); \
            atomic_add(cells + 12, atomic_cmpxchg(cells + 13, 13, 99) == 13);
        kernel void atomics(global int* totals, global uint* extremes, global int* groups, global float* reals) {
            local int cells[14];
            const int id = get_global_id(0), member = get_local_id(0);
            if (member < 14) cells[member] = member;
            barrier(CLK_LOCAL_MEM_FENCE);
            ALL_OF(totals)
            ALL_OF(cells)
            atomic_min(extremes, (uint)(20 - id));
            atomic_max(extremes + 1, (uint)(20 - id));
            reals[id + 64] = atomic_xchg(reals + id, 0.5f);
            mem_fence(CLK_GLOBAL_MEM_FENCE);
            for (int seen = -1, old = 0; seen != old;) old = atomic_cmpxchg(totals + 14, seen = old, old + 3);
            barrier(CLK_LOCAL_MEM_FENCE);
            if (member < 14) groups[14 * get_group_id(0) + member] = cells[member];
        })",
                                   R"(global = [60]
                            local = [20]
                            args.totals = { count = 15, fill = "iota" }
                            args.extremes = { count = 2, fill = 7 }
                            args.groups = { count = 42 }
                            args.reals = { count = 128, fill = "iota" })"});
}

TEST(Memory, PointersAreComparedSubtractedAndMadeFromIntegers) {
    expect_matches_pocl(KernelText{R"(
        typedef struct Node { struct Node* next; int value; } Node;
        kernel void pointers(global const int* in, global int* out) {
            const int id = get_global_id(0);
            global const int* found = 0;
            for (global const int* at = in + id; at < in + 64 && !found; at += 3) found = *at > 70 ? at : 0;
            Node nodes[3] = {{0, id}, {nodes, 10}, {nodes + id % 2, 100}};
            int sum = 0;
            for (Node* node = nodes + 2; node; node = node->next) sum += node->value;
            out[2 * id] = found ? found - in : -1;
            *(global int*)((uintptr_t)out + 8 * id + 4) = sum;
        })",
                                   R"(global = [40]
                            args.in = { count = 64, fill = "random", min = 0, max = 100 }
                            args.out = { count = 80 })"});
}

}  // namespace
}  // namespace qpulab::testing
