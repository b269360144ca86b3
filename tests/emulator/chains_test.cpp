// Chains of steps against Engine::issue(), which runs every instruction while an observer follows them.

#include <fmt/core.h>
#include <hwy/targets.h>

#include "emulator/observer.h"
#include "tests/emulator/random_code.h"
#include "tests/emulator/rig.h"

namespace qpulab::emulator {
namespace {

class Follower : public Observer {
    [[nodiscard]] bool follows_instructions() const override { return true; }
};

/// One instruction at a time, with no QPU ahead of another.
Machine by_definition(Machine machine, Cycle horizon = never) {
    Follower follower;
    machine.observe(&follower);
    while (machine.now() < horizon && machine.step() == Status::running) {
    }
    machine.observe(nullptr);
    return machine;
}

Machine tidy_machine(std::uint32_t seed, bool scalar = false) {
    RandomCode random(seed);
    Rig rig({.timed = seed % 5 != 0, .max_cycles = 200'000, .scalar = scalar});
    const Address data = rig.buffer(words_from([&](std::uint32_t) { return random.operand(); }, 4096));
    const Address code = rig.load_words(random.tidy_program(seed % 2 == 0 ? 150 : 500 + random.below(300)));
    for (unsigned left = 1 + random.below(14); left != 0; --left) rig.queue(code, {data, code});
    return rig.machine;
}

TEST(Chains, GiveWhatTheScalarDefinitionDoesOnEveryInstructionSet) {
    const std::vector<std::int64_t> targets = simd_targets();
    for (std::uint32_t seed = 0; seed < 40; ++seed) {
        const Machine expected = by_definition(tidy_machine(seed, true));
        for (const std::int64_t target : targets) {
            hwy::SetSupportedTargetsForTest(target);
            Machine machine = tidy_machine(seed);
            hwy::SetSupportedTargetsForTest(0);
            machine.run();
            ASSERT_TRUE(are_alike(machine, expected)) << "seed " << seed << " on " << hwy::TargetName(target);
        }
    }
}

TEST(Chains, StopAndGoOnAtAnyInstruction) {
    for (std::uint32_t seed = 100; seed < 112; ++seed) {
        RandomCode random(seed);
        Machine machine = tidy_machine(seed);
        Machine expected = machine;
        for (int piece = 0; piece < 25; ++piece) {
            const Cycle horizon = machine.now() + 4 * (1 + random.below(100));
            machine.run_until(horizon);
            expected = by_definition(std::move(expected), horizon);
            ASSERT_TRUE(are_alike(machine, expected)) << "seed " << seed << " at " << horizon;
        }
    }
}

/// Loops that share a few sets of the instruction cache, and that only computed branches lead to. A QPU stays in the
/// first for longer the higher its number, and so is running there when another finds the code that evicts it.
std::string islands(RandomCode& random) {
    constexpr unsigned count = 7;
    constexpr unsigned way_instructions = 128;
    constexpr unsigned fixed_instructions = 12;
    std::string text = "mov ra2, unif\nmul24 ra1, unif, 15\n" + repeated(6, "nop");
    for (unsigned island = 0; island < count; ++island) {
        const unsigned body = random.below(island == 0 ? 20 : 4);
        const unsigned approach = random.below(12);
        text += fmt::format(":island{0}\n{1}sub.setf ra1, ra1, 1\nbrr.anynn -, r:island{0}\nnop\nnop\nnop\n{2}", island,
                            repeated(body, "add r0, r0, 1"), repeated(approach, "nop"));
        text += fmt::format("ldi r1, {}\nadd ra3, ra2, r1\nmov ra1, 0\nbra -, ra3\nnop\nnop\nnop\n",
                            (8 + (island + 1) * way_instructions) * isa::instruction_bytes);
        text += repeated(way_instructions - fixed_instructions - body - approach, "nop");
    }
    return text;
}

TEST(Chains, DoNotRunAheadOfAnEvictionByCodeThatIsNotKnownYet) {
    for (std::uint32_t seed = 0; seed < 10; ++seed) {
        RandomCode random(seed);
        Rig rig;
        const Address code = rig.load(islands(random));
        for (std::uint32_t program = 0; program < 4; ++program) rig.queue(code, {code, program * random.below(4)});
        const Machine expected = by_definition(rig.machine);
        ASSERT_EQ(rig.machine.run(), Status::finished) << testing::PrintToString(rig.diagnostics());
        ASSERT_TRUE(are_alike(rig.machine, expected)) << "seed " << seed;
    }
}

}  // namespace
}  // namespace qpulab::emulator
