#include <fmt/core.h>
#include <gmock/gmock.h>

#include <sstream>

#include "tests/compiler/back_end/pass_harness.h"

namespace qpulab::testing {
namespace {

using ::testing::Contains;
using ::testing::HasSubstr;
using ::testing::Not;

TEST(Schedule, KeepsAtMostFourLookupsOnEachTmu) {
    std::string blocks = "%200 = mov 0\n";
    for (int load = 1; load <= 12; ++load) {
        blocks += fmt::format("%{0} = add %100, {1}\n%{2} = tmu_load %{0}\n%{3} = add %{4}, %{2}\n", 300 + load,
                              4 * load, 400 + load, 200 + load, 199 + load);
    }
    const auto run = run_ssa_passes({"schedule"}, blocks + "yield %212\n");
    const std::string before_first_result = run.text.substr(0, run.text.find("tmu_receive"));
    EXPECT_EQ(occurrences(before_first_result, "tmu_request"), 8);
    EXPECT_LT(run.cycles_after, run.cycles_before);
}

TEST(Schedule, HasALookupBackBeforeALaterStore) {
    const auto run = run_ssa_passes({"schedule"}, R"(%1 = tmu_load %100
        dma_store_gap 0xc0000000
        yield %1)");
    EXPECT_THAT(run.text, ::testing::StartsWith("tmu_request %100\n%1 = tmu_receive\n"));
}

TEST(Schedule, PairsNearlyEveryProductWithASum) {
    constexpr int sums = 24;
    std::string blocks = "%1 = itof %101\n";
    for (int sum = 0; sum < sums; ++sum) blocks += fmt::format("%{} = fadd %1, {}.0\n", 200 + sum, sum);
    blocks += "stream_seek %100\njump to b1\nb1:\n";
    for (int sum = 0; sum < sums; ++sum) {
        blocks += fmt::format("%{0} = stream_read\n%{1} = fmul %1, %{0}\n%{2} = fadd %{3}, %{1}\n", 300 + sum,
                              400 + sum, 500 + sum, 200 + sum);
    }
    blocks += "jump to b2\nb2:\n%600 = mov 0\n";
    for (int sum = 0; sum < sums; ++sum) blocks += fmt::format("%{} = xor %{}, %{}\n", 601 + sum, 600 + sum, 500 + sum);
    const auto run = run_ssa_passes({"schedule", "coalesce", "allocate", "lower", "fuse-moves", "pair-alus"},
                                    blocks + fmt::format("yield %{}\n", 600 + sums));
    std::istringstream lines(run.text);
    int pairs = 0;
    for (std::string line; std::getline(lines, line);)
        pairs += occurrences(line, "fmul") + occurrences(line, "fadd") + occurrences(line, "unif") == 3 ? 1 : 0;
    EXPECT_GE(pairs, sums - 2) << run.text;
}

TEST(Schedule, MakesAWordOfTheStreamAnOperandOnlyIfThatKeepsTheOrder) {
    const auto operands = [](const std::string& uses) {
        return occurrences(
            run_ssa_passes({"schedule"}, "stream_seek %100\n%1 = stream_read\n%2 = stream_read\n" + uses + "yield %4\n")
                .text,
            "unif\n");
    };
    EXPECT_EQ(operands("%3 = add %101, %1\n%4 = sub %3, %2\n"), 2);
    EXPECT_EQ(operands("%3 = add %101, %2\n%4 = sub %3, %1\n"), 1);
    EXPECT_EQ(operands("%3 = add %1, %2\n%4 = sub %3, %2\n"), 0);
}

/// An inner loop that adds up four words, from the addresses that %3 steps through. `load` makes %10 from %3.
std::string nested_loop(const std::string& load, const std::string& count = "4") {
    return fmt::format(R"(jump to b1
        b1:
        %1 = phi b0 2, b3 %8
        %2 = phi b0 %101, b3 %11
        %20 = and %101, 3
        %21 = add %20, 1
        jump to b2
        b2:
        %3 = phi b1 %22, b2 %6
        %4 = phi b1 {}, b2 %7
        %5 = phi b1 %2, b2 %11
        {}
        %11 = add %5, %10
        %6 = add %3, 4
        %7 = sub %4, 1
        ?12 = max.setf %7, 0
        branch.ifc by ?12 to b2, b3
        b3:
        %8 = sub %1, 1
        ?9 = mov.setf %8
        branch.ifnz by ?9 to b1, b4
        b4:
        yield %11)",
                       count, load)
        .insert(0, "%22 = add %100, 240\n");
}

TEST(PrefetchLoads, AsksAPassAheadAndNeverPastTheLastAddress) {
    const auto run = run_ssa_passes({"prefetch-loads"}, nested_loop("%10 = tmu_load %3"));
    EXPECT_THAT(run.remarks, Contains("loads started an iteration ahead: 1"));
    EXPECT_LT(run.cycles_after, run.cycles_before);
}

TEST(PrefetchLoads, SeeksAPassAhead) {
    const auto run = run_ssa_passes({"prefetch-loads"}, nested_loop("stream_seek %3\n%10 = stream_read"));
    EXPECT_EQ(occurrences(run.text, "stream_seek"), 2);
}

TEST(PrefetchLoads, SaysWhyItRefuses) {
    EXPECT_THAT(run_ssa_passes({"prefetch-loads"}, nested_loop("%10 = tmu_load %3", "%21")).remarks,
                Contains("not prefetched: no address is known to be good after the last iteration"));
    const auto chained =
        run_ssa_passes({"prefetch-loads"},
                       nested_loop("%13 = tmu_load %3\n%14 = and %13, 60\n%15 = add %100, %14\n%10 = tmu_load %15"));
    EXPECT_THAT(chained.remarks, Contains("loads started an iteration ahead: 1"));
    EXPECT_THAT(chained.text, HasSubstr("%10 = tmu_load %15"));
    EXPECT_THAT(run_ssa_passes({"prefetch-loads"}, loop_around("%3 = tmu_load %100\n")).text,
                Not(HasSubstr("tmu_request")));
}

}  // namespace
}  // namespace qpulab::testing
