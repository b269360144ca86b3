// Where the clocks went, and what they would be otherwise.

#include "compiler/assembler/assembler.h"
#include "runtime/profile/text.h"
#include "tests/runtime/profile/specimen.h"

namespace qpulab::testing {
namespace {

std::uint64_t sum_of(const Json& entries, const std::string& pointer) {
    std::uint64_t sum = 0;
    for (const Json& entry : entries) sum += entry.value(Json::json_pointer(pointer), std::uint64_t{0});
    return sum;
}

TEST(Profile, GivesEveryClockToALineAnInstructionAndACauseAndChangesNone) {
    for (const auto& [name, qpus] : {std::pair("saxpy", 12), {"histogram", 4}, {"reduce_sum", 12}}) {
        const ProcessResult run = qpulab({"run", bench_launch(name), "--profile", "--json"});
        ASSERT_THAT(run, Succeeds());
        Json report = json_of(run);
        const Json profile = report["profile"];
        const std::uint64_t clocks = qpus * report["cycles"].get<std::uint64_t>();
        EXPECT_EQ(profile["clocks"], clocks);
        for (const char* view : {"lines", "instructions"}) {
            EXPECT_EQ(sum_of(profile[view], "/clocks") + profile["idle"].get<std::uint64_t>(), clocks);
            EXPECT_EQ(sum_of(profile[view], "/executed"), report["executed"]["instructions"]);
            for (const auto& [cause, total] : report["stalls"].items()) {
                EXPECT_EQ(sum_of(profile[view], "/stalls/" + cause), total);
            }
        }
        EXPECT_GT(profile["floor"]["distance"], 1);

        Json plain = json_of(qpulab({"run", bench_launch(name), "--json"}));
        plain["host"] = report["host"];
        report.erase("profile");
        EXPECT_EQ(report, plain);
    }
}

TEST(Profile, PutsAStallOnTheLineThatWaits) {
    const Specimen specimen(loop(50, store_a_row), 12);
    const profile::Profile profile = specimen.profile();
    const auto costliest = std::ranges::max(profile.lines, {}, [](const auto& line) { return line.cost.clocks(); });
    EXPECT_EQ(costliest.line, 7U);
    EXPECT_EQ(costliest.cost.executed, 12U * 50);
    EXPECT_EQ(costliest.cost.stalls.of(emulator::Stall::dma_store),
              profile.total.stalls.of(emulator::Stall::dma_store));
    EXPECT_THAT(qpulab({"run", specimen.path, "--profile"}).out,
                AllOf(ContainsRegex("Limit +DMA"), ContainsRegex("600 +[0-9]+% DMA store +7 +read vw_wait\n"),
                      ContainsRegex("DMA store +7 +0028 +read vw_wait\n")));
}

TEST(Profile, TheSourceIsShownNearWhatRanAndStaysText) {
    const profile::Profile profile{.cycles = 8, .total = {2}, .files = {"k.cl"}, .lines = {{0, 2, {1}}, {0, 40, {1}}}};
    const auto source = [](const std::string&, std::uint32_t line) { return fmt::format("\tline {}\x1b;\r", line); };
    EXPECT_THAT(to_text(profile, {}, profile::Instructions::all, source),
                AllOf(ContainsRegex(R"(50.0% +4 +1 +2      line 2\?;)"), HasSubstr("line 4?"),
                      Not(HasSubstr("line 5?")), HasSubstr("...\n"), HasSubstr("line 38?"), Not(HasSubstr("\r"))));
}

TEST(Profile, ListingShowsEveryInstructionThatRan) {
    const Specimen specimen(repeat(30, "mov r1, r2"));
    EXPECT_THAT(qpulab({"run", specimen.path, "--listing"}).out, ContainsRegex("(mov r1, r2\n.*){30}"));
}

TEST(Profile, ALaunchThatDoesNotEndStillShowsWhereItWas) {
    const Specimen stuck("sacq -, 3");
    const ProcessResult run = qpulab({"run", stuck.path, "--profile", "--json"});
    EXPECT_EQ(run.status, 1);
    Json profile = json_of(run)["profile"];
    EXPECT_TRUE(profile["floor"].is_null());
    EXPECT_EQ(profile["what_if"], Json::object());
    EXPECT_EQ(sum_of(profile["lines"], "/clocks"), json_of(run)["cycles"]);
}

TEST(Profile, OneLaunchOfACaptureIsProfiledAlone) {
    using Kind = runtime::Action::Kind;
    const auto code = assembler::assemble(loop(10, "fadd r0, r1, r2") + ending).variant().code;
    runtime::Capture capture{.program = "host", .board = emulator::find_board("pi2")};
    capture.actions = {{Kind::allocate, 0x1000, 4096, "block"},
                       {Kind::write_memory, 0x1000, 0, {reinterpret_cast<const char*>(code.data()), code.size() * 8}}};
    for (const int programs : {1, 3}) {
        capture.actions.push_back({Kind::begin_launch});
        capture.actions.insert(capture.actions.end(), programs, {Kind::queue, 0x1000, 0x1800});
        capture.actions.insert(capture.actions.end(), {{Kind::run, 0, 100'000}, {Kind::end_launch}});
    }
    const ScratchFolder folder;
    const std::string file = folder.write("host.qcap", runtime::to_capture_file(capture));
    EXPECT_THAT(qpulab({"run", file, "--profile"}), RefusesWith("--launch"));

    Json report =
        json_of(qpulab({"run", file, "--profile", "--launch", "2", "--json", "--trace", folder.path("trace")}));
    EXPECT_EQ(report["profile"]["floor"]["add_operations"], 30);
    EXPECT_EQ(report["profile"]["instructions"][1]["pc"], 0x1008);
    EXPECT_EQ(report["profile"]["clocks"], 3 * report["cycles"].get<int>());
    EXPECT_EQ(json_of(qpulab({"bench", folder.path(), "--json"}))["results"][0]["cycles"],
              json_of(qpulab({"run", file, "--json"}))["cycles"]);
}

/// The names of the what-ifs that at least halve the time.
std::vector<std::string_view> cures_for(const Specimen& specimen) {
    std::vector<std::string_view> cures;
    for (const profile::WhatIf& what_if : specimen.profile().what_ifs) {
        if (2 * what_if.cycles.value() < specimen.report.results.cycles) cures.push_back(what_if.name);
    }
    return cures;
}

TEST(WhatIf, OnlyRemovingTheLimitGainsMuch) {
    EXPECT_THAT(cures_for(Specimen(loop(500, "nop"))), ElementsAre());
    EXPECT_THAT(cures_for(Specimen(repeat(2000, "nop"))), ElementsAre("perfect_caches", "all"));
    EXPECT_THAT(cures_for(Specimen(loop(100, store_a_row), 12)), ElementsAre("free_dma", "all"));
    EXPECT_THAT(cures_for(Specimen(loop(100, "read mutex\nnop\nnop\nmov mutex, 0"), 12)),
                ElementsAre("free_mutex", "all"));
}

TEST(WhatIf, FreeDmaKeepsTheResultsUnderJitter) {
    for (const char* name : {"saxpy", "sobel", "transpose"}) {
        Json report = json_of(qpulab({"run", bench_launch(name), "--profile", "--jitter", "1", "--json"}));
        EXPECT_EQ(report["profile"]["what_if"]["free_dma"]["same_results"], true) << name;
    }
}

TEST(WhatIf, SaysWhenTheLaunchReliedOnWhatWasRemoved) {
    Json what_if = json_of(qpulab({"run", bench_launch("histogram"), "--profile", "--json"}))["profile"]["what_if"];
    EXPECT_EQ(what_if["free_dma"]["same_results"], true);
    EXPECT_EQ(what_if["free_mutex"]["same_results"], false);
}

}  // namespace
}  // namespace qpulab::testing
