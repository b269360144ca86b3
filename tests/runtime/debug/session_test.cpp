#include <random>

#include "runtime/capture/replay.h"
#include "runtime/debug/survey.h"
#include "runtime/debug/waits.h"
#include "support/files.h"
#include "tests/runtime/debug/debugged.h"

namespace qpulab::debug {
namespace {

const std::string two_stores = R"(mov ra0, unif
mov vw_setup, vpm_setup(1, 1, h32(0))
mov vpm, 7
mov vw_setup, vdw_setup_0(1, 16, dma_h32(0, 0))
mov vw_addr, ra0
read vw_wait
mov vw_setup, vpm_setup(1, 1, h32(0))
mov vpm, 9
mov vw_setup, vdw_setup_0(1, 4, dma_h32(0, 0))
mov vw_addr, ra0
read vw_wait)";

const std::string counting = R"(mov r0, 0
:loop
add r0, r0, 1
sub.setf -, r0, 10
brr.anynz -, r:loop
nop
nop
nop)";

/// Stores its pass's number at the start of each 64 KiB of the buffer in turn, 20,000 times.
const std::string scribbling = R"(mov ra0, unif
mov r0, 0
ldi r3, 20000
:loop
mov vw_setup, vpm_setup(1, 1, h32(0))
mov vpm, r0
and r1, r0, 15
shl r1, r1, -16
mov vw_setup, vdw_setup_0(1, 1, dma_h32(0, 0))
add vw_addr, ra0, r1
add r0, r0, 1
sub.setf -, r0, r3
brr.anynz -, r:loop
read vw_wait
nop
nop)";

auto state_of(const Playback& playback) {
    std::vector<emulator::QpuView> qpus(emulator::qpu_count);
    for (unsigned qpu = 0; qpu < emulator::qpu_count; ++qpu) qpus[qpu] = playback.machine().qpu(qpu);
    return std::tuple(playback.now(), qpus, playback.machine().results());
}

TEST(Session, RunsToTheCyclesOfAPlainRunAndBackToTheStart) {
    Session session(bench_build("reduce_sum"));
    const auto start = state_of(session.present());
    EXPECT_EQ(session.run(forwards).reason, Reason::end);
    EXPECT_EQ(session.present().now(), runtime::finish_launch(*session.build().launch).report.results.cycles);
    EXPECT_EQ(session.run(backwards).reason, Reason::start);
    EXPECT_TRUE(state_of(session.present()) == start);
}

TEST(Session, StepsBackThroughTheStatesThatItSteppedThrough) {
    for (const auto step : {&Session::step_instruction, &Session::step_line}) {
        Session session(bench_build("sgemm_tiled"));
        session.seek(History::interval - 60);
        session.set_focus(2);
        std::vector<decltype(state_of(session.present()))> states;
        for (int count = 0; count < 30; ++count) {
            ASSERT_EQ((session.*step)(forwards, {}).reason, Reason::step);
            states.push_back(state_of(session.present()));
        }
        ASSERT_GT(session.present().now(), History::interval);
        for (states.pop_back(); !states.empty(); states.pop_back()) {
            (session.*step)(backwards, {});
            ASSERT_TRUE(state_of(session.present()) == states.back()) << states.size();
        }
    }
}

TEST(Session, StepsOneInstructionAtATimeFromAStall) {
    Debugged debugged = assembly(counting);
    std::vector<std::uint32_t> lines;
    for (int count = 0; count < 7; ++count) {
        debugged.session.step_instruction(forwards);
        lines.push_back(debugged.current_line());
    }
    EXPECT_THAT(lines, ElementsAre(3, 4, 5, 6, 7, 8, 3));
    const Cycle time = debugged.session.present().now();
    debugged.session.step_cycle(backwards);
    EXPECT_EQ(debugged.session.present().now(), time - 4);
    debugged.session.step_cycle(forwards);
    EXPECT_EQ(debugged.session.present().now(), time);
}

TEST(Session, RestoresMemoryOnGoingBackOverAStore) {
    Debugged debugged = assembly(two_stores);
    debugged.session.run_to(debugged.line(5), forwards);
    EXPECT_EQ(debugged.word(3), 0);
    debugged.session.step_line(forwards);
    EXPECT_EQ(debugged.word(3), 7);
    debugged.session.step_line(backwards);
    EXPECT_EQ(debugged.word(3), 0);
}

TEST(Session, FindsTheLastWriterOfMemoryTheVpmAndARegister) {
    Debugged debugged = assembly(two_stores);
    const auto writer_of = [&](const DataPlace& place) {
        debugged.session.run(forwards);
        return debugged.session.find_last_write(place).reason == Reason::write ? debugged.current_line() : 0;
    };
    EXPECT_EQ(writer_of(MemoryPlace{"data", 12, 4}), 10);
    EXPECT_EQ(writer_of(MemoryPlace{"data", 16, 4}), 5);
    EXPECT_EQ(writer_of(VpmPlace{0, 5}), 8);
    EXPECT_EQ(writer_of(RegisterPlace{0, {isa::Storage::Kind::file_a, 0}}), 1);
    EXPECT_EQ(writer_of(VpmPlace{1}), 0);
    EXPECT_EQ(writer_of(MemoryPlace{"data", 64, 4}), 0);
    EXPECT_TRUE(debugged.session.present().has_ended());
}

TEST(Session, AMaskedOffLaneIsNotWritten) {
    Debugged debugged = assembly("mov r0, 1\nsub.setf -, elem_num, 8\nmov.ifn r0, 2");
    for (const auto& [lane, line] : {std::pair(3U, 3U), std::pair(12U, 1U)}) {
        debugged.session.run(forwards);
        debugged.session.find_last_write(RegisterPlace{0, {}, lane});
        EXPECT_EQ(debugged.current_line(), line);
    }
}

TEST(Session, StopsAtAWatchpointInBothDirections) {
    Debugged debugged = assembly(two_stores);
    debugged.session.set_stops({}, {{MemoryPlace{"data", 0, 4}}, {VpmPlace{0}, false}});
    EXPECT_EQ(debugged.session.run(forwards).message, "QPU 0 writes data[0] here");
    EXPECT_EQ(debugged.current_line(), 5);
    debugged.session.run(forwards);
    EXPECT_EQ(debugged.current_line(), 10);
    debugged.session.run(backwards);
    EXPECT_EQ(debugged.current_line(), 5);
}

TEST(Session, VisitsEachHitOfEachQpuOnceEitherWay) {
    Debugged debugged = assembly(counting, 12);
    debugged.session.set_stops({{debugged.line(4), "r0 > 7"}}, {});
    const auto hits = [&](Heading heading) {
        std::vector<Moment> moments;
        while (debugged.session.run(heading).reason == Reason::breakpoint) {
            moments.push_back({debugged.session.present().now(), debugged.session.focus()});
        }
        return moments;
    };
    std::vector<Moment> ahead = hits(forwards);
    EXPECT_EQ(ahead.size(), 12 * 3);
    std::ranges::reverse(ahead);
    EXPECT_EQ(hits(backwards), ahead);
}

TEST(Session, TestsAConditionOnTheQpuAndTheLane) {
    Debugged debugged = assembly("itof r1, elem_num\n" + counting, 12);
    debugged.session.set_stops({{std::uint32_t{3}, "qpu == 5 && r0 == 0x4 && r1 >= 2.5"}}, {});
    EXPECT_EQ(debugged.session.run(forwards).lane, 3);
    EXPECT_EQ(debugged.session.focus(), 5);
    EXPECT_EQ(debugged.frame().qpu().accumulators[0][0], 4);
    EXPECT_EQ(debugged.session.run(forwards).reason, Reason::end);
}

TEST(Session, ANegativeNumberMayBeInHex) {
    Debugged debugged = assembly("mov r0, -16\nnop");
    debugged.session.set_stops({{debugged.line(2), "r0 == -0x10"}}, {});
    EXPECT_EQ(debugged.session.run(forwards).reason, Reason::breakpoint);
}

TEST(Session, SaysWhyABreakpointCouldNeverFire) {
    const auto build = bench_build("mandelbrot");
    const auto fault = [&](std::uint32_t line, const std::string& condition) {
        return error_of([&] { return trigger_for(Breakpoint{bench_line("mandelbrot", line), condition}, *build); });
    };
    EXPECT_THAT(fault(40, ""), HasSubstr("no code for this line"));
    EXPECT_THAT(fault(14, "limt > 1"), HasSubstr("'limit'"));
    EXPECT_THAT(fault(14, "n = 1"), HasSubstr("is not a name, one of"));
    EXPECT_THAT(fault(14, "n == 1x"), HasSubstr("is not a number"));
    EXPECT_THAT(fault(14, "n == 1 &&"), HasSubstr("is not a name"));
    EXPECT_THAT(fault(14, "at == 1"), HasSubstr("is not kept here"));
    EXPECT_EQ(fault(9, ""), "no error");
}

TEST(Session, RunsToWhereOnlyAnotherQpuGoes) {
    Debugged debugged =
        assembly("mov r1, qpu_num\nsub.setf -, r1, 2\nbrr.anynz -, r:end\nnop\nnop\nnop\nmov r0, 1\n:end", 4);
    EXPECT_EQ(debugged.session.run_to(debugged.line(7), forwards).reason, Reason::step);
    EXPECT_EQ(debugged.session.focus(), 2);
}

TEST(Session, StopsAtTheCauseOfADiagnosticAndGoesOn) {
    Debugged debugged = assembly("mov ra0, unif\nmov ra1, 1\nadd r0, ra1, 1\nnop");
    for (const Heading heading : {forwards, backwards}) {
        const Stop stop = debugged.session.run(heading);
        ASSERT_EQ(stop.reason, Reason::diagnostic);
        EXPECT_EQ(stop.diagnostic->kind, "hazard");
        EXPECT_EQ(debugged.current_line(), 3);
        EXPECT_EQ(debugged.session.run(heading).reason, heading == forwards ? Reason::end : Reason::start);
    }
}

TEST(Session, StopsAtWhatTheChecksFound) {
    Debugged debugged("k.qasm", "nop\nmov.setf -, ra9\nbrr.anyz -, r:end\nnop\nnop\nnop\n:end\nthrend\nnop\nnop\n", "",
                      {.simulation = {.check = true}});
    History history(debugged.session.build().start);
    debugged.session.set_known_diagnostics(survey(debugged.session.build(), history)->report.diagnostics);
    EXPECT_EQ(debugged.session.run(forwards).diagnostic.value().kind, "uninitialised");
    EXPECT_EQ(debugged.current_line(), 3);
}

TEST(Session, ShowsWhoWaitsForWhomInADeadlock) {
    Debugged debugged = assembly(R"(mov.setf -, qpu_num
brr.anynz -, r:second
nop
nop
nop
mov -, mutex
sacq -, 3
thrend
nop
nop
:second
nop
mov -, mutex
srel -, 3)",
                                 2);
    EXPECT_EQ(debugged.session.run(forwards).diagnostic.value().kind, "deadlock");
    const std::vector<Wait> waits = find_waits(debugged.session.build(), debugged.session.present().machine());
    ASSERT_EQ(waits.size(), 2);
    EXPECT_THAT(waits[0].awaited, ElementsAre(1));
    EXPECT_THAT(waits[0].explanation, HasSubstr("QPU 1 could release it, at k.qasm:14"));
    EXPECT_EQ(waits[1].resource, "mutex");
    EXPECT_THAT(waits[1].awaited, ElementsAre(0));
    debugged.session.step_instruction(backwards);
    EXPECT_EQ(debugged.current_line(), 6);
}

TEST(Session, KnowsWhenNobodyCanFreeAWaiter) {
    Debugged debugged = assembly("srel -, 1\nsacq -, 2", 2);
    debugged.session.run(forwards);
    EXPECT_THAT(find_waits(debugged.session.build(), debugged.session.present().machine()).at(0).explanation,
                HasSubstr("no QPU that is still running can release it"));
}

TEST(Session, PausesWhenAskedAndGoesOnToTheSameEnd) {
    Debugged debugged = assembly(scribbling);
    std::stop_source pause;
    debugged.session.on_progress = [&](Cycle now) {
        if (now > 100'000) pause.request_stop();
    };
    EXPECT_EQ(debugged.session.run(forwards, pause.get_token()).reason, Reason::paused);
    EXPECT_LE(debugged.session.present().now(), 100'000 + History::interval);
    debugged.session.run(forwards);
    EXPECT_EQ(debugged.word(15 << 14), 19999);
}

TEST(History, KeepsToItsBudgetAndStillRecallsEveryMoment) {
    constexpr std::size_t budget = 8 << 20;
    Debugged debugged = assembly(scribbling, 1, budget);
    debugged.session.run(forwards);
    const Cycle end = debugged.session.present().now();
    ASSERT_GT(end / History::interval, 2 * (budget >> 20));  // each snapshot has 1 MiB of its own
    std::mt19937 random(1);
    for (int count = 0; count < 6; ++count) {
        const Cycle time = random() % end / 4 * 4;
        debugged.session.seek(time);
        Playback straight = debugged.session.build().start;
        straight.advance_to(time);
        EXPECT_TRUE(state_of(debugged.session.present()) == state_of(straight));
        EXPECT_EQ(debugged.word(0), straight.machine().memory().read_word(debugged.session.build().buffers[0].start));
        EXPECT_LE(debugged.session.history().bytes(), budget);
    }
}

TEST(Session, DebugsEachLaunchOfACapture) {
    const std::string path = QPULAB_SOURCE_DIR "/tests/formats/version-1/host.qcap";
    const runtime::Report report = runtime::replay(runtime::parse_capture_file(read_file(path), path)).report;
    for (const std::size_t launch : {1, 2}) {
        Session session(make_build({.path = path, .captured_launch = launch}));
        EXPECT_EQ(session.run_to(std::uint32_t{5}, forwards).reason, Reason::step);
        EXPECT_EQ(session.build().instruction_at(session.present().machine().qpu(session.focus()).pc), 5);
        EXPECT_EQ(session.run(forwards).reason, Reason::end);
        EXPECT_EQ(session.present().now(), report.launches.at(launch - 1));
    }
    EXPECT_THAT(error_of([&] { return make_build({.path = path, .captured_launch = 3}); }), HasSubstr("no launch 3"));
}

TEST(Session, ACaptureKeepsItsOwnSettingsUnlessOthersAreGiven) {
    const auto end_with = [](const runtime::SimulationFlags& flags) {
        Session session(
            make_build({.path = QPULAB_SOURCE_DIR "/tests/formats/version-1/host.qcap", .simulation = flags}));
        session.run(forwards);
        return session.present();
    };
    EXPECT_EQ(end_with({}).machine().board().name, "pi3");
    EXPECT_EQ(end_with({.board = "pi2"}).machine().board().name, "pi2");
    EXPECT_LT(end_with({.untimed = true}).now(), end_with({}).now());
    EXPECT_EQ(end_with({.max_cycles = 8}).machine().status(), emulator::Status::cycle_limit);
}

}  // namespace
}  // namespace qpulab::debug
