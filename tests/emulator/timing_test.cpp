// The probes of kernels/probes, held to what their like measured on real boards. Unless a test says otherwise, the
// figures are from Y. Sugizaki's notes (github.com/Terminus-IMRC/vc4-blog), by the name of the note.

#include "compiler/assembler/assembler.h"
#include "tests/emulator/rig.h"

namespace qpulab::emulator {
namespace {

constexpr std::uint32_t probe_passes = 200;
/// Stands for the address of 128 KiB among a probe's uniforms.
constexpr std::uint32_t probe_data = ~0U;

struct Probe {
    std::string name;
    Words uniforms;
    std::vector<std::string> definitions;
    unsigned programs = 1;
    std::string board = "pi2";

    [[nodiscard]] Results run(std::uint32_t passes) const {
        Rig rig({}, board);
        const auto assembly = assembler::assemble_file(QPULAB_SOURCE_DIR "/kernels/probes/" + name + ".qasm",
                                                       {.definitions = definitions});
        rig.load_words(assembly.variant().code);
        const Address data = rig.machine.memory().allocate("data", 128 << 10);
        for (unsigned program = 0; program < programs; ++program) {
            Words own{passes};
            for (const std::uint32_t word : uniforms) own.push_back(word == probe_data ? data : word);
            own.push_back(program);
            rig.queue(rig.code, own);
        }
        EXPECT_EQ(rig.machine.run(), Status::finished);
        return rig.machine.results();
    }

    /// The difference between two runs leaves out the start, with its cold caches.
    [[nodiscard]] double clocks_a_pass() const {
        return static_cast<double>(run(2 * probe_passes).cycles - run(probe_passes).cycles) / probe_passes;
    }

    [[nodiscard]] double stalled_slots_a_pass(std::uint32_t passes = probe_passes) const {
        return static_cast<double>(run(2 * passes).stalls().total() - run(passes).stalls().total()) / passes /
               slot_clocks;
    }

    [[nodiscard]] double megabytes_a_second(double bytes_a_pass) const {
        return bytes_a_pass / clocks_a_pass() * find_board(board).v3d_mhz;
    }
};

auto within_a_tenth_of(double published) { return testing::DoubleNear(published, published / 10); }

// rughinnit/vc4-stack, kernels/wider-tile/asm9/RESULTS9.md.
TEST(Timing, AnInstructionTakesFourClocksAndABranchOnlyItsSlots) { EXPECT_EQ(Probe{"issue"}.clocks_a_pass(), 420); }

// QI10.
TEST(Timing, SemaphoresPassWithoutAStall) {
    EXPECT_EQ((Probe{.name = "semaphore", .programs = 2}.clocks_a_pass()), 7 * 4);
}

// QT10.
TEST(Timing, ALookupTakesLongerAtEachLevel) {
    const auto latency = [](std::uint32_t lines, const char* board = "pi2") {
        return Probe{.name = "tmu_latency", .uniforms = {probe_data, lines}, .board = board}.stalled_slots_a_pass(3) /
               lines;
    };
    EXPECT_EQ(latency(64), 9);
    EXPECT_EQ(latency(256), 12);
    EXPECT_THAT(latency(512), within_a_tenth_of(20));
    // Only memory is outside the V3D's clock.
    EXPECT_EQ(latency(256, "pi2,v3d_mhz=500"), 12);
    EXPECT_GT(latency(512, "pi2,v3d_mhz=500"), 26);
}

// Inferred from how vc4-stack's gemm4 slows when four QPUs share one TMU.
TEST(Timing, ATmuTakesARequestEveryFiveSlots) {
    const auto cycles_for = [](unsigned rounds) {
        Rig rig;
        rig.run("ldi tmu_noswap, 1\nmov r0, unif\nmov r3, unif\n:loop\n" + repeated(4, "mov t0s, r0") +
                    repeated(4, "ldtmu0") + "sub.setf r3, r3, 1\nbrr.anynz -, r:loop\nnop\nnop\nnop",
                {rig.buffer(all(0)), rounds}, 4);
        return rig.machine.now();
    };
    EXPECT_EQ(cycles_for(20) - cycles_for(10), 10 * 16 * 5 * slot_clocks);
}

// QU3,4,5,6.
TEST(Timing, UniformsFromMemoryIssueInSixSlotsOfTen) {
    EXPECT_THAT(68 * 4 / (Probe{"uniform_stream", {probe_data}}.clocks_a_pass()), within_a_tenth_of(0.6));
}

// QV52 and QV18; the single row is as D. Stadelmann's thesis on VC4CL reads it from their plots.
TEST(Timing, DmaLoads) {
    const auto load = [](std::uint32_t rows) {
        return Probe{"dma_load", {probe_data, 0x83001000 | (rows % 16) << 16}};
    };
    EXPECT_THAT(load(1).megabytes_a_second(64), within_a_tenth_of(200));
    EXPECT_THAT(load(4).stalled_slots_a_pass(), within_a_tenth_of(30));
    EXPECT_THAT(load(16).megabytes_a_second(16 * 64), within_a_tenth_of(690));
}

// QV53, and the same thesis.
TEST(Timing, DmaStores) {
    const auto store = [](std::uint32_t rows) {
        return Probe{"dma_store", {probe_data, 0x80104000 | (rows % 128) << 23}};
    };
    EXPECT_THAT(store(1).megabytes_a_second(64), within_a_tenth_of(300));
    EXPECT_THAT(store(128).megabytes_a_second(128 * 64), within_a_tenth_of(1120));
}

// QV18.
TEST(Timing, AVpmReadComesFiveSlotsAfterItsSetup) { EXPECT_EQ(Probe{"vpm_read"}.stalled_slots_a_pass(), 5); }

// QV59.
TEST(Timing, AnInstructionThatReadsAndWritesTheVpmLosesASlot) {
    EXPECT_EQ(Probe{"vpm_copy"}.stalled_slots_a_pass(), 18);
}

// QMKL's sgemm on a Pi 3B+ (kashyappanda/RPi_Benchmarks) slows in proportion to the pitch of the columns it gathers.
TEST(Timing, AGatherIsSlowWhereItsLinesShareAPlaceInTheCache) {
    const auto stall_at_pitch = [](std::uint32_t pitch) {
        Rig rig;
        rig.run("mul24 r0, elem_num, unif\nadd t0s, r0, unif\nldtmu0", {pitch, rig.buffer(Words(1 << 14))});
        return rig.stalled(Stall::tmu_result);
    };
    EXPECT_GT(stall_at_pitch(2048), 3 * stall_at_pitch(2048 + 64) / 2);
    EXPECT_GT(stall_at_pitch(4096), 3 * stall_at_pitch(2048) / 2);
}

TEST(Timing, ALoopLargerThanTheInstructionCacheMissesOnEveryLine) {
    const auto misses_in_ten_passes = [](unsigned nops) {
        Rig rig;
        rig.run("ldi r0, 10\n:loop\n" + repeated(nops, "nop") +
                "sub.setf r0, r0, 1\nbrr.anynz -, r:loop\nnop\nnop\nnop");
        return rig.machine.results().counter(21);
    };
    EXPECT_EQ(misses_in_ten_passes(503), 64U);
    EXPECT_EQ(misses_in_ten_passes(1018), 10 * 128 + 1U);
}

TEST(Timing, TheSfuServesOneQpuOfASliceInEachSlot) {
    Rig alone;
    alone.run(repeated(30, "mov recip, r0\nnop\nnop"));
    EXPECT_EQ(alone.stalled(Stall::sfu), 0U);
    Rig four;
    four.run(repeated(30, "mov recip, r0\nnop\nnop"), {}, 4);
    EXPECT_GT(four.stalled(Stall::sfu), 0U);
}

TEST(Timing, UntimedNoUnitMakesAQpuWait) {
    Rig rig({.timed = false});
    rig.run(
        "mov r0, unif\nmov t0s, r0\nldtmu0\nldi vr_setup, 0x83011000\nmov vr_addr, r0\nmov -, vr_wait\n"
        "ldi vr_setup, 0x101a00\nmov r1, vpm",
        {rig.buffer(counting(0))});
    EXPECT_EQ(rig.machine.now(), 11 * slot_clocks);
    EXPECT_EQ(rig.accumulator(1), counting(0));
}

}  // namespace
}  // namespace qpulab::emulator
