#include <random>

#include "runtime/debug/activity.h"
#include "runtime/debug/messages.h"
#include "runtime/debug/pipeline.h"
#include "runtime/debug/survey.h"
#include "tests/runtime/debug/debugged.h"

namespace qpulab::debug {
namespace {

using MarkKind = Life::Mark::Kind;

TEST(Survey, GivesEachClockToALineOrToNone) {
    const auto build = bench_build("saxpy");
    History history(build->start);
    const Survey found = survey(*build, history).value();
    EXPECT_EQ(found.report.results, runtime::finish_launch(*build->launch).report.results);
    profile::Cost sum;
    for (const profile::Cost& cost : found.instructions) sum += cost;
    EXPECT_EQ(sum.clocks(), found.total.clocks());
    EXPECT_GT(found.lines.at(bench_line("saxpy", 5)).stalls.of(emulator::Stall::tmu_result), 0);
}

TEST(Survey, ChecksWhatTheLaunchFileExpects) {
    const Debugged debugged("k.cl", "kernel void k(global int *out) { out[get_global_id(0)] = 1; }",
                            "global = [4]\nargs.out = { count = 4 }\nexpect.out = { values = [1, 1, 2, 1] }");
    History history(debugged.session.build().start);
    EXPECT_EQ(survey(debugged.session.build(), history)->report.diagnostics.at(0).kind, "wrong-result");
}

TEST(Survey, WeighsAPassAsARunWithoutItDoes) {
    std::stop_source enough;
    std::optional<Cycle> weighed;
    weigh_passes(
        *bench_build("saxpy"),
        [&](const PassWorth& worth) {
            if (worth.pass != "assume-range") return;
            weighed = worth.cycles;
            enough.request_stop();
        },
        enough.get_token());
    const auto without = bench_build("saxpy", {.disabled_passes = {"assume-range"}});
    EXPECT_EQ(weighed, runtime::finish_launch(*without->launch).report.results.cycles);
}

TEST(Activity, AddsUpToTheResultsInDetailAndInSummary) {
    for (const int passes : {100, 12'000}) {
        Debugged debugged = assembly(fmt::format("mov r1, unif\nldi r0, {}\n:loop\nmov -, mutex\nmov t0s, r1\nldtmu0\n"
                                                 "sub.setf r0, r0, 1\nbrr.anynz -, r:loop\nmov mutex, 0\nnop\nnop",
                                                 passes),
                                     3);
        debugged.session.run(forwards);
        const emulator::Results results = debugged.session.present().machine().results();
        History history(debugged.session.build().start);
        const Activity activity = Activity::record(history, 0, results.cycles).value();
        EXPECT_EQ(activity.is_summary(), passes != 100);
        const auto cycles = static_cast<double>(results.cycles);
        const Shares whole = activity.columns(1, 0, cycles, 1).at(0);
        EXPECT_NEAR(whole.issuing, results.qpus[1].issuing / cycles, 1e-3);
        for (std::size_t stall = 0; stall < emulator::stall_count; ++stall) {
            EXPECT_NEAR(whole.stalls.at(stall), results.qpus[1].stalls.at(stall) / cycles, 1e-3);
        }
    }
}

TEST(Activity, AgreesWithTheMachineInAnyStretch) {
    Session session(bench_build("sgemm_tiled"));
    History history(session.build().start);
    const Activity activity = Activity::record(history, 20'000, 21'000).value();
    for (Cycle time = 20'000; time < 21'000; time += 4) {
        session.seek(time);
        const auto before = session.present().machine().results().qpus[3];
        session.seek(time + 4);
        const bool issued = session.present().machine().results().qpus[3].instructions != before.instructions;
        ASSERT_EQ(activity.span_at(3, time)->kind == profile::Span::Kind::issuing, issued) << time;
    }
}

TEST(Lives, ReachThePeaksThatTheCompilerCounted) {
    const auto build = bench_build("chacha20");
    const LifeChart chart = chart_allocated(build->variant, build->code);
    EXPECT_EQ(std::ranges::max(chart.pressures[1].live), build->variant.peak_registers->a);
    EXPECT_EQ(std::ranges::max(chart.pressures[2].live), build->variant.peak_registers->b);
    for (std::uint32_t row = 0; row < chart.rows.size(); ++row)
        ASSERT_LE(chart.total_at(row), chart.total_at(chart.peak()));
}

TEST(Lives, HaveABarForEachRegisterThatThePressureCounts) {
    const auto build = bench_build("chacha20");
    const LifeChart chart = chart_allocated(build->variant, build->code);
    std::vector<std::uint32_t> bars(chart.rows.size());
    for (const Life& life : chart.lives) {
        for (const auto& [begin, end, column, only_for_masks] : life.segments) {
            const std::string& name = chart.columns[column].name;
            for (std::uint32_t row = begin; name != "r4" && name != "r5" && row < end; ++row) ++bars[row];
        }
    }
    for (std::uint32_t row = 0; row < chart.rows.size(); ++row) ASSERT_EQ(bars[row], chart.total_at(row)) << row;
}

TEST(Lives, ShowWhatOnlyMasksKeepBeforeAndAfterAllocation) {
    const auto build = bench_build("divergent_exit");
    for (const LifeChart& chart : {chart_allocated(build->variant, build->code), trace_pipeline(*build)->unallocated}) {
        EXPECT_TRUE(std::ranges::any_of(chart.lives, [](const Life& life) { return life.length_for_masks() > 0; }));
        std::set<std::pair<std::uint32_t, std::uint32_t>> taken;
        for (const Life& life : chart.lives) {
            for (const Life::Segment& segment : life.segments) {
                for (std::uint32_t row = segment.begin; row < segment.end; ++row) {
                    ASSERT_TRUE(taken.emplace(row, segment.column).second);
                }
            }
        }
    }
}

TEST(Lives, MarkEverySpillAndItsReload) {
    const auto build =
        make_build({.path = QPULAB_SOURCE_DIR "/kernels/cases/many_live_values.toml", .compilation = {.level = 1}});
    ASSERT_FALSE(build->variant.debug.spills.empty());
    std::vector<std::uint32_t> spills;
    std::size_t reloads = 0;
    for (const Life& life : chart_allocated(build->variant, build->code).lives) {
        for (const auto& [row, column, kind] : life.marks) {
            if (kind == MarkKind::spill) spills.push_back(row);
            if (kind != MarkKind::reload) continue;
            ++reloads;
            EXPECT_THAT(build->code.rows()[row].text, HasSubstr(", vpm"));
        }
    }
    std::ranges::sort(spills);
    EXPECT_EQ(spills, build->variant.debug.spills);
    EXPECT_GE(reloads, spills.size());
    const LifeChart before = trace_pipeline(*build)->unallocated;
    EXPECT_GT(before.total_at(before.peak()), before.pressures[0].limit);
}

TEST(Pipeline, ShowsAChangeOnlyForAPassThatRan) {
    for (const bool is_on : {true, false}) {
        Request request{.path = QPULAB_SOURCE_DIR "/kernels/bench/repeated_constants.toml"};
        if (!is_on) request.switch_pass("merge-constants", false);
        const auto build = make_build(request);
        const auto pass = std::ranges::find(build->passes, "merge-constants", &compiler::PassDescription::name);
        const PassEffect effect = trace_pipeline(*build)->effects.at(pass - build->passes.begin());
        EXPECT_EQ(pass->is_on, is_on);
        EXPECT_EQ(effect.count(DiffLine::Kind::added) > 0, is_on);
        EXPECT_EQ(!effect.remarks.empty(), is_on);
        EXPECT_GT(effect.count(DiffLine::Kind::same), 0);
    }
}

TEST(Pipeline, DiffIgnoresRenumberingAndDebugInformation) {
    using enum DiffLine::Kind;
    EXPECT_THAT(diff_ir("  %1 = add i32 %0, 0\n  %2 = mul i32 %1, 3, !dbg !7\n    #dbg_value(i32 %2)\n",
                        "  %1 = mul i32 %0, 3, !dbg !9\n  ret void\n", compiler::Language::llvm_ir),
                ElementsAre(DiffLine{removed, "  %1 = add i32 %0, 0"}, DiffLine{same, "  %1 = mul i32 %0, 3"},
                            DiffLine{added, "  ret void"}));
}

TEST(Pipeline, DiffGivesBackBothSidesAndKeepsAllThatItCan) {
    std::mt19937 random(1);
    for (int trial = 0; trial < 300; ++trial) {
        std::array<std::string, 2> sides;
        for (std::string& side : sides) {
            for (auto length = random() % 12; length > 0; --length)
                side += {static_cast<char>('a' + random() % 4), '\n'};
        }
        std::array<std::string, 2> rebuilt;
        int kept = 0;
        for (const auto& [kind, text] : diff_ir(sides[0], sides[1], compiler::Language::machine_ir)) {
            if (kind != DiffLine::Kind::added) rebuilt[0] += text + '\n';
            if (kind != DiffLine::Kind::removed) rebuilt[1] += text + '\n';
            kept += kind == DiffLine::Kind::same ? 1 : 0;
        }
        ASSERT_EQ(rebuilt, sides);
        std::array<std::array<int, 13>, 13> longest{};
        for (std::size_t x = 0; x < sides[0].size() / 2; ++x) {
            for (std::size_t y = 0; y < sides[1].size() / 2; ++y) {
                longest[x + 1][y + 1] = sides[0][2 * x] == sides[1][2 * y]
                                            ? longest[x][y] + 1
                                            : std::max(longest[x][y + 1], longest[x + 1][y]);
            }
        }
        ASSERT_EQ(kept, longest[sides[0].size() / 2][sides[1].size() / 2]);
    }
}

TEST(Pipeline, ListingsMatchWhateverTheirRegisters) {
    EXPECT_EQ(match_listings({{"", "add r0, ra1, 1"}, {"", "nop"}, {"", "brr -, r:L0010"}},
                             {{"", "add rb7, r2, 1"}, {"", "brr -, r:L0008"}}),
              (Matches{{0, 0}, {2, 1}}));
    EXPECT_EQ(match_listings({{"", "add r0, r0, 1"}}, {{"", "add r0, r0, 2"}}), Matches{});
}

TEST(Messages, KeepTheirPositions) {
    const std::vector<Message> messages = parse_messages(
        "a b:c/k.cl:3:14: error: no 'x: warning: y'\n    3 | int a: error: b\nk.toml:2: warning: odd\nerror: bare\n");
    ASSERT_EQ(messages.size(), 3);
    EXPECT_EQ(format_message(messages[0].position, messages[0].severity, ""), "a b:c/k.cl:3:14: error: ");
    EXPECT_EQ(messages[0].text, "no 'x: warning: y'");
    EXPECT_EQ(messages[1].position.line, 2);
    EXPECT_EQ(messages[2].text, "bare");
    EXPECT_EQ(parse_messages("out of memory").at(0).severity, "error");
}

TEST(Messages, OfAnErrorAreItsOwnPartsWhateverTheFileIsCalled) {
    const Message message = messages_of(InputError({"a: note: b:7", 2}, "odd")).at(0);
    EXPECT_EQ(message.position.file, "a: note: b:7");
    EXPECT_EQ(message.position.line, 2);
    EXPECT_EQ(message.text, "odd");
    EXPECT_EQ(messages_of(InputError(InputError::Formatted{"k.cl:1:2: error: a\nk.cl:3:4: note: b"})).size(), 2);
    EXPECT_EQ(messages_of(std::logic_error("bug")).at(0).text, "internal error in qpulab: bug");
}

}  // namespace
}  // namespace qpulab::debug
