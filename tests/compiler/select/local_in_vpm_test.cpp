#include "tests/compiler/select/comparison.h"

namespace qpulab::testing {
namespace {

using ::testing::HasSubstr;

KernelText exchanging(const std::string& type, const std::string& body, int width, int height, int elements) {
    return {fmt::format(R"(
        kernel void k(global const int* in, global int* out, local {}* tile, int n) {{
            int x = get_local_id(0), y = get_local_id(1), w = get_local_size(0), size = w * get_local_size(1);
            int me = y * w + x, id = get_group_id(0) * size + me, v = in[id];
            {}
        }})",
                        type, body),
            fmt::format("global = [{}, {}]\nlocal = [{}, {}]\nargs = {{ in = {}, out = {{ count = {} }}, tile = {{ "
                        "local = {} }}, n = 3 }}",
                        14 * width, height, width, height, random_words(14 * width * height), 14 * width * height,
                        elements)};
}

TEST(LocalInVpm, ServesEveryPatternOfLoadsWithNoDma) {
    const std::string body = R"(
        tile[me] = v;
        barrier(CLK_LOCAL_MEM_FENCE);
        int sum = tile[n] + 3 * tile[size - 1 - me] + 5 * tile[y * w] + 7 * tile[x] + 11 * tile[v % size];
        if (me + n < size) sum ^= tile[me + n];
        if (me >= 2) sum -= tile[me - 2];
        out[id] = sum;)";
    for (const auto& [width, height] : {std::pair(12, 1), {4, 3}, {8, 8}, {16, 4}, {5, 7}, {192, 1}}) {
        const Comparison run = compare_pass("local-in-vpm", exchanging("int", body, width, height, width * height));
        EXPECT_EQ(run.with.dma_loads, 0) << width;
        EXPECT_LT(run.with.cycles, run.without.cycles) << width;
    }
}

TEST(LocalInVpm, StoresOfEveryPatternAndWidthLeaveTheRestOfTheirRows) {
    const std::string body = R"(
        for (int j = me; j < 3 * size + 8; j += size) tile[j] = j;
        barrier(CLK_LOCAL_MEM_FENCE);
        if (v & 1) tile[me + n] = v;
        if (v & 2) tile[size + 4 + x * (size / w) + y] = v + 1;
        if (v & 4) tile[3 * size + 3 - me] = v + 2;
        if (me == size / 2) tile[3 * size + 5] = v;
        barrier(CLK_LOCAL_MEM_FENCE);
        for (int j = 0; j < n; ++j)
            for (int k = j; k < n; ++k) v += tile[(v & 255) % size];  // enough loads for the VPM to be chosen
        out[id] = v + tile[me] + 3 * tile[size + me] + 5 * tile[2 * size + me] + 7 * tile[3 * size + me % 8];)";
    for (const char* type : {"int", "short", "uchar"}) {
        for (const auto& [width, height] : {std::pair(12, 1), {8, 6}})
            EXPECT_EQ(compare_pass("local-in-vpm", exchanging(type, body, width, height, 3 * width * height + 8))
                          .with.dma_loads,
                      0);
    }
}

TEST(LocalInVpm, NeedsNoLoopForTheRowsAndColumnsOfANarrowTile) {
    const std::string body = "tile[me] = v; barrier(CLK_LOCAL_MEM_FENCE); out[id] = tile[y * 8 + n] * tile[n * 8 + x];";
    EXPECT_EQ(compare_pass("local-in-vpm", exchanging("int", body, 8, 8, 64)).remarks, "");
    const std::string by_data = "tile[me] = v; barrier(CLK_LOCAL_MEM_FENCE); out[id] = tile[v & 63];";
    EXPECT_THAT(compare_pass("local-in-vpm", exchanging("int", by_data, 8, 8, 64)).remarks, HasSubstr("takes a loop"));
}

TEST(LocalInVpm, KeepsAtomicsAtomicAcrossTheQpusOfAGroup) {
    const std::string body = R"(
        if (me < 20) tile[me] = 0;
        barrier(CLK_LOCAL_MEM_FENCE);
        atomic_add(&tile[v % 19], v);
        atomic_inc(&tile[19]);
        barrier(CLK_LOCAL_MEM_FENCE);
        out[id] = tile[me % 20];)";
    EXPECT_EQ(compare_pass("local-in-vpm", exchanging("int", body, 100, 1, 20)).with.dma_loads, 0);
}

TEST(LocalInVpm, RefusesScatteredWritesThatWouldQueueForTheMutex) {
    const std::string body =
        "for (int j = 0; j < n; ++j) tile[me * 7 % size + j * size] = v; barrier(CLK_LOCAL_MEM_FENCE); out[id] = "
        "tile[me];";
    const Comparison run = compare_pass("local-in-vpm", exchanging("int", body, 48, 1, 144));
    EXPECT_EQ(run.with.cycles, run.without.cycles);
    EXPECT_THAT(run.remarks, HasSubstr("left in memory"));
    EXPECT_EQ(compare_pass("local-in-vpm", exchanging("int", body, 16, 1, 48)).with.dma_loads, 0);
}

TEST(LocalInVpm, StartsFewerGroupsToFitAndThenGivesWayToMemory) {
    const std::string body = "tile[me * 20] = v; barrier(CLK_LOCAL_MEM_FENCE); out[id] = tile[(15 - me) * 20];";
    EXPECT_EQ(compare_pass("local-in-vpm", exchanging("int", body, 16, 1, 304)).with.dma_loads, 0);
    EXPECT_GT(compare_pass("local-in-vpm", exchanging("int", body, 16, 1, 400)).with.dma_loads, 0);
}

}  // namespace
}  // namespace qpulab::testing
