// Running launches, ablating them, and holding them to a baseline.

#include <set>

#include "runtime/bench/runner.h"
#include "tests/runtime/bench/workshop.h"

namespace qpulab::testing {
namespace {

using Bench = Workshop;

TEST_F(Bench, GivesEachLaunchTheReportThatRunGives) {
    const std::string launch = add_kernel("triple", "out[i] *= 3;");
    const ProcessResult run = bench({launch, "--board", "pi3", "-O1"});
    ASSERT_THAT(run, Succeeds());
    EXPECT_EQ(run.err, "");
    EXPECT_EQ(json_of(run)["format"], 1);

    Json expected = json_of(qpulab({"run", "--json", launch, "--board", "pi3", "-O1"}));
    expected["name"] = "triple";
    EXPECT_EQ(lasting(json_of(run)["results"]), Json::array({lasting(expected)}));
}

TEST_F(Bench, FindsLaunchesBelowAFolderAndTellsNamesakesApart) {
    for (const char* name : {"b", "a", "new/same", "old/same", ".hidden/c"}) add_waiter(name);
    folder.write("board.toml", "base = 'pi3'");
    EXPECT_THAT(names_in(bench({folder.path(), folder.path("a.toml")})), ElementsAre("a", "b", "new/same", "old/same"));
    EXPECT_THAT(names_in(bench({folder.path("old")})), ElementsAre("same"));
}

TEST_F(Bench, RefusesWhatItCannotMeasure) {
    EXPECT_THAT(bench({folder.path()}), RefusesWith("no launch file"));
    EXPECT_THAT(bench({folder.path("absent.toml")}), RefusesWith("absent.toml: error: cannot read"));
    const std::string launch = add_waiter("a");
    EXPECT_THAT(bench({folder.path("wait.qasm")}), RefusesWith("takes the launch file"));
    EXPECT_THAT(bench({folder.write("a.hex", "")}), RefusesWith("takes the launch file"));
    EXPECT_THAT(bench({launch, "--board", "pi9"}), RefusesWith("pi9"));
    EXPECT_THAT(bench({launch, "--jobs", "0"}), RefusesWith("--jobs"));
    EXPECT_THAT(bench({launch, "--threshold", "2"}), RefusesWith("--baseline"));
    EXPECT_THAT(bench({launch, "--csv", folder.path("absent/a.csv")}), RefusesWith("a folder that exists"));
    EXPECT_THAT(bench({launch, "--html", launch}), RefusesWith("would replace an input"));
}

TEST_F(Bench, ResultsDoNotDependOnTheJobs) {
    for (const char* name : {"a", "b", "c"}) add_kernel(name, fmt::format("out[i] += '{}';", name));
    EXPECT_EQ(lasting(json_of(bench({folder.path(), "--jobs", "1"}))),
              lasting(json_of(bench({folder.path(), "-j", "5"}))));
}

TEST_F(Bench, AWrongResultIsAFailureAndNeverATime) {
    add_kernel("right", "out[i] = 5;", "expect.out = { count = 384, fill = 5 }");
    add_kernel("wrong", "out[i] = 6;", "expect.out = { count = 384, fill = 5 }");
    const ProcessResult run = bench({folder.path(), "--save-baseline", folder.path("saved.json")});
    EXPECT_THAT(run, FailsWith("wrong failed"));
    Json results = json_of(run)["results"];
    EXPECT_GT(results[0]["cycles"], 0);
    EXPECT_EQ(results[1]["passed"], false);
    EXPECT_TRUE(results[1]["cycles"].is_null() && results[1]["seconds"].is_null());
    EXPECT_FALSE(std::filesystem::exists(folder.path("saved.json")));
    EXPECT_THAT(qpulab({"bench", folder.path()}).out,
                AllOf(::testing::ContainsRegex("wrong +FAILED +wrong-result"), Not(HasSubstr("mean"))));
}

TEST_F(Bench, AnUnusableLaunchDoesNotCostTheOthersTheirResults) {
    add_kernel("broken", "out[i] = ;");
    folder.write("garbled.toml", "source = ");
    add_waiter("sound");
    const ProcessResult run = bench({folder.path()});
    EXPECT_THAT(run, AllOf(RefusesWith("broken.cl:1:"), RefusesWith("garbled.toml:1:")));
    EXPECT_EQ(json_of(run)["results"][2]["passed"], true);
}

TEST_F(Bench, AblatesEveryOptionalPass) {
    const std::string launch = add_kernel("loop", "for (int n = 0; n < i % 7; ++n) out[i] = out[i] * 129 + 1000;");
    const ProcessResult run = bench({launch, "--ablate"});
    ASSERT_THAT(run, Succeeds());
    Json ablation = json_of(run)["results"][0]["ablation"];

    std::set<std::string> optional;
    Json passes = json_of(qpulab({"passes", "--json"}));
    for (Json& pass : passes["passes"]) {
        if (pass["optional"]) optional.insert(pass["name"]);
    }
    std::set<std::string> ablated;
    for (const auto& [pass, report] : ablation.items()) ablated.insert(pass);
    EXPECT_EQ(ablated, optional);
    EXPECT_EQ(lasting(ablation["fill-delay-slots"]),
              lasting(json_of(qpulab({"run", "--json", launch, "--disable", "fill-delay-slots"}))));
    EXPECT_THAT(qpulab({"bench", launch, "--ablate", "--enable", "fill-delay-slots"}).out,
                ::testing::ContainsRegex("fill-delay-slots +[0-9,]+ +[-+][0-9.]+%"));
}

TEST_F(Bench, APassThatDidNotRunIsNotSaidToMakeNoDifference) {
    const std::string launch = add_kernel("a", "out[i] += 3;", "options = '-O0'");
    const std::string text = qpulab({"bench", launch, "--ablate"}).out;
    EXPECT_THAT(text, AllOf(HasSubstr("off already"), Not(HasSubstr("no difference"))));
    EXPECT_EQ(qpulab({"bench", "--merge", folder.write("saved.json", bench({launch, "--ablate"}).out)}).out, text);
    EXPECT_THAT(qpulab({"bench", launch, "--ablate", "-O3"}).out, HasSubstr("no difference"));
}

TEST_F(Bench, WritesOverNoLaunchAndNothingThatOneReads) {
    const std::string first = add_waiter("a");
    const std::string second = add_waiter("b");
    for (const char* output : {"--csv", "--html", "--save-baseline"}) {
        EXPECT_THAT(bench({output, first, second}), RefusesWith("would replace a .toml file"));
        EXPECT_THAT(bench({folder.path(""), output, folder.path("wait.qasm")}), RefusesWith("would replace an input"));
    }
    EXPECT_THAT(bench({first, "--csv", folder.path("out"), "--html", folder.path("out")}), RefusesWith("two outputs"));
    EXPECT_THAT(bench({first, second}), Succeeds());
}

TEST_F(Bench, AssemblyHasNoPassToAblate) {
    EXPECT_EQ(json_of(bench({add_waiter("a"), "--ablate"}))["results"][0]["ablation"], Json::object());
}

TEST_F(Bench, APluginsPassIsAblatedAndOneThatChangesABufferFails) {
    const std::string launch = add_kernel("a", "out[i] = (float)out[i] + 3.0f;");
    const ProcessResult run = bench({launch, "--ablate", "--plugin", QPULAB_FAULTY_PASSES});
    EXPECT_THAT(run, FailsWith("a without subtract-instead failed"));
    EXPECT_THAT(run.err, HasSubstr("compared with the run with every pass"));
    Json ablation = json_of(run)["results"][0]["ablation"];
    EXPECT_TRUE(ablation.at("subtract-instead").at("cycles").is_null());
    EXPECT_EQ(ablation["coalesce"]["passed"], true);
}

TEST_F(Bench, FloorAddsTheLimitAndTheFloorOfTheProfile) {
    const std::string launch = add_kernel("triple", "out[i] *= 3;");
    Json profile = json_of(qpulab({"run", "--json", "--profile", launch}))["profile"];
    EXPECT_EQ(json_of(bench({launch, "--floor"}))["results"][0]["profile"],
              (Json{{"limit", profile["limit"]}, {"floor", profile["floor"]}}));
}

TEST_F(Bench, ProgressCountsEveryRunInOrder) {
    const bench::Plan plan{.launches = bench::find_launches({add_waiter("a"), add_waiter("b")}),
                           .settings = bench::expand_sweeps({"WAIT=1,2"})};
    std::vector<std::string> steps;
    const auto note = [&](std::size_t done, std::size_t total) { steps.push_back(fmt::format("{}/{}", done, total)); };
    EXPECT_EQ(bench::run_plan(plan, 3, {.on_progress = note}).results.size(), 4U);
    EXPECT_THAT(steps, ElementsAre("0/6", "1/6", "2/6", "3/6", "4/6", "5/6", "6/6"));
}

class BenchBaseline : public Workshop {
protected:
    /// Untimed, the launch takes four cycles for each of its 100 instructions, and more for each one added.
    ProcessResult with_added(int instructions, std::vector<std::string> words) {
        words.insert(words.end(), {launch, "--untimed", fmt::format("-DWAIT={}", 92 + instructions)});
        return bench(words);
    }

    std::string launch = add_waiter("a");
    std::string saved = folder.write("saved.json", with_added(0, {}).out);
};

TEST_F(BenchBaseline, ARegressionIsGrowthBeyondTheThreshold) {
    EXPECT_THAT(with_added(-10, {"--baseline", saved, "--threshold", "0"}), Succeeds());
    EXPECT_THAT(with_added(1, {"--baseline", saved}), Succeeds());
    EXPECT_THAT(with_added(1, {"--baseline", saved, "--threshold", "0.9%"}), FailsWith("from 400 cycles to 404"));
    EXPECT_THAT(with_added(5, {"--baseline", saved, "--threshold", "5"}), Succeeds());

    const ProcessResult slower = with_added(2, {"--baseline", saved});
    EXPECT_EQ(slower.status, 1);
    EXPECT_EQ(json_of(slower)["passed"], false);
    EXPECT_EQ(json_of(slower)["results"][0]["baseline"], (Json{{"cycles", 400}, {"regressed", true}}));
}

TEST_F(BenchBaseline, TheShortFormServesAsWellAndMayBeSavedAsAnEditorWould) {
    ASSERT_THAT(with_added(0, {"--save-baseline", saved}), Succeeds());
    EXPECT_THAT(read_text(saved), HasSubstr(R"({"name": "a", "cycles": 400})"));
    folder.write("saved.json", "\xef\xbb\xbf" + read_text(saved) + "\r\n");
    EXPECT_THAT(with_added(0, {"--baseline", saved}), Succeeds());
    EXPECT_THAT(with_added(2, {"--baseline", saved}), FailsWith("regressed"));
}

TEST_F(BenchBaseline, ANewLaunchIsNoRegressionButSomethingMustBeCompared) {
    const std::string other = add_waiter("b");
    EXPECT_THAT(with_added(0, {other, "--baseline", saved}), Succeeds());
    EXPECT_THAT(bench({other, "--baseline", saved}), RefusesWith("names none"));
}

TEST_F(BenchBaseline, AShardCannotBeSavedAsOne) {
    const std::string before = read_text(saved);
    EXPECT_THAT(with_added(0, {"--shard", "1/3", "--save-baseline", saved}), RefusesWith("--merge"));
    EXPECT_EQ(read_text(saved), before);
}

TEST_F(BenchBaseline, ALaunchIsFoundWhicheverNamesakesComeWithIt) {
    const std::string old = add_waiter("old/s");
    ASSERT_THAT(with_added(0, {old, add_waiter("new/s"), "--save-baseline", saved}), Succeeds());
    EXPECT_THAT(with_added(2, {old, "--baseline", saved}), FailsWith("s has regressed"));
    EXPECT_THAT(with_added(0, {old, "--baseline", saved}), Succeeds());
    EXPECT_THAT(with_added(0, {add_waiter("third/s"), "--baseline", saved}), Succeeds());
}

TEST_F(BenchBaseline, ALaunchThatMayOrMayNotBeInItIsAnError) {
    const std::string old = add_waiter("old/s");
    const std::string alone = folder.write("alone.json", with_added(0, {old}).out);
    EXPECT_THAT(with_added(0, {old, add_waiter("new/s"), "--baseline", alone, "--save-baseline", saved}),
                RefusesWith("'old/s' is not compared, since it may or may not be the baseline's 's'"));
    EXPECT_THAT(bench({"--merge", alone, "--baseline", saved}), RefusesWith("'s' is not compared"));
}

TEST_F(BenchBaseline, MayComeThroughAPipe) {
    const char* command = R"(cat "$2" | "$0" bench "$1" --json --baseline /dev/stdin)";
    const ProcessResult piped = run_process({"sh", "-c", command, QPULAB_PROGRAM, launch, saved});
    EXPECT_EQ(json_of(piped)["results"][0]["baseline"]["cycles"], 400);
}

TEST_F(BenchBaseline, ABadFileOrThresholdIsRefusedWithItsCause) {
    const auto with_file = [&](const std::string& text) {
        return with_added(0, {"--baseline", folder.write("bad", text)});
    };
    EXPECT_THAT(with_file(""), RefusesWith("empty"));
    EXPECT_THAT(with_file("{\"format\": 1,"), RefusesWith("parse error"));
    EXPECT_THAT(with_file(R"({"format": 2})"), RefusesWith("format version 2"));
    EXPECT_THAT(with_file(R"({"format": 1, "cycles": 5})"), RefusesWith("'results' not found"));
    EXPECT_THAT(with_file(R"({"format": 1, "results": [{"name": "a", "cycles": -1}]})"), RefusesWith("not a count"));
    EXPECT_THAT(with_file(std::string(100'000, '[')), RefusesWith("nested more than 256 deep"));
    for (const char* threshold : {"-1", "nan", "1x", "%"}) {
        EXPECT_THAT(with_added(0, {"--baseline", saved, "--threshold", threshold}), RefusesWith("percentage"));
    }
}

}  // namespace
}  // namespace qpulab::testing
