#include "tests/emulator/rig.h"

namespace qpulab::emulator {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

/// Program 0 runs `first`, and the others run `rest`.
std::string split(const std::string& first, const std::string& rest) {
    return "mov.setf -, unif\nbrr.anynz -, r:rest\nnop\nnop\nnop\n" + first + "\nnop; thrend\nnop\nnop\n:rest\n" + rest;
}

TEST(Mutex, MakesAnIncrementInTheVpmAtomic) {
    const auto total = [](const std::string& acquire, const std::string& release) {
        Rig rig;
        rig.run("ldi vw_setup, 0x1a00\nldi vpm, 0");
        rig.run(acquire + "ldi vr_setup, 0x101a00\nldi vw_setup, 0x1a00\nadd r0, vpm, 1\nmov vpm, r0\n" + release, {},
                12);
        EXPECT_THAT(rig.diagnostics(), IsEmpty());
        return rig.vpm_row(0)[0];
    };
    EXPECT_EQ(total("mov -, mutex\n", "mov mutex, r0"), 12U);
    EXPECT_LT(total("", ""), 12U);
}

TEST(Mutex, MisuseIsReported) {
    const auto diagnostics_of = [](const std::string& text) {
        Rig rig;
        rig.run(text);
        return rig.diagnostics();
    };
    EXPECT_THAT(diagnostics_of("mov mutex, r0"), only("error hazard at 0", "does not hold"));
    EXPECT_THAT(diagnostics_of("mov -, mutex"), only("error hazard at 3", "ends while it holds"));
    EXPECT_THAT(diagnostics_of("mov -, mutex\nmov -, mutex"), only("error deadlock at 1", "holds itself"));
}

TEST(Semaphore, EachReleaseLetsOneWaiterThrough) {
    Rig rig;
    EXPECT_EQ(rig.run(split(repeated(30, "nop") + "srel -, 3\nsrel -, 3", "sacq -, 3"), {}, 4), Status::deadlock);
    EXPECT_EQ(rig.machine.programs_completed(), 3U);
    EXPECT_THAT(rig.diagnostics(), only("error deadlock", "QPU 3 waits to acquire semaphore 3, which is at 0"));
}

TEST(Semaphore, AReleaseWaitsAtFifteen) {
    Rig rig;
    EXPECT_EQ(rig.run(split(repeated(16, "srel -, 9"), repeated(100, "nop") + "sacq -, 9"), {}, 2), Status::finished);
    EXPECT_EQ(rig.machine.semaphore(9), 15U);
    EXPECT_GT(rig.machine.results().qpus[0].stalls.of(Stall::semaphore), 200U);
}

TEST(Deadlock, IsReportedAtOnceWithWhatEachQpuWaitsFor) {
    Rig rig;
    EXPECT_EQ(rig.run(split("mov -, mutex\nsacq -, 0", repeated(20, "nop") + "mov -, mutex\nsrel -, 0"), {}, 3),
              Status::deadlock);
    EXPECT_LT(rig.machine.now(), 1000U);
    const Address start = physical(rig.code);
    EXPECT_THAT(rig.machine.results().diagnostics.at(0).parties,
                ElementsAre(Party{0, start + 6 * 8, "waits to acquire semaphore 0, which is at 0"},
                            Party{1, start + 30 * 8, "waits for the mutex, which QPU 0 holds"},
                            Party{2, start + 30 * 8, "waits for the mutex, which QPU 0 holds"}));
    EXPECT_THAT(rig.diagnostics(), only("error deadlock at 6", "each of QPUs 1 to 2 waits for the mutex"));
}

TEST(Deadlock, IsNotReportedWhileTheHostLetsTimePassBetweenPrograms) {
    Rig rig;
    rig.queue(rig.load("sacq -, 0"));
    rig.machine.pass_time_until(1000);
    rig.queue(rig.load("srel -, 0"));
    EXPECT_EQ(rig.machine.run(), Status::finished);
    EXPECT_GT(rig.stalled(Stall::semaphore), 900U);
    EXPECT_THAT(rig.diagnostics(), IsEmpty());
}

}  // namespace
}  // namespace qpulab::emulator
