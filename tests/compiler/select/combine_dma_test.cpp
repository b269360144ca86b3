#include "tests/compiler/select/comparison.h"

namespace qpulab::testing {
namespace {

using ::testing::HasSubstr;

const compiler::Options by_dma{.loads = compiler::LoadPath::dma};

TEST(CombineDma, StoresFourAdjacentFloatsWithOneTransferAndLoadsTheirConstantOnce) {
    const KernelText kernel{R"(
        kernel void k(global float* p) {
            for (int j = 0; j < 4; ++j) p[4 * get_global_id(0) + j] += 129.0f;
        })",
                            "global = [16]\nargs.p = { count = 64, fill = \"iota\" }"};
    const auto results = expect_matches_pocl(kernel, {{}, {.disabled_passes = {"combine-dma"}}});
    EXPECT_EQ(results[0].report.results.dma_stores, 1);
    EXPECT_EQ(results[1].report.results.dma_stores, 4);
    EXPECT_THAT(compiler::compile({"k.cl", kernel.source}, {.remarks = {"merge-constants"}}).warnings,
                ::testing::HasSubstr("0x43010000 is loaded once for 4 uses"));
}

TEST(CombineDma, DoesNotHoldAStoreBackPastALoadOfIt) {
    const auto results = expect_matches_pocl(KernelText{R"(
        kernel void k(global int* p, int n) {
            global int* mine = p + 2 * get_global_id(0);
            mine[0] = 77;
            mine[1] = mine[n] + 1;
        })",
                                                        "global = [16]\nargs.p = { count = 32 }\nargs.n = 0"},
                                             {{}});
    EXPECT_EQ(results[0].report.results.dma_stores, 2);
}

KernelText three_rows(const std::string& type, const std::string& body, int pitch, int items = 16) {
    return {fmt::format("kernel void k(global {0}* in, global {0}* out, int w) {{"
                        " int i = get_global_id(0); in += 40000; out += 40000; {1} }}",
                        type, body),
            fmt::format("global = [{}]\nargs = {{ in = {}, out = {{ count = 80000, fill = 3 }}, w = {} }}", items,
                        random_words(80000, 80), pitch)};
}

TEST(CombineDma, LoadsRowsAtARunTimePitchTogetherIfThePitchFieldCanHoldIt) {
    const std::string body = "out[i] = in[i] + 2 * in[i - w] - in[i + w];";
    for (const auto& [type, widest] : {std::pair("int", 2047), {"short", 4095}, {"uchar", 8191}}) {
        for (const int pitch : {0, 1, 48, widest}) {
            const Comparison run = compare_pass("combine-dma", three_rows(type, body, pitch), by_dma);
            EXPECT_EQ(run.with.dma_loads, 1) << type << pitch;
            EXPECT_EQ(run.without.dma_loads, 3);
        }
        for (const int pitch : {widest + 1, -48})
            EXPECT_EQ(compare_pass("combine-dma", three_rows(type, body, pitch), by_dma).with.dma_loads, 3)
                << type << pitch;
    }
}

TEST(CombineDma, StoresRowsAtARunTimePitchTogetherIfTheGapFieldCanHoldIt) {
    const std::string body = "out[i + w] = in[i]; out[i] = i; out[i - w] = 9;";
    const auto transfers = [&](const std::string& type, int pitch) {
        return compare_pass("combine-dma", three_rows(type, body, pitch)).with.dma_stores;
    };
    EXPECT_EQ(transfers("int", 16), 1);
    EXPECT_EQ(transfers("char", 100), 1);
    EXPECT_EQ(transfers("int", 16399), 1);
    EXPECT_EQ(transfers("int", 16400), 3);
    EXPECT_EQ(transfers("int", -16), 3);
    EXPECT_EQ(transfers("int", 0), 3);  // and the last one wins
}

TEST(CombineDma, MovesRowsRightlyUnderAnyMask) {
    const std::string body =
        "if (in[i + 500] % 3) { out[i - w] = in[i - w] + in[i] + in[i + w]; out[i] = i; out[i + w] = 1; }"
        "out[i + 1000] = in[i + 1] + in[i + 2]; out[i + 1000 + w] = 5;";
    for (const char* type : {"int", "short", "char"}) {
        for (const int pitch : {64, -64}) compare_pass("combine-dma", three_rows(type, body, pitch, 37), by_dma);
    }
}

TEST(CombineDma, SeesAnIntervalThroughAProduct) {
    const KernelText kernel{
        R"(
        kernel void k(global const int* in, global int* out, int w) {
            int x = get_global_id(0), y = get_global_id(1) + 1;
            out[y * w + x] = in[(y - 1) * w + x] ^ in[y * w + x] ^ in[(y + 1) * w + x];
        })",
        fmt::format("global = [16, 2]\nargs = {{ in = {}, out = {{ count = 80 }}, w = 20 }}", random_words(80))};
    EXPECT_EQ(compare_pass("combine-dma", kernel, by_dma).with.dma_loads, 2);
}

TEST(CombineDma, LeavesIrregularRowsApart) {
    const Comparison run =
        compare_pass("combine-dma", three_rows("int", "out[i] = in[i] + in[i + w] + in[i + 3 * w];", 20), by_dma);
    EXPECT_EQ(run.with.dma_loads, 2);
}

TEST(CombineDma, DoesNotLoadAheadOfAStoreThatMayReach) {
    const std::string body = "int first = out[i]; out[i + in[0] * 0 + (w & 64)] = first + 1; in[i] = out[i + w];";
    const Comparison run = compare_pass("combine-dma", three_rows("int", body, 64), by_dma);
    EXPECT_EQ(run.with.dma_loads, run.without.dma_loads);
    EXPECT_THAT(run.remarks, HasSubstr("may touch the same bytes"));
}

KernelText records(int words, int stride, const std::string& condition = "1") {
    return {fmt::format(R"(
        kernel void k(global const int* in, global int* out) {{
            int i = get_global_id(0);
            if ({2}) {{
                _Pragma("unroll") for (int j = 0; j < {0}; ++j) out[i * {0} + j] = in[i * {1} + j] + j;
            }}
        }})",
                        words, stride, condition),
            fmt::format("global = [192]\nargs = {{ in = {}, out = {{ count = {} }} }}", random_words(192 * stride),
                        192 * words)};
}

TEST(CombineDma, MovesSixteenWordsOfEachWorkItemThroughTheSharedBlock) {
    const compiler::Options options{.lanes = compiler::LaneUse::items, .loads = compiler::LoadPath::dma};
    const Comparison run = compare_pass("combine-dma", records(16, 17), options);
    EXPECT_EQ(run.with.dma_loads, 12);
    EXPECT_EQ(run.with.dma_stores, 12);
    compare_pass("combine-dma", records(19, 19, "i % 7 < 4"), options);
}

TEST(CombineDma, LeavesTheTmuOnlyWhereThatIsQuicker) {
    const auto run_with = [](int stride, compiler::LoadPath loads) {
        return compare_pass("combine-dma", records(std::min(stride, 16), stride), {.loads = loads}).with;
    };
    // Lanes 1 KiB apart evict each other's lines.
    const emulator::Results thrashing = run_with(256, compiler::LoadPath::automatic);
    EXPECT_EQ(thrashing.tmu_requests, 0);
    EXPECT_LT(thrashing.cycles, run_with(256, compiler::LoadPath::tmu).cycles);
    const emulator::Results dense = run_with(12, compiler::LoadPath::automatic);
    EXPECT_EQ(dense.dma_loads, 0);
    EXPECT_LT(dense.cycles, run_with(12, compiler::LoadPath::dma).cycles);
}

TEST(CombineDma, LoadsEachRowOfRowBlurOnce) {
    const auto runs = expect_matches_pocl(launch_file_named("row_blur16"), {by_dma});
    EXPECT_EQ(runs[0].report.results.dma_loads, 382);
}

}  // namespace
}  // namespace qpulab::testing
