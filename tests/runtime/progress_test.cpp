#include <gmock/gmock.h>

#include <algorithm>

#include "runtime/run.h"
#include "tests/oracle/process.h"

namespace qpulab::runtime {
namespace {

RunResult run_long_kernel(const ProgressHandler& on_progress) {
    const testing::ScratchFolder folder;
    folder.write("k.cl", R"(kernel void k(global uint* o) {
        uint x = get_global_id(0);
        for (int i = 0; i < 999; ++i) x = (x >> 3) ^ (x + i);
        o[get_global_id(0)] = x;
    })");
    const std::string launch = folder.write("k.toml", "source = 'k.cl'\nglobal = [9600]\nargs.o = { count = 9600 }");
    return run_launch(read_launch_file(launch), {}, {.on_progress = on_progress});
}

TEST(Progress, FollowsTheShareOfTheCyclesAndChangesNothing) {
    std::vector<Progress> seen;
    const RunResult watched = run_long_kernel([&](const Progress& progress) {
        seen.push_back(progress);
        return true;
    });
    const RunResult plain = run_long_kernel({});
    EXPECT_EQ(watched.report.results, plain.report.results);
    EXPECT_EQ(watched.report.lanes_in_mask, plain.report.lanes_in_mask);
    ASSERT_GT(seen.size(), 3U);
    for (const Progress& progress : seen) {
        const double share = static_cast<double>(progress.cycles) / static_cast<double>(plain.report.results.cycles);
        EXPECT_NEAR(progress.share.value_or(-1), share, 0.1);
    }
}

TEST(Progress, AStoppedRunSaysWhereEachQpuStood) {
    const Report report = run_long_kernel([](const Progress& progress) { return progress.cycles < 100'000; }).report;
    EXPECT_TRUE(report.failed());
    EXPECT_LT(report.results.cycles, 200'000U);
    ASSERT_EQ(report.diagnostics.size(), 1U);
    EXPECT_EQ(report.diagnostics[0].kind, "interrupted");
    const std::vector<Diagnostic::Note>& notes = report.diagnostics[0].notes;
    EXPECT_EQ(notes.size(), 12U);
    EXPECT_TRUE(std::ranges::any_of(notes, [](const auto& note) { return note.place.source.line == 3; }));
}

}  // namespace
}  // namespace qpulab::runtime
