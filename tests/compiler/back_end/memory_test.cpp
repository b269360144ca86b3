#include <fmt/core.h>
#include <gmock/gmock.h>

#include "compiler/compiler.h"
#include "tests/oracle/oracle.h"

namespace qpulab::testing {
namespace {

const std::vector<compiler::Options> by_tmu_and_by_dma{{.level = 0}, {.level = 2}, {.loads = compiler::LoadPath::dma}};

TEST(Stores, OfEveryWidthStrideAndMaskTouchOnlyTheirOwnBytes) {
    expect_matches_pocl(KernelText{R"(
        #define STORES(p) \
            p[id] = x; \
            if (x & 1) p[100 + id] = x + 1; \
            p[200 + 3 * id] = x + 2; \
            if (x & 2) p[400 + pitch * id] = x + 3; \
            p[700 - id] = x + 4; \
            if (x & 4) p[800 + (id * 7) % 37] = x + 5; \
            p[900 + back * id] = x + 6; \
            if (id == 21) p[999] = x; \
            p[1000 + 5 * id] = x; p[1001 + 5 * id] = x >> 1; p[1002 + 5 * id] = x >> 2;
        kernel void k(global const int* in, global char* bytes, global ushort* halves, global int* words, int pitch, int back) {
            int id = get_global_id(0), x = in[id];
            STORES(bytes) STORES(halves) STORES(words)
            if (id < 3) words[1200 + id * 20000] = x;
        })",
                                   R"(global = [37]
                            [args]
                            in = { count = 37, fill = "random", min = -100000, max = 100000 }
                            bytes = { count = 1200, fill = 9 }
                            halves = { count = 1200, fill = 9 }
                            words = { count = 41201, fill = 9 }
                            pitch = 5
                            back = -1)"});
}

TEST(Loads, OfEveryWidthAndSignReadNothingOutsideTheirBuffers) {
    expect_matches_pocl(KernelText{R"(
        kernel void k(global const char* a, global const ushort* b, global const short* c, global int* out, int n) {
            int id = get_global_id(0), r = a[id] + a[n - 1] + b[n - 1 - id] + c[id / 2];
            if (id + 5 < n) r += (uchar)a[id + 5] + c[id + 5];
            out[id] = r + b[(uchar)a[id] % n];
        })",
                                   R"(global = [21]
                            [args]
                            a = { count = 21, fill = "random", min = -128, max = 127 }
                            b = { count = 21, fill = "random", min = 0, max = 65535 }
                            c = { count = 21, fill = "random", min = -32768, max = 32767 }
                            out = { count = 21 }
                            n = 21)"},
                        by_tmu_and_by_dma);
}

TEST(Loads, UseTheTmuOnlyWhereNoStoreCanHaveReached) {
    const auto uses_dma = [](const std::string& body, bool distinct_buffers = true) {
        const std::string source =
            "kernel void k(global int* a, global int* b, global char* c, int n) { int i = get_global_id(0);" + body +
            "}";
        const compiler::Options options{.guards = {{.distinct_buffers = distinct_buffers}}};
        return compiler::compile_to_machine_ir({"k.cl", source}, options).output.find("dma_load") != std::string::npos;
    };
    EXPECT_FALSE(uses_dma("a[i] += b[i];"));
    EXPECT_FALSE(uses_dma("a[2 * i] = 1; b[i] = a[2 * i + 1];"));
    EXPECT_FALSE(uses_dma("a[i] = 1; a[i + n] = b[i];"));
    EXPECT_TRUE(uses_dma("a[i] = 1; a[i + n] = b[i];", false));
    EXPECT_TRUE(uses_dma("a[i] = 1; b[i] = a[i + n];"));
    EXPECT_TRUE(uses_dma("a[i] = 1; barrier(CLK_GLOBAL_MEM_FENCE); b[i] = a[i + 1];"));
    EXPECT_TRUE(uses_dma("for (int j = 0; j < n; ++j) a[i * n + j + 2] = a[i * n + j] * j;"));
    EXPECT_TRUE(uses_dma("c[i] += 1;"));
    EXPECT_TRUE(uses_dma("b[i] = *(volatile global int*)a; a[i + 1] = 2;"));
}

TEST(FoldOffsets, ReadsFieldsFromUniformsUnlessTheyAreChosenAtRunTime) {
    const auto results = expect_matches_pocl(KernelText{R"(
        typedef struct { char tag; short small; int table[3]; } Inner;
        typedef struct { int first; Inner inner[2]; } Outer;
        kernel void k(Outer s, global int* out) {
            int id = get_global_id(0);
            out[id] = s.first + s.inner[1].tag * s.inner[1].small + s.inner[1].table[2] + s.inner[0].table[id % 3];
        })",
                                                        R"(global = [16]
        args.s = { first = 1, inner = [{ tag = 2, small = 3, table = [40, 50, 60] }, { tag = -7, small = -800, table = [9, 10, 11] }] }
        args.out = { count = 16 })"},
                                             {{}, {.disabled_passes = {"fold-offsets"}}});
    EXPECT_EQ(results[0].report.results.tmu_requests, 1);
    EXPECT_EQ(results[1].report.results.tmu_requests, 5);
}

TEST(LoopLoads, OverlapAndStepRightlyForEveryCountAndGainTime) {
    const std::string source = R"(
        kernel void k(global const int* in, global int* out, int pitch, int most) {
            int id = get_global_id(0), sum = 0;
            for (int count = 0; count <= most; ++count)
                for (int i = 0; i < count; ++i) sum = sum * 3 + in[i * pitch + id] - in[id + 40 - i];
            for (int i = id % 5; i > 0; --i) sum ^= in[i * pitch + 1];
            out[id] = sum;
        })";
    const std::string launch = R"(global = [20]
        args = { in = { count = 400, fill = "random", min = 0, max = 99 }, out = { count = 20 }, pitch = 19, most = 19 })";
    const auto results =
        expect_matches_pocl(KernelText{source, launch},
                            {{}, {.disabled_passes = {"overlap-loads"}}, {.disabled_passes = {"step-pointers"}}});
    EXPECT_LT(results[0].report.results.cycles, results[1].report.results.cycles);
    EXPECT_LT(results[0].report.executed.instructions, results[2].report.executed.instructions);
}

TEST(Barriers, HoldWhenAProgramIsNotSpecialisedAndRunsManyGroupsInTurn) {
    const auto program = compiler::compile({"k.cl", R"(
        kernel void k(global uint* out, local uint* ring) {
            uint me = get_local_id(0), size = get_local_size(0), value = get_global_id(0);
            for (uint turn = 0; turn < 3; ++turn) {
                for (uint wait = 0; wait < (me / 16 + turn) % 3 * 40; ++wait) value = rotate(value, wait & 0u) + (wait >> 20);
                ring[me] = value;
                barrier(CLK_LOCAL_MEM_FENCE);
                value = ring[(me + 17) % size];
                if (turn < 2) barrier(CLK_LOCAL_MEM_FENCE);
            }
            out[get_global_id(0)] = value;
        })"},
                                           {.verify_each = true})
                             .output;
    for (const int size : {3, 33, 48, 100, 192}) {
        const std::string text = fmt::format(
            "source = 'k.cl'\nglobal = [{0}]\nlocal = [{1}]\nargs.out = {{ count = {0} }}\nargs.ring = {{ local = {1} "
            "}}",
            14 * size, size);
        const auto result =
            runtime::finish_launch(prepare_launch(runtime::parse_launch_file(text, "k.toml"), program, {}));
        std::vector<runtime::Number> expected(14 * size);
        for (int id = 0; id < 14 * size; ++id) expected[id] = id - id % size + (id % size + 3 * 17) % size;
        EXPECT_EQ(values_of(result, "out"), expected) << size;
        EXPECT_TRUE(result.report.diagnostics.empty());
    }
}

TEST(Memory, BeyondItsLimitIsRefusedWithAPosition) {
    const compiler::Source source{
        "k.cl", "kernel void k(global int* p) {\n int big[100000]; big[p[0]] = 1; p[1] = big[p[2]]; }"};
    EXPECT_THAT([&] { (void)compiler::compile(source, {}); },
                ::testing::ThrowsMessage<InputError>(
                    ::testing::ContainsRegex("k.cl:[0-9]+.*262144 bytes of __private memory")));
}

}  // namespace
}  // namespace qpulab::testing
