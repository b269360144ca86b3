#include "tests/compiler/select/comparison.h"

namespace qpulab::testing {
namespace {

Comparison with_stencil(const std::string& statement, int width, int height) {
    return compare_pass("pair-rows",
                        {"kernel void k(global int* in, global int* out, int w) { int x = get_global_id(0), y = "
                         "get_global_id(1), i = (y + 1) * w + x;" +
                             statement + "}",
                         fmt::format("global = [{}, {}]\nargs = {{ in = {}, out = {{ count = 4000 }}, w = 50 }}", width,
                                     height, random_words(4000))});
}

const std::string vertical = "out[i] = in[i - w] + 3 * in[i] - in[i + w] + y + get_local_id(1) * get_group_id(1);";

TEST(PairRows, LoadsFourRowsForTwoInsteadOfSix) {
    for (const int width : {48, 41}) {
        const Comparison run = with_stencil(vertical, width, 32);
        EXPECT_EQ(run.with.tmu_requests, 4 * 3 * 16);
        EXPECT_EQ(run.without.tmu_requests, 6 * 3 * 16);
    }
}

TEST(PairRows, LeavesAnOddHeightAndRowsWithNothingInCommonAlone) {
    EXPECT_EQ(with_stencil(vertical, 48, 31).with.tmu_requests, 3 * 3 * 31);
    const Comparison across = with_stencil("out[i] = in[i - 1] + 3 * in[i] - in[i + 1];", 48, 32);
    EXPECT_EQ(across.with.cycles, across.without.cycles);
}

}  // namespace
}  // namespace qpulab::testing
