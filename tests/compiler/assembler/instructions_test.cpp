#include "tests/compiler/assembler/assembled.h"

namespace qpulab::assembler {
namespace {

TEST(MoveOfConstant, AloneIsALoadImmediate) {
    EXPECT_EQ(assembled("mov r0, 0 | mov ra1, 5 | nop; mov rb1, 64 | mov r2, 1.5"),
              "ldi r0, 0 | ldi ra1, 5 | ldi rb1, 64 | ldi r2, 0x3fc00000");
}

TEST(MoveOfConstant, KeepsItsConditionWhicheverAluCouldMakeIt) {
    EXPECT_EQ(assembled("mov.ifz r0, 25 | nop; mov.ifn r0, 0"), "ldi.ifz r0, 25 | ldi.ifn r0, 0");
}

TEST(MoveOfConstant, BesideAnotherOperationIsMadeFromASmallImmediate) {
    EXPECT_EQ(assembled("add r0, r0, r1; mov r2, 64"), "add r0, r0, r1; mul24 r2, 8, 8");
    EXPECT_EQ(assembled("mov r2, 64; fmul r0, r0, r1"), "ftoi r2, 64.0; fmul r0, r0, r1");
    EXPECT_EQ(assembled("mov r0, 0x80000000; mov tmurs, 1"), "ror r0, 1, 1; v8min tmu_noswap, 1, 1");
    EXPECT_EQ(assembled("mov.setf -, 16"), "add.setf -, 8, 8");
    EXPECT_THAT(error_of("add r0, r0, r1; mov r2, 1000"),
                HasSubstr("1:25: error: this constant needs a load immediate"));
}

TEST(MoveOfConstant, ZeroNeedsNoSmallImmediate) {
    EXPECT_EQ(assembled("mov ra0, 0; mov rb0, 0"), "xor ra0, rb39, rb39; v8subs rb0, rb39, rb39");
    EXPECT_THAT(test::words_of("mov ra2, 0; ldtmu0"), ElementsAre(0xa00240a7169e7fc0));
}

TEST(MoveOfConstant, TwoOfOneValueShareALoad) {
    EXPECT_EQ(assembled("mov ra0, 1000; mov rb0, 1000"), "ldi ra0, rb0, 0x3e8");
}

TEST(MoveOfConstant, FourEqualBytes) {
    EXPECT_EQ(assembled("mov r0, 0x01010101 | mov rb0, 0x80808080"), "ldi r0, 0x1010101 | ldi rb0, 0x80808080");
    EXPECT_EQ(assembled("mov ra0, 0x05050505; fmul r0, r1, r2"), "or ra0.8888i, 5, 5; fmul r0, r1, r2");
    EXPECT_EQ(assembled("mov ra0, 0xf3f3f3f3; mov rb0, 12"), "not rb0, -13; v8min ra0.8888i, -13, -13");
}

TEST(MoveOfConstant, ZeroPackedIntoOneByteLeavesTheOthers) {
    EXPECT_EQ(assembled("mov ra10.8bsi, 0 | mov ra10.8c, 7"), "ldi ra10.8bsi, 0 | or ra10.8ci, 7, 7");
}

TEST(Constants, AreRewrittenToFitASmallImmediate) {
    EXPECT_EQ(assembled("add r0, r1, 16 | shl r0, r1, 24"), "sub r0, r1, -16 | shl r0, r1, -8");
    EXPECT_EQ(assembled("sub r0, r1, -3; mul24 r1, r1, 3"), "add r0, r1, 3; mul24 r1, r1, 3");
    EXPECT_THAT(warnings_of("add.setf r0, r1, 16"), ElementsAre(HasSubstr("inverts the carry flag")));
    EXPECT_THAT(error_of("add r0, 16, r1"), HasSubstr("not a small immediate"));
    EXPECT_THAT(error_of("add r0, r1, 2; mul24 r1, r1, 3"), HasSubstr("only one small immediate"));
}

TEST(Operations, MoveToTheAluThatIsFree) {
    EXPECT_EQ(assembled("mov r0, r1; add r2, r2, r3"), "add r2, r2, r3; mov r0, r1");
    EXPECT_EQ(assembled("v8adds r0, r1, r2; fmul r1, r1, r1"), "av8adds r0, r1, r2; fmul r1, r1, r1");
    EXPECT_EQ(assembled("mov ra0, r1; mov.setf rb0, r2"), "mov.setf rb0, r2; mov ra0, r1");
    EXPECT_EQ(assembled("mov r0, r1, unif"), "mov r0, unif; mov r1, unif");
}

TEST(Operations, TakeSuffixesInEitherPlace) {
    EXPECT_EQ(assembled("add r0.nz.sf, r1, r2"), "add.ifnz.setf r0, r1, r2");
    EXPECT_EQ(assembled("add.pack8a.unpack16b ra0, ra1, r1"), "add ra0.8ai, ra1.16bi, r1");
    EXPECT_EQ(assembled("mov.rot 3, r0, r1 | mov r0 << 3, r1"), "mov r0, r1 >> 3 | mov r0, r1 >> 3");
}

TEST(Operations, MoveConvertsHalfFloatsWithAFloatOperation) {
    EXPECT_EQ(assembled("mov r0, ra0.16af | mov ra1.16bf, r0"), "fmin r0, ra0.16af, ra0.16af | fmin ra1.16bf, r0, r0");
    EXPECT_THAT(error_of("mov ra1.16af, ra1.16bi"), HasSubstr("floats only"));
}

TEST(Operations, ThatDoNotFitSayWhy) {
    const std::vector<std::pair<std::string, std::string>> cases{
        {"add r0, ra1, ra2", "1:14: error: an instruction can read only one address of file A"},
        {"read vw_wait; mov r0, rb1", "only one address of file B"},
        {"add r0, rb1, 3", "takes the place of the read of file B"},
        {"mov ra0, r0; mov ra1, r0", "both destinations are in file A"},
        {"add r0, r0, r1; fadd r1, r1, r2", "both operations need the add ALU"},
        {"add r0, r1 >> 1, r2", "only the mul ALU can rotate"},
        {"add r0, r0, 1; ldtmu0", "a signal cannot share"},
        {"fmul.setf r0, r0, r0; add r1, r1, r2", "can set the flags only while"},
        {"read unif; ldi r0, 1", "takes a whole instruction"},
        {"brr -, 0; ldtmu0", "a branch takes a whole instruction"},
        {"brr.ifz -, 0", "conditions such as '.anyz'"},
        {"bra -, rb0", "register of file A"},
        {"mov r0, rb0.8a", "only file A and r4 can be unpacked"},
        {"mov r0, ra0.8a; mov r1, ra0", "would apply to this source too"},
        {"mov r0.16a, r1", "only a destination in file A"},
        {"mov r5, r0", "r5quad or r5rep"},
        {"mov r4, r0", "can only be read"},
        {"mov r0, t0s", "can only be written"},
        {"add r0, r1", "'add' takes 3 operands, not 2"},
        {"fmull r0, r1, r2", "did you mean 'fmul'"},
        {"mov r0, unf", "did you mean 'unif'"},
        {"mov r0,\u00a0r1", "found a non-breaking space"},
        {"ldi r0, 0x100000000", "a 32-bit constant must be from"},
        {"srel -, 16", "from 0 to 15"},
        {"nop {ws=2}", "ws must be from 0 to 1"},
    };
    for (const auto& [source, message] : cases) EXPECT_THAT(error_of(source), HasSubstr(message)) << source;
}

TEST(Warnings, NameTheLineOfABrokenRestriction) {
    EXPECT_THAT(warnings_of("mov ra1, r0 |   mov r0, ra1"),
                ElementsAre(StartsWith("a.qasm:2:3: warning: ra1 still has its old value")));
}

TEST(Warnings, SpareWhatWorksOnTheChip) {
    EXPECT_THAT(warnings_of("mov.ifz interrupt, r0 | nop; mov.ifnz irq, 1 | thrend | nop | nop"), IsEmpty());
    EXPECT_THAT(warnings_of("mov.ifz r0, r1 | mov r2, r0 << 1"), IsEmpty());
    EXPECT_THAT(warnings_of("nop | .long 0xffffffffffffffff, 0xffffffffffffffff"), IsEmpty());
}

TEST(Warnings, CatchLikelySlips) {
    EXPECT_THAT(warnings_of("bra -, ra1"), ElementsAre(HasSubstr("odd register sets the flags")));
    EXPECT_THAT(warnings_of("fmul r0, r1 >> 2, r2"), ElementsAre(HasSubstr("rotation applies to this one too")));
    EXPECT_THAT(warnings_of("mov r0, ra1 >> 8"), ElementsAre(HasSubstr("stays within each quad")));
    EXPECT_THAT(warnings_of(":a bra -, :a"), ElementsAre(HasSubstr("use 'brr'")));
}

TEST(Joining, MergesLinesThatAllowIt) {
    EXPECT_EQ(assembled("add r0, r0, 8; | ;mov r2, 64"), "add r0, r0, 8; mul24 r2, 8, 8");
    EXPECT_EQ(assembled("add r0, r0, 8 | ;mov r2, 64"), "add r0, r0, 8 | ldi r2, 64");
    EXPECT_EQ(assembled("add r0, r0, 8; | : | ;mov r2, 64"), "add r0, r0, 8 | ldi r2, 64");
    EXPECT_EQ(assembled("add r0, r0, 1; | ;mov r2, 64"), "add r0, r0, 1 | ldi r2, 64");
    EXPECT_EQ(assembled("mov t0s, r0; | ;ldtmu0"), "mov t0s, r0 | ldtmu0");
    EXPECT_EQ(assembled("brr.anyz -, 0 | nop | nop | nop; | ;ldtmu0"), "brr.anyz -, 0 | nop | nop | nop | ldtmu0");
}

TEST(Source, ReadsTheSameWithAnyLineEnding) {
    const auto expected = assemble("nop # é\n\n\tmov r0, r1\n").program;
    EXPECT_EQ(assemble("nop # é\r\n\r\n\tmov r0, r1").program, expected);
    EXPECT_EQ(assemble("nop # é\r\r\tmov r0, r1\r").program, expected);
    EXPECT_THAT(error_of("# nothing"), HasSubstr("no instructions"));
}

}  // namespace
}  // namespace qpulab::assembler
