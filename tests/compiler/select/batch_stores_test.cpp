#include "tests/compiler/select/comparison.h"

namespace qpulab::testing {
namespace {

using ::testing::HasSubstr;

KernelText storing(const std::string& body, const std::string& range, int step = 0, const std::string& type = "int") {
    return {fmt::format("kernel void k(global {0}* p, global {0}* q, int step) {{"
                        " int i = get_global_id(1) * get_global_size(0) + get_global_id(0); {1} }}",
                        type, body),
            fmt::format("global = {}\nargs = {{ p = {{ count = 60000, fill = 7 }}, q = {}, step = {} }}", range,
                        random_words(4000, 100), step)};
}

TEST(BatchStores, SendsFourTilesAtATimeAndGainsByIt) {
    for (const char* type : {"int", "short", "char"}) {
        const Comparison run = compare_pass("batch-stores", storing("p[i] = i;", "[3072]", 0, type));
        EXPECT_EQ(run.with.dma_stores, 48);
        EXPECT_EQ(run.without.dma_stores, 192);
        EXPECT_LT(run.with.cycles, run.without.cycles);
    }
}

TEST(BatchStores, WritesAllOfARangeThatEndsWithinATileOrABatch) {
    for (const char* range : {"[1]", "[200]", "[1001]", "[40, 50]", "[48, 41]"})
        compare_pass("batch-stores", storing("p[i] = i; q[i] += 2;", range));
}

TEST(BatchStores, LeavesIdleLanesAlone) {
    compare_pass("batch-stores", storing("if (q[i] != 50 && i != 2000) p[i] = i;", "[3072]"));
}

TEST(BatchStores, FollowsAnyStepOfALoop) {
    const std::string body = "for (int j = 0; j < 3 + (step & 3); ++j) p[30000 + j * step + i] = j + i;";
    for (const int step : {0, 192, 195, -195, 5003}) compare_pass("batch-stores", storing(body, "[192]", step));
    compare_pass("batch-stores", storing("for (int j = 0; j < step; ++j) p[j * j * 200 + i] = j;", "[192]", 17));
}

TEST(BatchStores, EmptiesTheQueueBeforeALoadThatMayNeedIt) {
    const Comparison run = compare_pass(
        "batch-stores",
        storing("for (int j = 0; j < step; ++j) p[j * 192 + i] = j + i; q[i] = p[(step - 1) * 192 + i];", "[192]", 7));
    EXPECT_LT(run.with.dma_stores, run.without.dma_stores);
}

TEST(BatchStores, BatchesEachOfSeveralPlanesThatAreTooFarApartToCombine) {
    const std::string body = "p[i] = i; p[i + step] = 2; p[i + 2 * step] = q[i];";
    EXPECT_EQ(compare_pass("batch-stores", storing(body, "[3200]", 20000)).with.dma_stores, 3 * 200 / 2);
    EXPECT_EQ(compare_pass("batch-stores", storing(body, "[3072]", 4000)).with.dma_stores, 192);
    compare_pass("batch-stores", storing(body, "[3000]", 0));
}

TEST(BatchStores, RefusesALoopThatReadsItsOwnStores) {
    const Comparison run =
        compare_pass("batch-stores",
                     storing("for (int j = 1; j < 50; ++j) p[j * 192 + i] = p[(j - step) * 192 + i] + j;", "[192]", 1));
    EXPECT_EQ(run.with.dma_stores, run.without.dma_stores);
    EXPECT_THAT(run.remarks, HasSubstr("needs each row to be in memory"));
}

TEST(BatchStores, RefusesAKernelThatIsBusyAnyway) {
    const Comparison run = compare_pass(
        "batch-stores",
        storing("uint x = i; for (int j = 0; j < step; ++j) x = x * x / (j + 1u) + x % (i + 1u); p[i] = x;", "[384]",
                9));
    EXPECT_EQ(run.with.dma_stores, run.without.dma_stores);
    EXPECT_THAT(run.remarks, HasSubstr("takes longer than they do"));
}

}  // namespace
}  // namespace qpulab::testing
