// The whole product at once: source in, buffers out.

#include <fmt/core.h>

#include "runtime/report/text.h"
#include "tests/oracle/oracle.h"
#include "tests/runtime/helpers.h"

namespace qpulab::runtime {
namespace {

using LaunchPath = std::filesystem::path;

std::string launch_test_name(const ::testing::TestParamInfo<LaunchPath>& info) {
    std::string name = (info.param.parent_path().filename() / info.param.stem()).string();
    std::ranges::replace_if(name, [](unsigned char c) { return std::isalnum(c) == 0; }, '_');
    return name;
}

class BenchKernel : public ::testing::TestWithParam<LaunchPath> {};

TEST_P(BenchKernel, MatchesPocl) {
    testing::expect_matches_pocl(GetParam(), {{.level = 0}, {.level = 1}, {.level = 2}, {.level = 3}});
}

INSTANTIATE_TEST_SUITE_P(Kernels, BenchKernel, ::testing::ValuesIn(testing::launch_files_in("bench")),
                         launch_test_name);

class ShippedLaunch : public ::testing::TestWithParam<LaunchPath> {};

TEST_P(ShippedLaunch, RunsWithNoWarningOrDiagnostic) {
    const RunResult result = run_launch(read_launch_file(GetParam()));
    EXPECT_EQ(result.warnings, "");
    EXPECT_EQ(to_text(result.report.diagnostics), "");
    EXPECT_GT(result.report.results.cycles, 0);
}

INSTANTIATE_TEST_SUITE_P(Kernels, ShippedLaunch, ::testing::ValuesIn(testing::launch_files_in("")), launch_test_name);

class LocalSize : public ::testing::TestWithParam<int> {};

TEST_P(LocalSize, BarriersOrderLocalMemory) {
    const std::string source = R"(
        kernel void prefix_sum(global const int* in, global int* out, local int* sums) {
            const int me = get_local_id(0), size = get_local_size(0);
            sums[me] = in[get_global_id(0)];
            for (int step = 1; step < size; step *= 2) {
                barrier(CLK_LOCAL_MEM_FENCE);
                const int before = me >= step ? sums[me - step] : 0;
                barrier(CLK_LOCAL_MEM_FENCE);
                sums[me] += before;
            }
            barrier(CLK_LOCAL_MEM_FENCE);
            out[get_global_id(0)] = sums[size - 1 - me];
        })";
    const int groups = 14;  // more than run at once, so that a team's memory is used again
    testing::expect_matches_pocl({source, fmt::format(R"(
        global = [{0}]
        local = [{1}]
        [args]
        in = {{ count = {0}, fill = "random", min = -1000, max = 1000 }}
        out = {{ count = {0} }}
        sums = {{ local = {1} }})",
                                                      groups * GetParam(), GetParam())});
}

INSTANTIATE_TEST_SUITE_P(Kernels, LocalSize, ::testing::Values(1, 12, 16, 17, 64, 192, 200, 256),
                         ::testing::PrintToStringParamName());

class OddRange : public ::testing::TestWithParam<const char*> {};

TEST_P(OddRange, WritesOnceForEachWorkItemAndNowhereElse) {
    const std::string source = R"(
        kernel void mark(global uint* ids, global uint* groups) {
            uint at = 0, id = get_work_dim(), group = 0;
            for (int d = 2; d >= 0; --d) {
                at = at * get_global_size(d) + get_global_id(d) - get_global_offset(d);
                id = id * 1009 + get_global_id(d);
                group = (group * 31 + get_group_id(d)) * 37 + get_local_id(d) + get_num_groups(d) * get_local_size(d);
            }
            ids[at] += id;
            groups[at] += group;
        })";
    testing::expect_matches_pocl({source, std::string(GetParam()) + R"(
        [args]
        ids = { count = 1100, fill = 5 }
        groups = { count = 1100, fill = 5 })"});
}

INSTANTIATE_TEST_SUITE_P(Kernels, OddRange,
                         ::testing::Values("global = [1]", "global = [15]", "global = [17]", "global = [1001]",
                                           "global = [1, 37]", "global = [35, 30]\nlocal = [7, 3]",
                                           "global = [19, 5, 7]",
                                           "global = [6, 10, 9]\nlocal = [3, 2, 3]\noffset = [5, 100, 7]"));

TEST(Kernels, ComputeTheSameOnFewerQpusAndUntimed) {
    const LaunchPath launch = QPULAB_SOURCE_DIR "/kernels/bench/reduce_sum.toml";
    EXPECT_EQ(testing::expect_matches_pocl(launch, {{}}, {.qpus = 5}).at(0).report.qpus_used(), 5);
    testing::expect_matches_pocl(launch, {{}}, {.timed = false});
}

TEST(Kernels, ReportTheLanesThatALoopKeepsBusy) {
    const auto share_of_lanes = [](int busy) {
        const testing::KernelText kernel{
            R"(
            kernel void spin(global uint* x, uint busy) {
                uint v = x[get_global_id(0)];
                for (uint n = get_global_id(0) % 16 < busy ? 300 : 0; n != 0; --n) v = (v >> 3) ^ (v + n);
                x[get_global_id(0)] = v;
            })",
            fmt::format("global = [32]\nargs = {{ x = {{ count = 32 }}, busy = {} }}", busy)};
        return testing::expect_runs_clean(kernel).report.lanes_in_mask.value_or(0);
    };
    EXPECT_NEAR(share_of_lanes(16), 1, 0.05);
    EXPECT_NEAR(share_of_lanes(4), 0.25, 0.05);
}

}  // namespace
}  // namespace qpulab::runtime
