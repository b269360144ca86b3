// Watching a run, and taking costs away from it.

#include "emulator/observer.h"

#include "tests/emulator/rig.h"

namespace qpulab::emulator {
namespace {

/// Looks a row up, and stores it while holding the mutex.
const std::string guarded_copy =
    "mov r1, unif\nshl r0, elem_num, 2\nadd t0s, r0, r1\nnop; ldtmu0\nmov -, mutex\nldi vw_setup, 0x1a00\n"
    "mov vpm, r4\nmov vw_setup, vdw_setup_0(1, 16, dma_h32(0, 0))\nmov vw_addr, r1\nmov -, vw_wait\nmov mutex, r0";

struct Tally : Observer {
    void started_program(const Site& /*site*/, std::uint64_t /*program*/) override { ++starts; }
    void ended_program(const Site& site) override { last_end = std::max(last_end, site.now); }
    void stalled(const Site& site, Stall reason, Cycle until) override { stalls.of(reason) += until - site.now; }
    void read_uniform(const Site& /*site*/, Address /*address*/) override { ++uniforms; }
    void looked_up(const Site& /*site*/, unsigned /*tmu*/, const Lanes& /*addresses*/, Cycle /*ready*/) override {
        ++lookups;
    }
    void started_transfer(const Site& /*site*/, const Transfer& transfer, Cycle /*done*/) override {
        bytes += transfer.rows() * transfer.row_bytes();
    }
    void acquired_mutex(const Site& /*site*/) override { mutex += '('; }
    void released_mutex(const Site& /*site*/) override { mutex += ')'; }

    unsigned starts = 0;
    unsigned uniforms = 0;
    unsigned lookups = 0;
    unsigned bytes = 0;
    Cycle last_end = 0;
    Stalls stalls{};
    std::string mutex;
};

Machine four_guarded_copies() {
    Rig rig;
    const Address code = rig.load(guarded_copy);
    const Address row = rig.buffer(counting(0));
    for (int program = 0; program < 4; ++program) rig.queue(code, {row});
    return rig.machine;
}

TEST(Observer, IsToldOfEveryEventAndChangesNothing) {
    Machine watched = four_guarded_copies();
    Tally tally;
    watched.observe(&tally);
    Machine copy = watched;
    ASSERT_EQ(copy.run(), Status::finished);
    EXPECT_EQ(tally.lookups, 0U);

    watched.run();
    EXPECT_TRUE(are_alike(watched, copy));
    EXPECT_EQ(tally.starts, 4U);
    EXPECT_EQ(tally.uniforms, 4U);
    EXPECT_EQ(tally.lookups, 4U);
    EXPECT_EQ(tally.bytes, 4U * 64);
    EXPECT_EQ(tally.mutex, "()()()()");
    EXPECT_EQ(tally.last_end, watched.results().cycles);
    EXPECT_EQ(tally.stalls, watched.results().stalls());
}

TEST(Ideals, EachTakesAwayItsOwnStallsAndNoOthers) {
    const auto stalls_with = [](const Ideals& ideals) {
        Machine machine = four_guarded_copies();
        machine.idealise(ideals);
        EXPECT_EQ(machine.run(), Status::finished);
        const Stalls stalls = machine.results().stalls();
        return std::array{stalls.of(Stall::instruction_cache) != 0, stalls.of(Stall::dma_store) != 0,
                          stalls.of(Stall::mutex) != 0};
    };
    EXPECT_THAT(stalls_with({}), testing::ElementsAre(true, true, true));
    EXPECT_THAT(stalls_with({.caches = true}), testing::ElementsAre(false, true, true));
    EXPECT_THAT(stalls_with({.dma = true}), testing::ElementsAre(true, false, true));
    EXPECT_THAT(stalls_with({.mutex = true}), testing::ElementsAre(true, true, false));
}

}  // namespace
}  // namespace qpulab::emulator
