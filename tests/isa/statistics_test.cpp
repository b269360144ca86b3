#include "isa/statistics.h"

#include <gtest/gtest.h>

#include "tests/isa/assembly.h"

namespace qpulab::isa {
namespace {

InstructionCounts counts_of(std::string_view line) { return classify(decode(test::words_of(line).at(0))); }

TEST(Statistics, MovesAreCopiesBetweenGeneralRegisters) {
    EXPECT_EQ(counts_of("mov.ifz ra0, rb1; mov r2, r3").moves, 2U);
    EXPECT_EQ(counts_of("mov r0, r1; mov r2, r3 >> 1").moves, 1U);
    for (const char* line : {"mov r0, r4", "mov r0, unif", "mov t0s, r0", "mov ra0.8a, r0", "mov r0, ra0.8a",
                             "or r0, 1, 1", "or r0, r1, r2", "mov.setf -, r0"}) {
        EXPECT_EQ(counts_of(line).moves, 0U) << line;
    }
}

TEST(Statistics, ANopDoesNothingAtAll) {
    EXPECT_EQ(counts_of("nop").nops, 1U);
    for (const char* line : {"ldtmu0", "read vw_wait", "mnop r0", "sacq -, 1"})
        EXPECT_EQ(counts_of(line).nops, 0U) << line;
}

TEST(Statistics, ASemaphoreIsNotAConstantLoad) {
    EXPECT_EQ(counts_of("ldi r0, r1, 1000"), (InstructionCounts{.instructions = 1, .constant_loads = 1}));
    EXPECT_EQ(counts_of("srel -, 1"), (InstructionCounts{.instructions = 1}));
}

TEST(Statistics, AreWeightedByExecutions) {
    Variant variant{.code = test::words_of("nop\nfadd r0, r1, r2; fmul r1, r2, r2\nmov vpm, r0")};
    variant.debug.spills = {2};
    EXPECT_EQ(
        count_code(variant),
        (InstructionCounts{
            .instructions = 3, .nops = 1, .dual_issued = 1, .spills = 1, .add_operations = 2, .mul_operations = 1}));
    const std::vector<std::uint64_t> executions{1, 10, 100};
    EXPECT_EQ(count_executed(variant, executions), (InstructionCounts{.instructions = 111,
                                                                      .nops = 1,
                                                                      .dual_issued = 10,
                                                                      .spills = 100,
                                                                      .add_operations = 110,
                                                                      .mul_operations = 10}));
}

}  // namespace
}  // namespace qpulab::isa
