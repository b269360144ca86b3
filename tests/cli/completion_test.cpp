#include "tests/cli/qpulab.h"

namespace qpulab::testing {
namespace {

std::string offered_for(std::vector<std::string> words) {
    words.insert(words.begin(), "--complete");
    return qpulab(words).out;
}

TEST(Completion, OffersCommandsAndTheirOwnOptions) {
    EXPECT_EQ(offered_for({"b"}), "bench\nbisect\n");
    EXPECT_EQ(offered_for({"--v"}), "--version\n");
    EXPECT_EQ(offered_for({"run", "a.toml", "--sa"}), "--save\n--save-as\n");
    EXPECT_EQ(offered_for({"bench", "--sa"}), "--save-baseline\n");
}

TEST(Completion, OffersChoicesBoardsAndPasses) {
    EXPECT_EQ(offered_for({"compile", "--lanes", ""}), "auto\nitems\nvector\n");
    EXPECT_EQ(offered_for({"run", "--board", "pi3"}), "pi3\npi3plus\n");
    EXPECT_EQ(offered_for({"run", "--disable", "pair-alus,merge-c"}), "pair-alus,merge-constants\n");
    EXPECT_EQ(offered_for({"run", "--stop-after", "alloc"}), "allocate\n");
    EXPECT_EQ(offered_for({"run", "--disable", "alloc"}), "");
}

TEST(Completion, TakesAnEqualsSignAsEachShellSplitsIt) {
    EXPECT_EQ(offered_for({"run", "--board=z"}), "--board=zero\n");
    EXPECT_EQ(offered_for({"run", "--board", "=", "z"}), "zero\n");
    EXPECT_EQ(offered_for({"run", "--loads", "="}), "auto\ntmu\ndma\n");
    EXPECT_EQ(offered_for({"run", "--remarks", "=", "merge-c"}), "merge-constants\n");
}

TEST(Completion, LeavesFilesToTheShell) {
    EXPECT_EQ(offered_for({"run", ""}), "");
    EXPECT_EQ(offered_for({"run", "--remarks", ""}), "");
    EXPECT_EQ(offered_for({"run", "--source", "-"}), "");
    EXPECT_EQ(offered_for({"exec", "--", "./host", "--b"}), "");
    EXPECT_EQ(offered_for({"="}), offered_for({""}));
}

TEST(CommandLine, SaysWhatToWriteInstead) {
    EXPECT_THAT(qpulab({"run", "a.toml", "-O"}), RefusesWith("-O needs a value"));
    EXPECT_THAT(qpulab({"run", "a.toml", "b.toml"}), RefusesWith("use 'qpulab bench'"));
    EXPECT_THAT(qpulab({"--json", "run", "a.toml"}), RefusesWith("qpulab run --json"));
    EXPECT_THAT(qpulab({"a.toml"}), RefusesWith("qpulab run a.toml"));
    EXPECT_THAT(qpulab({"debug", "a.toml"}), RefusesWith("qpulab-gui"));
    EXPECT_THAT(qpulab({"-V"}), RefusesWith("unknown option '-V'"));
}

}  // namespace
}  // namespace qpulab::testing
