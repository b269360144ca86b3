// Tables, CSV and the page.

#include "runtime/bench/output.h"

#include "runtime/bench/chart.h"
#include "runtime/report/quantities.h"
#include "tests/runtime/bench/workshop.h"

namespace qpulab::testing {
namespace {

using ::testing::ContainsRegex;
using BenchOutput = Workshop;

bench::Measurement taking(bench::Cycle cycles, std::uint32_t registers = 1) {
    return {.figures = bench::Figures{.cycles = cycles,
                                      .executed = cycles / 4,
                                      .code = 10,
                                      .peak_registers = isa::RegisterCounts{registers, 0, 0},
                                      .issuing = cycles}};
}

TEST(BenchTables, APassIsWorthTheGeometricMeanOfItsRatios) {
    const bench::Results results{
        .results = {
            {.launch = "a", .run = taking(100), .ablation = {{{"idle", taking(100)}, {"useful", taking(400, 2)}}}},
            {.launch = "b", .run = taking(900), .ablation = {{{"idle", taking(900)}, {"useful", taking(900, 2)}}}},
        }};
    EXPECT_THAT(to_text(results), AllOf(ContainsRegex("geometric mean +300\n"),
                                        ContainsRegex(R"(useful +400 +\+300.0% +100 +\+300.0% +10 +0% +2\+0\+0)"),
                                        ContainsRegex(R"(useful +\+100.0% +\+100.0% +0% +\+100.0% +a \(\+300.0%\))"),
                                        ContainsRegex("idle +0% +0% +0% +0%\n")));
    EXPECT_THAT(to_csv(results), AllOf(StartsWith("name,launch,without,passed,cycles,"),
                                       HasSubstr("\r\n\"a\",\"a\",\"useful\",true,400,")));
}

TEST(BenchTables, ASmallChangeIsNeverShownAsNone) {
    EXPECT_EQ(runtime::format_change(1'000'000, 1'000'004), "+0.0004%");
    EXPECT_EQ(runtime::format_change(200, 150), "-25.0%");
    EXPECT_EQ(runtime::format_change(0, 150), "from 0");
}

TEST(BenchTables, ASweepThatChangesNothingSaysSo) {
    bench::Results results{.results = {{"a", {{"TYPO", "1"}}, taking(100)}, {"a", {{"TYPO", "2"}}, taking(100)}}};
    EXPECT_THAT(to_text(results), HasSubstr("does the launch use what is swept?"));
    results.results[1].run.figures->seconds = 1;
    EXPECT_THAT(to_text(results), Not(HasSubstr("what is swept")));
}

TEST(BenchCharts, BarsStandInProportionOnEitherSideOfZero) {
    const std::string html = to_html(bench::BarChart{.series = {{"s"}}, .bars = {{"down", {-10}}, {"up", {30}}}});
    EXPECT_THAT(html, AllOf(HasSubstr("left:0.00%;width:25.00%"), HasSubstr("left:25.00%;width:75.00%"),
                            HasSubstr(R"(<span style="left:25.00%">0</span>)")));
}

TEST(BenchCharts, OnALogarithmicAxisEqualRatiosAreEqualLengths) {
    const std::string html = to_html(bench::BarChart{
        .series = {{"s"}, {"t"}}, .bars = {{"a", {100, 900}}, {"b", {10'000, 90'000}}}, .is_logarithmic = true});
    EXPECT_THAT(html, AllOf(HasSubstr("left:25.00%;width:25.00%"), HasSubstr("left:75.00%;width:25.00%"),
                            HasSubstr(R"(<span style="left:50.00%">1k</span>)")));
}

TEST_F(BenchOutput, NamesStayTextEverywhere) {
    const std::string name = "=SUM(1,2)\"<img src=x>&\x1b[2J";
    add_waiter(name);
    add_waiter("caf\xe9");
    const ProcessResult run = qpulab({"bench", folder.path(), "--sweep", "VALUE:NOTE=7:1<2,8:-1", "--csv",
                                      folder.path("out.csv"), "--html", folder.path("out.html")});
    EXPECT_EQ(run.status, 1) << run;
    EXPECT_THAT(run.out + run.err, AllOf(HasSubstr("&?[2J"), Not(HasSubstr("\x1b"))));
    EXPECT_THAT(read_text(folder.path("out.csv")), AllOf(HasSubstr(",\"'=SUM(1,2)\"\"<img src=x>&\x1b[2J\","),
                                                         HasSubstr(",7,\"1<2\"\r\n"), HasSubstr(",8,-1\r\n")));
    EXPECT_THAT(read_text(folder.path("out.html")), AllOf(HasSubstr("=SUM(1,2)&#34;&#60;img src=x&#62;&#38;"),
                                                          Not(HasSubstr("<img")), Not(HasSubstr("1<2"))));

    const ProcessResult saved = bench({folder.path()});
    EXPECT_THAT(names_in(saved), ElementsAre(name, "caf\uFFFD"));
    EXPECT_TRUE(
        json_of(bench({folder.path(), "--baseline", folder.write("saved.json", saved.out)}))["results"][1].contains(
            "baseline"));
}

TEST_F(BenchOutput, ThePageHasItsChartsAndFetchesNothing) {
    const std::string launch = add_kernel("a", "for (int n = 0; n < i % 7; ++n) out[i] = out[i] * 129 + 1000;");
    const std::string saved = folder.write("saved.json", bench({launch, "-O0"}).out);
    ASSERT_THAT(bench({launch, "--ablate", "--floor", "--baseline", saved, "--html", folder.path("out.html")}),
                Succeeds());
    const std::string page = read_text(folder.path("out.html"));
    for (const char* axis :
         {"V3D clock cycles", "share of the clocks", "change in cycles<", "change in cycles without"}) {
        EXPECT_THAT(page, HasSubstr(std::string("class=\"axis\">") + axis));
    }
    EXPECT_THAT(page, Not(ContainsRegex("<script|src=|href=|url\\(|@import|nan%|inf%")));
}

}  // namespace
}  // namespace qpulab::testing
