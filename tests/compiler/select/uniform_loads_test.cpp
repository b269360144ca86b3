#include "tests/compiler/select/comparison.h"

namespace qpulab::testing {
namespace {

using ::testing::HasSubstr;

KernelText reading(const std::string& body) {
    return {"kernel void k(global int* in, global int* out, int n) { int i = get_global_id(0), sum = 0;" + body +
                "out[i] = sum; }",
            fmt::format("global = [16]\nargs = {{ in = {}, out = {{ count = 16 }}, n = 9 }}", random_words(40))};
}

TEST(FoldOffsets, LeavesStructArgsOnlyItsThreePixelsToLookUp) {
    const auto runs = expect_matches_pocl(launch_file_named("struct_args"), {{}});
    EXPECT_EQ(runs[0].report.results.tmu_requests, 3 * 94);  // 1,500 pixels, 16 at a time
}

TEST(StreamUniforms, ReadsAdjacentWordsInAnyOrderAndAcrossSmallGaps) {
    const Comparison run = compare_pass(
        "stream-uniforms", reading("sum = in[n + 3] * i + in[n] - in[2] + (in[n + 1] ^ i) + (in[1] >> 1);"));
    EXPECT_EQ(run.with.tmu_requests, 0);
    EXPECT_EQ(run.without.tmu_requests, 5);
}

TEST(StreamUniforms, RunsOnThroughALoopToTheLastWordOfABuffer) {
    const Comparison run =
        compare_pass("stream-uniforms", reading("for (int j = 0; j <= n; ++j) sum = sum * i + in[4 * j] - in[4 * j + "
                                                "1] + (in[4 * j + 2] ^ in[4 * j + 3]);"));
    EXPECT_EQ(run.with.tmu_requests, 0);
    EXPECT_LT(run.with.cycles, run.without.cycles);
    EXPECT_THAT(run.remarks, HasSubstr("runs on through the loop"));
}

TEST(StreamUniforms, LeavesALoneWordAndWordsThatDifferByLaneToTheTmu) {
    EXPECT_EQ(compare_pass("stream-uniforms", reading("sum = in[n] * in[2 * i] - in[2 * i + 1];")).with.tmu_requests,
              3);
}

TEST(StreamUniforms, DoesNotReadWhatAStoreMayHaveReached) {
    const Comparison run = compare_pass(
        "stream-uniforms", reading("in[i] = i; barrier(CLK_GLOBAL_MEM_FENCE); sum = in[n] * 100 + in[n + 1];"));
    EXPECT_EQ(run.remarks, "");
    EXPECT_EQ(run.with.dma_loads, 1);
}

}  // namespace
}  // namespace qpulab::testing
