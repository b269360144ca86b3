#include <gtest/gtest.h>
#include <hwy/targets.h>

#include "emulator/datapath.h"
#include "emulator/float_mode.h"
#include "emulator/lowering.h"
#include "emulator/sfu.h"
#include "tests/emulator/random_code.h"
#include "tests/emulator/rig.h"

namespace qpulab::emulator {
namespace {

class SimdTarget : public testing::TestWithParam<std::int64_t> {
protected:
    void SetUp() override {
        hwy::SetSupportedTargetsForTest(GetParam());
        routines_ = simd_routines();
        ASSERT_NE(routines_, nullptr);
    }
    void TearDown() override { hwy::SetSupportedTargetsForTest(0); }

    /// Returns whether the instruction has steps.
    bool check(const isa::Instruction& instruction, const Registers& before) {
        std::vector<Step> steps;
        if (!lower(instruction, *routines_, steps)) return false;
        Registers scalar = before;
        Registers simd = before;
        Pipeline pipeline;
        execute(instruction, scalar, pipeline);
        {
            const ChipFloatMode float_mode;
            steps.push_back({stop});
            Runner runner;
            run_steps(steps.data(), simd, runner);
        }
        EXPECT_EQ(simd.conditional_lanes, scalar.conditional_lanes) << std::hex << isa::encode(instruction);
        for (Slot slot = Slot::ra0; slot <= Slot::carry; slot = slot + 1) {
            if (simd[slot] == scalar[slot]) continue;
            EXPECT_EQ(simd[slot], scalar[slot])
                << "slot " << static_cast<int>(slot) << " after " << std::hex << isa::encode(instruction);
        }
        return true;
    }

    const Routines* routines_ = nullptr;
};

TEST_P(SimdTarget, StepsMatchTheScalarDefinitionOnRandomInstructions) {
    constexpr unsigned trials = 40000;
    RandomCode random(1);
    Registers registers;
    unsigned lowered = 0;
    for (unsigned trial = 0; trial < trials && !HasFailure(); ++trial) {
        if (trial % 8 == 0) random.fill(registers);
        lowered += check(random.arithmetic(), registers) ? 1 : 0;
    }
    EXPECT_GT(lowered, trials * 3 / 4);
}

TEST_P(SimdTarget, FloatArithmeticMatchesTheScalarDefinitionAtItsCorners) {
    using isa::Condition;
    using isa::Mux;
    RandomCode random(2);
    Registers registers;
    for (unsigned trial = 0; trial < 10000 && !HasFailure(); ++trial) {
        for (unsigned lane = 0; lane < lane_count; ++lane) {
            registers[Slot::r0][lane] = random.operand();
            registers[Slot::r0 + 1][lane] =
                random.one_in(4) ? registers[Slot::r0][lane] + random.below(5) : random.operand();
        }
        // Whole vectors of ordinary results take a quicker way.
        if (random.one_in(2)) {
            for (const Slot slot : {Slot::r0, Slot::r0 + 1}) registers[slot] = broadcast(registers[slot][0]);
        }
        const auto op = static_cast<isa::AddOp>(1 + trial % 8);
        EXPECT_TRUE(check({.add = {op, Condition::always, 0, Mux::r0, Mux::r1},
                           .mul = {isa::MulOp::fmul, Condition::always, 0, Mux::r0, Mux::r1},
                           .set_flags = trial % 16 < 8},
                          registers));
    }
}

TEST_P(SimdTarget, TheSfuMatchesTheScalarDefinition) {
    RandomCode random(3);
    Registers registers;
    Runner runner;
    const ChipFloatMode float_mode;
    for (unsigned trial = 0; trial < 8000 && !HasFailure(); ++trial) {
        std::ranges::generate(registers[Slot::ra0], [&] { return random.operand(); });
        const std::array<Step, 2> steps{{{routines_->special[trial % 4], Slot::r4, Slot::ra0}, {stop}}};
        run_steps(steps.data(), registers, runner);
        for (unsigned lane = 0; lane < lane_count; ++lane) {
            const std::uint32_t operand = registers[Slot::ra0][lane];
            EXPECT_EQ(registers[Slot::r4][lane], special_function(static_cast<SpecialFunction>(trial % 4), operand))
                << "function " << trial % 4 << " of " << std::hex << operand;
        }
    }
}

INSTANTIATE_TEST_SUITE_P(Each, SimdTarget, testing::ValuesIn(simd_targets()),
                         [](const auto& target) { return hwy::TargetName(target.param); });

}  // namespace
}  // namespace qpulab::emulator
