// One run, however it is made: whole or in steps, with SIMD or the scalar definition, on a machine or on its copy.

#include <set>

#include "tests/emulator/random_code.h"
#include "tests/emulator/rig.h"

namespace qpulab::emulator {
namespace {

constexpr MachineOptions short_run{.max_cycles = 200'000};

/// Even seeds fit the instruction cache, and odd ones do not.
Machine random_machine(std::uint32_t seed, const MachineOptions& options = short_run) {
    RandomCode random(seed);
    Rig rig(options, seed % 3 == 0 ? "pi1" : "pi3");
    const Address data = rig.buffer(words_from([&](std::uint32_t) { return random.operand(); }, 4096));
    const Address code = rig.load_words(random.program(seed % 2 == 0 ? 120 : 530 + random.below(400)));
    for (unsigned left = 1 + random.below(14); left != 0; --left) rig.queue(code, {data, code});
    return rig.machine;
}

Machine after_running(Machine machine) {
    machine.run();
    return machine;
}

TEST(Determinism, SteppingGivesWhatRunningDoes) {
    unsigned finished = 0;
    for (std::uint32_t seed = 0; seed < 24; ++seed) {
        Machine stepped = random_machine(seed);
        const Machine whole = after_running(stepped);
        while (stepped.step() == Status::running) {
        }
        ASSERT_TRUE(are_alike(whole, stepped)) << "seed " << seed;
        finished += whole.status() == Status::finished ? 1 : 0;
    }
    EXPECT_GT(finished, 12U);
}

TEST(Determinism, AnyHorizonShowsTheSameMachine) {
    for (std::uint32_t seed = 100; seed < 112; ++seed) {
        const Machine start = random_machine(seed, {.timed = seed % 4 < 3, .max_cycles = 200'000});
        RandomCode random(seed);
        Machine pieces = start;
        for (int piece = 0; piece < 30; ++piece) pieces.run_until(pieces.now() + random.below(200));
        Machine direct = start;
        direct.run_until(pieces.now());
        ASSERT_TRUE(are_alike(direct, pieces)) << "seed " << seed;
    }
}

TEST(Determinism, SimdGivesWhatTheScalarDefinitionDoesEvenWhereRestrictionsAreBroken) {
    for (std::uint32_t seed = 200; seed < 240; ++seed) {
        const Machine simd = after_running(random_machine(seed));
        const Machine scalar = after_running(random_machine(seed, {.max_cycles = 200'000, .scalar = true}));
        ASSERT_TRUE(are_alike(simd, scalar)) << "seed " << seed;
        EXPECT_TRUE(simd.results().has_errors());
    }
}

TEST(Determinism, ACopyGoesOnAsTheOriginalDoesAndLeavesItAlone) {
    for (std::uint32_t seed = 300; seed < 308; ++seed) {
        Machine original = random_machine(seed);
        Machine untouched = random_machine(seed);
        original.run_until(1500);
        untouched.run_until(1500);
        const Machine copy = after_running(original);
        ASSERT_TRUE(are_alike(original, untouched)) << "seed " << seed;
        original.run();
        ASSERT_TRUE(are_alike(original, copy)) << "seed " << seed;
    }
}

void expect_every_clock_counted_once(const Results& results) {
    for (const QpuResults& qpu : results.qpus) EXPECT_EQ(qpu.issuing + qpu.idle + qpu.stalls.total(), results.cycles);
    std::uint64_t executed = 0;
    Stalls stalls{};
    for (const InstructionResults& instruction : results.instructions) {
        executed += instruction.executed;
        stalls += instruction.stalls;
    }
    EXPECT_EQ(executed, results.instructions_executed());
    EXPECT_EQ(stalls, results.stalls());
    for (const Cycle clocks : stalls) EXPECT_LE(clocks, results.cycles * qpu_count);
}

TEST(Accounting, EveryClockIsIssuingIdleOrStalledAtAnyMoment) {
    for (std::uint32_t seed = 400; seed < 408; ++seed) {
        Machine machine = random_machine(seed);
        for (const Cycle horizon : {Cycle{4}, Cycle{100}, Cycle{1000}, Cycle{3000}}) {
            machine.run_until(horizon);
            expect_every_clock_counted_once(machine.results());
        }
        if (seed % 2 == 0) {
            machine.run();
        } else {
            machine.abort();
        }
        expect_every_clock_counted_once(machine.results());
    }
}

TEST(Robustness, RandomWordsEndInAStatusAndNeverInACrash) {
    std::set<Status> statuses;
    std::mt19937_64 bits(1);
    for (int trial = 0; trial < 300; ++trial) {
        std::vector<std::uint64_t> code(64);
        for (std::uint64_t& word : code) {
            // Without this, nearly every program would stop at its first few words.
            isa::Instruction instruction;
            do {
                instruction = isa::decode(bits());
            } while (isa::undefined_encoding(instruction) || instruction.signal == isa::Signal::bkpt ||
                     (std::max(instruction.add.waddr, instruction.mul.waddr) > isa::waddr::t0s && bits() % 16 != 0));
            if (instruction.is_branch() && bits() % 4 != 0) instruction.immediate = (bits() % 32 - 20) * 8;
            word = isa::encode(instruction);
        }
        Rig rig({.max_cycles = 20'000});
        rig.load_words(code);
        for (int program = 0; program < 5; ++program) rig.queue(rig.code + 64 * program, {1, 2, 3});
        Machine stepped = rig.machine;
        statuses.insert(rig.machine.run());
        while (stepped.step() == Status::running) {
        }
        ASSERT_TRUE(are_alike(rig.machine, stepped)) << "trial " << trial;
    }
    EXPECT_THAT(statuses, testing::IsSupersetOf({Status::deadlock, Status::fault}));
}

}  // namespace
}  // namespace qpulab::emulator
