#include "runtime/profile/timeline.h"

#include <map>

#include "support/files.h"
#include "tests/runtime/profile/specimen.h"

namespace qpulab::testing {
namespace {

using emulator::Cycle;
using profile::Span;

const std::string uses_every_unit = loop(20, "mov t0s, ra0\nldtmu0\nread mutex\n" + store_a_row + "mov mutex, 0");

emulator::QpuResults time_in(const profile::Track& track) {
    emulator::QpuResults time;
    for (const Span& span : track.spans) {
        (span.kind == Span::Kind::issuing ? time.issuing : time.stalls.of(span.stall)) += span.end - span.begin;
    }
    return time;
}

void expect_agrees_with_report(const Specimen& specimen) {
    const profile::Timeline timeline = profile::record_timeline(specimen.subject);
    EXPECT_EQ(timeline.recorded, specimen.report.results.cycles);
    for (unsigned qpu = 0; qpu < emulator::qpu_count; ++qpu) {
        EXPECT_EQ(time_in(timeline.qpus[qpu]).issuing, specimen.report.results.qpus[qpu].issuing);
        EXPECT_EQ(time_in(timeline.qpus[qpu]).stalls, specimen.report.results.qpus[qpu].stalls);
    }
}

TEST(Timeline, EachQpusSpansAddUpToItsTimeInTheReport) { expect_agrees_with_report(Specimen(uses_every_unit, 7)); }

TEST(Timeline, ShowsAWaitThatNeverEnds) {
    expect_agrees_with_report(Specimen("read mutex\n" + repeat(20, "nop") + "sacq -, 3", 3));
}

TEST(Timeline, UnitsShowWhoUsedThem) {
    const profile::Timeline timeline = profile::record_timeline(Specimen(uses_every_unit, 2).subject);
    std::map<std::string, std::size_t> counts;
    for (const profile::Track& unit : timeline.units) {
        if (!unit.spans.empty()) counts[unit.name] = std::ranges::count(unit.spans, 1, &Span::qpu);
    }
    EXPECT_THAT(counts, ElementsAre(std::pair("Mutex", 20), ::testing::Key("TMU 0 of slice 0"),
                                    std::pair("VDW (DMA stores)", 20)));
}

TEST(Timeline, ALongRunIsCutAtOneTimeAndIsWholeUpToIt) {
    const Specimen specimen(uses_every_unit, 12);
    const profile::Timeline timeline = profile::record_timeline(specimen.subject, 500);
    EXPECT_GT(timeline.recorded, 0U);
    EXPECT_LT(timeline.recorded, timeline.cycles / 2);
    for (const profile::Track& qpu : timeline.qpus) {
        EXPECT_EQ(time_in(qpu).issuing + time_in(qpu).stalls.total(), timeline.recorded);
    }
}

TEST(Trace, HasNamedTracksOfEventsThatNeverOverlap) {
    const Specimen specimen("k\"<.qasm", "mov ra0, unif\nnop\n" + uses_every_unit + ending,
                            "qpus = 4\nuniforms = ['data']\nargs.data = { type = 'uint', count = 16 }");
    const std::string file = specimen.folder.path("trace.json");
    const ProcessResult run = qpulab({"run", specimen.path, "--board", "pi3", "--trace", file, "--json"});
    ASSERT_THAT(run, Succeeds());

    Json trace = Json::parse(read_text(file));
    std::map<int, std::string> names;
    std::map<std::string, long> ends;
    for (Json& event : trace["traceEvents"]) {
        if (event["name"] == "thread_name") names[event["tid"]] = event["args"]["name"];
        if (event["ph"] != "X") continue;
        long& end = ends[names.at(event["tid"])];
        const long begin = std::lround(event["ts"].get<double>() * 1000);
        ASSERT_GE(begin, end);
        end = begin + std::lround(event["dur"].get<double>() * 1000);
        ASSERT_THAT(event["args"]["source"].get<std::string>(), StartsWith("k\"<.qasm:"));
    }
    EXPECT_TRUE(ends.contains("Mutex") && ends.contains("QPU 3") && !ends.contains("QPU 4"));
    long last = 0;
    for (const auto& [track, end] : ends) last = std::max(last, end);
    EXPECT_EQ(last, std::lround(json_of(run)["seconds"].get<double>() * 1e9));
}

}  // namespace
}  // namespace qpulab::testing
