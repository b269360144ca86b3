#include <gmock/gmock.h>

#include "tests/compiler/back_end/pass_harness.h"

namespace qpulab::testing {
namespace {

PassRun run_whole(const std::string& blocks) {
    return run_ssa_passes(
        {"schedule", "allocate", "lower", "fuse-moves", "pair-alus", "pad-hazards", "fill-delay-slots"}, blocks);
}

TEST(Lower, ReadsTheStreamInOrderEvenWhereAWordIsNotUsed) {
    const auto run = run_whole(R"(%0 = add %100, 8
        stream_seek %0
        %1 = stream_read
        %2 = stream_read
        %3 = stream_read
        stream_seek %100
        %4 = stream_read
        %5 = sub %1, %3
        %6 = sub %5, %4
        yield %6
    )");
    EXPECT_EQ(occurrences(run.text, "unif_addr"), 2);
}

TEST(Lower, SharesOneSetupAmongReadsOfSuccessiveRows) {
    const auto setups = [](const std::string& reads) {
        return occurrences(run_whole("%0 = add %101, 7\n%1 = mul24 %101, 3\nvpm_write 0x101a01, %0\n"
                                     "vpm_write 0x101a01, %1 row 1\nvpm_write 0x101a01, %101 row 2\n" +
                                     reads + "%4 = sub %2, %3\nyield %4\n")
                               .text,
                           "vr_setup");
    };
    EXPECT_EQ(setups("%2 = vpm_read 0x101a01 row 1\n%3 = vpm_read 0x101a01 row 2\n"), 1);
    EXPECT_EQ(setups("%2 = vpm_read 0x101a01\n%3 = vpm_read 0x101a01 row 2\n"), 2);
    EXPECT_EQ(setups("%2 = vpm_read 0x101a01\nvpm_write 0x101a01, %2 row 1\n%3 = vpm_read 0x101a01 row 1\n"), 2);
}

}  // namespace
}  // namespace qpulab::testing
