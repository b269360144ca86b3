// Sweeps, and sharing them out.

#include "runtime/bench/sweep.h"

#include "tests/runtime/bench/workshop.h"

namespace qpulab::testing {
namespace {

using Sweep = Workshop;

std::string expanded(const std::vector<std::string>& sweeps) {
    try {
        std::string text;
        for (const bench::Settings& settings : bench::expand_sweeps(sweeps)) text += bench::describe(settings) + ' ';
        return text;
    } catch (const InputError& error) {
        return error.what();
    }
}

TEST(SweepSyntax, GivesEveryCombination) {
    EXPECT_EQ(expanded({"-DN=a, b,a", "qpus=1..2"}), "N=a,qpus=1 N=a,qpus=2 N=b,qpus=1 N=b,qpus=2 ");
    EXPECT_EQ(expanded({"N=-2..3+2,4..20*2"}), "N=-2 N=0 N=2 N=4 N=8 N=16 ");
    EXPECT_EQ(expanded({"W:local=4:4x3,8:8x2"}), "W=4,local=4x3 W=8,local=8x2 ");
    EXPECT_EQ(expanded({"board=pi1,pi3,v3d_mhz=400,zero"}), "board=pi1 board=pi3,v3d_mhz=400 board=zero ");
    EXPECT_EQ(expanded({"-Dlocal=1", "-Dqpu=2"}), "-Dlocal=1,qpu=2 ");
}

TEST(SweepSyntax, MistakesAreNamed) {
    EXPECT_THAT(expanded({"qpus"}), HasSubstr("is no sweep"));
    EXPECT_THAT(expanded({"qpu=1"}), HasSubstr("did you mean 'qpus'"));
    EXPECT_THAT(expanded({"qpus=0..2"}), HasSubstr("from 1 to 12"));
    EXPECT_THAT(expanded({"N=1,"}), HasSubstr("empty value"));
    EXPECT_THAT(expanded({"N=4..1"}), HasSubstr("no rising range"));
    EXPECT_THAT(expanded({"N=0..8*2"}), HasSubstr("no rising range"));
    EXPECT_THAT(expanded({"local=4x"}), HasSubstr("no local size"));
    EXPECT_THAT(expanded({"board=pi9"}), HasSubstr("no board called"));
    EXPECT_THAT(expanded({"A:B=1"}), HasSubstr("must have 2 values"));
    EXPECT_THAT(expanded({"N=1", "-DN=2"}), HasSubstr("swept twice"));
    EXPECT_THAT(expanded({"N=1..2000000000"}), HasSubstr("limit"));
    EXPECT_THAT(expanded({"A=1..1000", "B=1..1000"}), HasSubstr("limit"));
}

TEST_F(Sweep, FindsTheBestValueOfAMacro) {
    const std::string launch = add_waiter("a");
    const ProcessResult run = bench({launch, "--sweep", "WAIT=50,5,30", "-DWAIT=1"});
    ASSERT_THAT(run, Succeeds());
    EXPECT_THAT(names_in(run), ElementsAre("a[WAIT=50]", "a[WAIT=5]", "a[WAIT=30]"));
    Json results = json_of(run)["results"];
    EXPECT_EQ(results[1]["settings"], (Json{{"WAIT", "5"}}));
    for (int i = 0; i < 3; ++i) EXPECT_EQ(results[i]["best"], i == 1);
    EXPECT_THAT(qpulab({"bench", launch, "--sweep", "-DWAIT=50,5"}).out, HasSubstr("best of 2 settings is WAIT=5,"));
}

TEST_F(Sweep, EachSettingIsTheRunThatItsFlagsGive) {
    const std::string launch = add_kernel("a", "out[i] += 1;");
    Json results = json_of(bench({launch, "--sweep", "board=pi2,pi3", "--sweep", "qpus=1,12"}))["results"];
    EXPECT_EQ(results[2]["cycles"],
              json_of(qpulab({"run", "--json", launch, "--board", "pi3", "--qpus", "1"}))["cycles"]);
    EXPECT_NE(results[2]["cycles"], results[3]["cycles"]);
}

TEST_F(Sweep, TakesTheCompilersOptionsForOptionsAndNotForMacros) {
    const std::string launch = add_kernel("a", "out[i] += 1;");
    const auto cycles_with = [&](const std::string& flag) {
        return json_of(qpulab({"run", "--json", launch, flag}))["cycles"];
    };
    for (const auto& [sweep, flag] : {std::pair{"O=2,0", "-O0"},
                                      {"loads=auto,dma", "--loads=dma"},
                                      {"lanes=auto,vector", "--lanes=vector"},
                                      {"disable=none,pair-alus", "--disable=pair-alus"}}) {
        Json results = json_of(bench({launch, "--sweep", sweep}))["results"];
        EXPECT_EQ(results[0]["cycles"], cycles_with("-O2")) << sweep;
        EXPECT_EQ(results[1]["cycles"], cycles_with(flag)) << sweep;
    }
    EXPECT_EQ(json_of(bench({launch, "-O0", "--sweep", "O=1,2"}))["conditions"], "pi2 at 250 MHz");
    EXPECT_THAT(expanded({"loads=dmaa"}), HasSubstr("did you mean 'dma'"));
}

TEST_F(Sweep, BoardsAreRankedByTimeAndNotByCycles) {
    Json results = json_of(bench({add_waiter("a"), "--sweep", "board=pi2,pi2,v3d_mhz=500"}))["results"];
    EXPECT_GT(results[1]["cycles"], results[0]["cycles"]);
    EXPECT_EQ(results[1]["best"], true);
}

TEST_F(Sweep, ASettingThatChangesABufferFailsHoweverQuickItIs) {
    const ProcessResult run = bench({add_waiter("a"), "--sweep", "WAIT:VALUE=1:8,40:7"});
    EXPECT_THAT(run, FailsWith("compared with the launch as written, 16 of the 16 values of 'out' are wrong"));
    Json results = json_of(run)["results"];
    EXPECT_TRUE(results[0]["cycles"].is_null());
    EXPECT_EQ(results[1]["best"], true);
}

TEST_F(Sweep, ALaunchThatNeedsItsSweepIsHeldToTheFirstSetting) {
    EXPECT_THAT(bench({add_waiter("a", "options = '-DWAIT=1'"), "--sweep", "VALUE=3,4"}),
                FailsWith("compared with the run with VALUE=3"));
}

TEST_F(Sweep, ExpectationsAloneJudgeALaunchThatHasThem) {
    const std::string launch =
        add_waiter("a", "options = '-DWAIT=1 -DVALUE=7'\nexpect.out = { count = 16, fill = 7, abs = 1 }");
    EXPECT_THAT(bench({launch, "--sweep", "VALUE=6..8"}), Succeeds());
    EXPECT_THAT(bench({launch, "--sweep", "VALUE=8..9"}), FailsWith("a[VALUE=9] failed"));
}

TEST_F(Sweep, TheLocalSizeReachesTheKernel) {
    const std::string launch = add_kernel("a", "out[i] = get_local_size(0);", "local = [32]");
    EXPECT_THAT(bench({launch, "--sweep", "local=32,64"}), FailsWith("out[0] is 64, not 32"));
    EXPECT_THAT(bench({launch, "--sweep", "local=32,50"}), FailsWith("a[local=50] failed"));
    EXPECT_THAT(bench({launch, "--sweep", "local=8x4"}), RefusesWith("more dimensions"));
}

class Shards : public Workshop {
protected:
    ProcessResult measure(std::vector<std::string> words) {
        words.insert(words.end(), {first, second, "--sweep", "WAIT:VALUE=9:7,3:7,1:8"});
        return bench(words);
    }

    std::string part(int index, int count, const std::string& board = "pi2") {
        return folder.write(fmt::format("{}-{}-{}.json", index, count, board),
                            measure({"--shard", fmt::format("{}/{}", index, count), "--board", board}).out);
    }

    std::string first = add_waiter("a");
    std::string second = add_waiter("b");
};

TEST_F(Shards, MergeIntoWhatOneRunGives) {
    const ProcessResult whole = measure({"--csv", folder.path("whole.csv"), "--html", folder.path("whole.html")});
    for (const int count : {4, 7}) {
        std::vector<std::string> words{"--merge", "--csv", folder.path("merged.csv"), "--html",
                                       folder.path("merged.html")};
        for (int index = count; index >= 1; --index) words.push_back(part(index, count));
        const ProcessResult merged = bench(words);
        EXPECT_THAT(merged, FailsWith("b[WAIT=1,VALUE=8] failed"));
        EXPECT_EQ(lasting(json_of(merged)), lasting(json_of(whole)));
        EXPECT_EQ(read_text(folder.path("merged.csv")), read_text(folder.path("whole.csv")));
        EXPECT_EQ(read_text(folder.path("merged.html")), read_text(folder.path("whole.html")));
    }
}

TEST_F(Shards, PartsThatDoNotMakeAWholeAreRefused) {
    const std::string one = part(1, 2);
    EXPECT_THAT(bench({"--merge", one}), RefusesWith("shard 2/2 is missing"));
    EXPECT_THAT(bench({"--merge", one, one}), RefusesWith("this is shard 1, as is"));
    EXPECT_THAT(bench({"--merge", one, part(2, 3)}), RefusesWith("not a shard of the same run"));
    EXPECT_THAT(bench({"--merge", one, part(2, 2, "pi2,sdram_mhz=400")}), RefusesWith("not a shard of the same run"));
    EXPECT_THAT(bench({"--merge", one, "--ablate"}), RefusesWith("excludes"));
    for (const char* shard : {"0/2", "3/2", "1", "1/2/3", "/", ""}) {
        EXPECT_THAT(measure({"--shard", shard}), RefusesWith("--shard"));
    }
}

TEST_F(Shards, WholeRunsOfDifferentLaunchesMergeToo) {
    const std::string a = folder.write("a.json", bench({first, "--ablate"}).out);
    const std::string b = folder.write("b.json", bench({second}).out);
    EXPECT_THAT(names_in(bench({"--merge", b, a})), ElementsAre("b", "a"));
    EXPECT_THAT(bench({"--merge", a, a}), RefusesWith("'a' is also in"));
}

}  // namespace
}  // namespace qpulab::testing
