#include "isa/restrictions.h"

#include <gmock/gmock.h>

#include <algorithm>

#include "tests/isa/assembly.h"

namespace qpulab::isa {
namespace {

/// `|` separates the lines. Gives "RULE@INSTRUCTION" for each violation, with `?` if it depends on the lanes.
std::string broken(std::string source) {
    std::ranges::replace(source, '|', '\n');
    std::string found;
    for (const Violation& violation : check_restrictions(test::words_of(source))) {
        found += (found.empty() ? "" : " ") + std::to_string(static_cast<int>(violation.restriction)) + "@" +
                 std::to_string(violation.instruction) + (violation.depends_on_lanes ? "?" : "");
    }
    return found;
}

TEST(Restrictions, ReadAfterWrite) {
    EXPECT_EQ(broken("mov ra1, r0 | mov r0, ra1"), "1@1");
    EXPECT_EQ(broken("mov ra1, r0 | nop | mov r0, ra1"), "");
    EXPECT_EQ(broken("mov ra1, r0 | mov r0, rb1"), "");
    EXPECT_EQ(broken("mov rb1, r0 | add r0, r0, 1"), "");
    EXPECT_EQ(broken("mov.never ra1, r0 | mov r0, ra1"), "");
    EXPECT_EQ(broken("ldi ra2, 0 | bra -, ra2"), "1@1");
    EXPECT_EQ(broken("ldi ra0, 0 | brr -, 0"), "");
    EXPECT_EQ(broken("brr rb2, 0 | mov r0, rb2"), "1@1");
}

TEST(Restrictions, ReadAfterWriteInOtherLanesIsHarmless) {
    EXPECT_EQ(broken("mov.ifz ra1, r0 | mov.ifnz r0, ra1"), "");
    EXPECT_EQ(broken("mov.ifz ra1, r0 | mov.ifz r0, ra1"), "1@1");
    EXPECT_EQ(broken("mov.ifz.setf ra1, r0 | mov.ifnz r0, ra1"), "1@1?");
    EXPECT_EQ(broken("mov.ifz ra1, r0 | mov.ifnz r0, ra1 >> 1"), "1@1");
}

TEST(Restrictions, SfuLatency) {
    EXPECT_EQ(broken("mov recip, r0 | nop | mov r0, r4"), "2@2");
    EXPECT_EQ(broken("mov recip, r0 | mov exp, r0"), "2@1");
    EXPECT_EQ(broken("mov log, r0 | ldtmu0"), "2@1");
    EXPECT_EQ(broken("mov recip, r4 | nop | nop | mov r0, r4"), "");
}

TEST(Restrictions, RotateByNewR5) {
    EXPECT_EQ(broken("mov r5rep, r0 | mov r1, r2 << r5"), "3@1");
    EXPECT_EQ(broken("mov r5rep, r0 | mov r1, r2 << 1"), "");
    EXPECT_EQ(broken("mov r5rep, r0 | nop | mov r1, r2 << r5"), "");
}

TEST(Restrictions, RotateNewAccumulator) {
    EXPECT_EQ(broken("mov r2, r0 | mov r1, r2 >> 1"), "4@1");
    EXPECT_EQ(broken("mov r2, r0 | add r0, r2, r2; mov r1, r3 >> 1"), "");
    EXPECT_EQ(broken("mov.ifz r2, r0 | mov r1, r2 >> 1"), "4@1?");
}

TEST(Restrictions, OnePeripheral) {
    EXPECT_EQ(broken("mov t0s, r0; ldtmu0"), "5@0");
    EXPECT_EQ(broken("mov t0s, r0; mov t1s, r1"), "5@0");
    EXPECT_EQ(broken("mov recip, mutex"), "5@0");
    EXPECT_EQ(broken("mov t0s, unif; mov mutex, r0"), "");
}

TEST(Restrictions, SemaphoreWrite) {
    EXPECT_EQ(broken("sacq t0s, 1"), "6@0");
    EXPECT_EQ(broken("sacq r0, 1 | ldi t0s, 1"), "");
}

TEST(Restrictions, SameDestination) {
    EXPECT_EQ(broken("mov r0, r1; mov r0, r2"), "7@0");
    EXPECT_EQ(broken("mov.ifz r0, r1; mov.ifnz r0, r2"), "");
    EXPECT_EQ(broken("mov r0, r1; mov r0, r1"), "");
    EXPECT_EQ(broken("mov.ifz irq, r1; mov.ifnz irq, r2"), "7@0");
    EXPECT_EQ(broken("mov ra0, r1; mov rb0, r2"), "");
}

TEST(Restrictions, ConditionalRequest) {
    EXPECT_EQ(broken("mov.ifz t0s, r0 | mov.ifn vpm, r0"), "8@0 8@1");
    EXPECT_EQ(broken("mov.ifz irq, r0"), "");
}

TEST(Restrictions, UniformAfterAddress) {
    EXPECT_EQ(broken("mov unif_addr, r0 | nop | read unif"), "9@2");
    EXPECT_EQ(broken("mov unif_addr, r0 | mov t0t, r0"), "9@1");
    EXPECT_EQ(broken("mov unif_addr, unif | nop | nop | read unif"), "");
}

TEST(Restrictions, TextureWithUniform) {
    EXPECT_EQ(broken("mov t0t, unif"), "10@0");
    EXPECT_EQ(broken("mov t0t, r0 | mov t0s, unif"), "10@1");
    EXPECT_EQ(broken("mov t0t, r0 | mov t1s, unif | mov t0s, r0 | mov t0s, unif"), "");
}

TEST(Restrictions, TmuAfterNoswap) {
    EXPECT_EQ(broken("ldi tmu_noswap, 1 | nop | mov t1s, r0"), "11@2");
    EXPECT_EQ(broken("ldi tmu_noswap, 1 | nop | nop | mov t1s, r0"), "");
}

TEST(Restrictions, BranchDistance) {
    EXPECT_EQ(broken("brr.allz -, 64 | nop | brr.allnz -, 64"), "12@2");
    EXPECT_EQ(broken("brr.allz -, 64 | nop | nop | brr.allnz -, 64"), "");
}

TEST(Restrictions, EndWritesRegister) {
    EXPECT_EQ(broken("mov rb0, r0; thrend | nop | nop"), "13@0");
    EXPECT_EQ(broken("mov r1, ra0; thrend | mov rb0, r0 | nop"), "");
}

TEST(Restrictions, EndTouches14) {
    EXPECT_EQ(broken("mov r0, ra14; thrend | nop | mov rb14, r0"), "14@0 14@2");
    EXPECT_EQ(broken("mov r0, ra14 | thrend | add r0, r0, 14 | mov rb13, r0 | mov rb14, r0"), "");
}

TEST(Restrictions, EndTouchesIo) {
    EXPECT_EQ(broken("read unif; thrend | mov vpm, r0 | read vw_wait"), "15@0 15@1 15@2");
    EXPECT_EQ(broken("read vw_wait | thrend | ldi irq, 1 | nop"), "");
}

TEST(Restrictions, OneVpmAccess) {
    EXPECT_EQ(broken("mov vpm, r0; mov vw_setup, r1"), "16@0");
    EXPECT_EQ(broken("mov vpm, r4; ldtmu0"), "16@0");
    EXPECT_EQ(broken("mov vr_setup, r0 | add vpm, vpm, vpm"), "");
}

TEST(Restrictions, VpmReadCount) {
    const std::string two = "ldi vr_setup, vpm_setup(2, 1, h32(0)) | ";
    EXPECT_EQ(broken(two + "read vpm | thrend"), "17@2");
    EXPECT_EQ(broken(two + "read vpm | read vpm | read vpm"), "17@3");
    EXPECT_EQ(broken(two + two), "17@1");
    EXPECT_EQ(broken(two + "read vpm | ldi vr_setup, 0x83001000 | read vpm | thrend"), "");
    EXPECT_EQ(broken(two + ":1 read vpm | brr.anyz -, r:1 | nop | nop | nop | thrend"), "");
    EXPECT_EQ(broken("mov vr_setup, r0 | read vpm | thrend"), "");
}

TEST(Restrictions, TmuDepth) {
    const std::string four = ".rep i, 4 | mov t0s, r0 | .endr | ";
    EXPECT_EQ(broken(four + "mov t0s, r0"), "18@4");
    EXPECT_EQ(broken(four + "mov t1s, r0"), "");
    EXPECT_EQ(broken(four + "ldtmu0 | mov t0s, r0"), "");
    EXPECT_EQ(broken(four + "brr -, 64 | nop | nop | nop | mov t0s, r0"), "");
}

TEST(Restrictions, FragmentShader) {
    EXPECT_EQ(broken("nop | sbwait"), "19@1");
    EXPECT_EQ(broken("nop | nop | sbwait"), "");
    EXPECT_EQ(broken("thrend | mov tlbz, r0 | mov tlbz, r0"), "19@2");
    EXPECT_EQ(broken("mov tlbz, r0 | nop | mov r0, ms_flags | mov r0, ms_flags"), "19@2");
}

TEST(StaticCheck, FollowsABranchFromItsLastSlot) {
    EXPECT_EQ(broken(":top mov r0, ra1 | brr.anyz -, r:top | nop | nop | mov ra1, r0 | nop"), "1@0");
    EXPECT_EQ(broken(":top mov r0, ra1 | brr.anyz -, r:top | nop | mov ra1, r0 | nop | nop"), "");
}

TEST(StaticCheck, FallsThroughOnlyAConditionalBranch) {
    EXPECT_EQ(broken("brr.anyz -, r:1f | nop | nop | mov ra1, r0 | mov r0, ra1 | :1 nop"), "1@4");
    EXPECT_EQ(broken("brr -, r:1f | nop | nop | mov ra1, r0 | mov r0, ra1 | :1 nop"), "");
}

TEST(StaticCheck, ChecksCodeThatOnlyAComputedBranchReaches) {
    EXPECT_EQ(broken("bra -, ra0 | nop | nop | nop | mov ra1, r0 | mov r0, ra1"), "1@5");
}

TEST(StaticCheck, ABranchInTheLastSlotTakesItsSlotsFromTheTarget) {
    const auto program = [](const std::string& third) {
        return "brr -, r:first | nop | nop | brr -, r:second | :first nop | nop | " + third +
               " | nop | :second mov r0, ra1";
    };
    EXPECT_EQ(broken(program("mov ra1, r0")), "1@8");
    EXPECT_EQ(broken(program("mov rb1, r0")), "");
}

TEST(StaticCheck, EntriesOfAJumpTableDoNotFollowOneAnother) {
    const std::string table =
        "brr -, ra0 | nop | nop | brr -, r:after | nop | nop | mov ra1, r0 | mov r0, ra1 | nop | nop | :after ";
    EXPECT_EQ(broken(table + "nop"), "");
    EXPECT_EQ(broken(table + "mov ra2, r0 | mov r0, ra2"), "1@11");
}

TEST(RestrictionTracker, ObjectsOnlyToTheExecutedSequence) {
    const auto code = test::words_of("mov ra7, r0\nnop\nmov r0, ra7");
    const Footprint read(decode(code[2]));
    RestrictionTracker tracker;
    tracker.advance(Footprint(decode(code[0])));
    ASSERT_TRUE(tracker.objects_to(read));
    EXPECT_THAT(tracker.violations(read).at(0).message, testing::StartsWith("ra7 still has its old value"));
    tracker.advance(Footprint(decode(code[1])));
    EXPECT_FALSE(tracker.objects_to(read));
}

}  // namespace
}  // namespace qpulab::isa
