#include "tests/compiler/select/comparison.h"

namespace qpulab::testing {
namespace {

using ::testing::HasSubstr;

const compiler::Options by_items{.lanes = compiler::LaneUse::items};

KernelText with_fields(const std::string& type, int fields, const std::string& statement, int items = 384) {
    return {fmt::format(R"(
        kernel void k(global const int* in, global {}* out, int n) {{
            int i = get_global_id(0), sum = 0, v = in[i];
            _Pragma("unroll") for (int j = 0; j < {}; ++j) {{ {} }}
            if (sum != 0) out[i] = sum;
        }})",
                        type, fields, statement),
            fmt::format("global = [{}]\nargs = {{ in = {}, out = {{ count = 8000, fill = 5 }}, n = 21 }}", items,
                        random_words(9000, 100000))};
}

TEST(TransposeLanes, StoresDenseRecordsAsWholeRows) {
    for (const auto& [type, fields] :
         {std::pair("int", 2), {"int", 3}, {"int", 4}, {"uchar", 3}, {"uchar", 4}, {"short", 6}}) {
        const std::string statement = fmt::format("out[1 + {} * i + j] = v * (j + 3) >> j;", fields);
        const Comparison run = compare_pass("transpose-lanes", with_fields(type, fields, statement), by_items);
        EXPECT_LT(run.with.cycles, run.without.cycles) << type << fields;
    }
}

TEST(TransposeLanes, FallsBackWhereLanesAreIdleOrOutOfStep) {
    compare_pass("transpose-lanes", with_fields("int", 4, "if (i != 100) out[4 * i + j] = v + j;", 200), by_items);
    compare_pass("transpose-lanes", with_fields("int", 2, "out[2 * (i + i / 40) + j] = v + j;"), by_items);
}

TEST(TransposeLanes, LeavesRecordsWithGapsAlone) {
    const Comparison run = compare_pass("transpose-lanes", with_fields("int", 3, "out[4 * i + j] = v + j;"), by_items);
    EXPECT_EQ(run.with.cycles, run.without.cycles);
}

TEST(TransposeLanes, SharesLinesBetweenTheLookupsOfNeighbours) {
    for (const int fields : {2, 4, 7}) {
        const Comparison run =
            compare_pass("transpose-lanes", with_fields("int", fields, "sum = 3 * sum + in[i * n + j];"), by_items);
        EXPECT_LT(run.with.cycles, run.without.cycles) << fields;
        EXPECT_THAT(run.remarks, HasSubstr("for one another"));
    }
}

TEST(TransposeLanes, LooksUpNothingOutsideTheBufferForIdleLanes) {
    const Comparison run =
        compare_pass("transpose-lanes",
                     with_fields("int", 1, "if (v < 8000) sum = in[v] + (in[v + 1] ^ in[v + 2]) - in[v + 3];", 201),
                     {.disabled_passes = {"if-convert"}});
    EXPECT_THAT(run.remarks, HasSubstr("for one another"));
}

}  // namespace
}  // namespace qpulab::testing
