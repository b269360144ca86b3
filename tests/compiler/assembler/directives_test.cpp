#include <filesystem>
#include <random>

#include "support/files.h"
#include "tests/compiler/assembler/assembled.h"

namespace qpulab::assembler {
namespace {

TEST(Labels, GiveRelativeBranchesTheirOffsets) {
    EXPECT_EQ(assembled(":top | nop | again: brr -, r:top | brr -, :end | ::end brr r0, r:again + 8"),
              "nop | brr -, -40 | brr -, -24 | brr r0, -40");
}

TEST(Labels, WithNumbersCanBeReused) {
    EXPECT_EQ(assembled(":1 brr -, r:1f | :1 brr -, r:1 | brr -, r:1f | :1"), "brr -, -24 | brr -, -32 | brr -, -24");
    EXPECT_THAT(error_of(":a nop | :a nop"), HasSubstr("2:2: error: label 'a' is already defined"));
    EXPECT_THAT(error_of(":1 brr -, r:1f"), HasSubstr("no label '1' follows"));
    EXPECT_THAT(error_of("brr -, r:lop | :loop"), HasSubstr("1:10: error: unknown label 'lop'; did you mean 'loop'"));
}

TEST(Labels, ThatComeLaterCanDecideTheCode) {
    EXPECT_EQ(assembled(":a ldi r0, 64 / (:b - :a) | .assert :b - :a == 16 | add r0, r0, :b - :a - 20 | :b"),
              "ldi r0, 4 | add r0, r0, -4");
    EXPECT_THAT(error_of(":a | .if :b == :a | nop | .endif | :b nop"), HasSubstr("never settle"));
}

TEST(Labels, BecomeSymbols) {
    EXPECT_EQ(assemble("nop\n:z\n:1 nop\n:a").variant().debug.symbols, (std::vector<isa::Symbol>{{"z", 1}, {"a", 2}}));
}

TEST(Definitions, AreGlobalUnlessLocal) {
    EXPECT_EQ(assembled(".set x, 1 | .local | .lset x, 2 | .set y, x | ldi r0, x | .endloc | ldi r0, x * 10 + y"),
              "ldi r0, 2 | ldi r0, 12");
    EXPECT_THAT(error_of(".const x, 1 | .const x, 2"), HasSubstr("'x' is already defined"));
    EXPECT_THAT(error_of(".set x, 1 | .unset x | ldi r0, x"), HasSubstr("unknown name 'x'"));
    EXPECT_THAT(error_of(".local | nop"), HasSubstr("1:1: error: this '.local' has no '.endloc'"));
}

TEST(Definitions, ComeFromTheOptionsToo) {
    EXPECT_EQ(assemble("ldi r0, N + ON", "a.qasm", {.definitions = {"N=3*4", "ON"}}).variant().code,
              test::words_of("ldi r0, 13"));
}

TEST(Functions, AreEvaluatedWhereTheyAreCalled) {
    EXPECT_EQ(assembled(".set f(a) a + k | .set k, 1 | ldi r0, f(1) | .set k, 5 | ldi r0, f(f(1))"),
              "ldi r0, 2 | ldi r0, 11");
    EXPECT_EQ(
        assembled(
            ".func fact(n) | .if n < 2 | 1 | .else | .lset m, n - 1 | n * fact(m) | .endif | .endf | ldi r0, fact(5)"),
        "ldi r0, 120");
    EXPECT_THAT(error_of(".func f() | .endf | ldi r0, f()"), HasSubstr("gave no result"));
}

TEST(Macros, TakeValuesOfAnyKind) {
    EXPECT_EQ(assembled(".macro call, link, to, n | ldi r0, n | brr link, to | .endm | :a call -, r:a, 1 + 1 | call "
                        "ra0 + 2, r:a, 3"),
              "ldi r0, 2 | brr -, -40 | ldi r0, 3 | brr ra2, -56");
    EXPECT_THAT(error_of(".macro m, a | .endm | m 1, 2"), HasSubstr("3:1: error: 'm' takes 1 argument, not 2"));
}

TEST(Macros, CanBeRedefined) {
    EXPECT_EQ(assembled(".macro a | nop | .endm | .macro b | a | .endm | b | .macro a | thrend | .endm | b"),
              "nop | thrend");
}

TEST(Macros, ShowTheChainOfCallsInMessages) {
    const std::string macros = ".macro inner, x | add r0, r0, x | .endm | .macro outer, y |   inner y * 2 | .endm | ";
    EXPECT_THAT(
        error_of(macros + "outer 1 | outer 50"),
        testing::AllOf(
            StartsWith("a.qasm:2:13: error: this constant is not"),
            testing::EndsWith(
                "\na.qasm:5:3: note: in macro 'inner', called here\na.qasm:8:1: note: in macro 'outer', called here")));
    EXPECT_THAT(warnings_of(".macro m | mov ra0, ra0 | .endm | m | m | m"),
                ElementsAre(testing::EndsWith("a.qasm:5:1: note: in macro 'm', called here")));
}

TEST(Macros, LeaveTheirOwnLinesInTheDebugInformation) {
    const Assembly assembly = assemble(".macro m\n  nop\n.endm\n.rep i, 2\nm\n thrend\n.endr", "dir/k.qasm");
    EXPECT_EQ(assembly.program.kernels.front().name, "k");
    EXPECT_THAT(assembly.variant().debug.files, ElementsAre("dir/k.qasm"));
    EXPECT_EQ(assembly.variant().debug.lines,
              (std::vector<isa::SourceLine>{{0, 2, 3}, {0, 6, 2}, {0, 2, 3}, {0, 6, 2}}));
}

TEST(Loops, NestAndCarryAVariableBetweenBlocks) {
    EXPECT_EQ(
        assembled(".set n, 0 | .rep i, 2 | .rep j, i + 1 | .set n, n + 1 | ldi ra0 + n, i * 10 + j | .endr | .endr | "
                  ".rep i, 1 | .rep j, 0 | bkpt | .endr | ldi r0, n | .endr"),
        "ldi ra1, 0 | ldi ra2, 10 | ldi ra3, 11 | ldi r0, 3");
    EXPECT_EQ(assembled(".set i, 9 | .foreach i, r0, rb2 | ldi i, 0 | .endfor | ldi r1, i"),
              "ldi r0, 0 | ldi rb2, 0 | ldi r1, 9");
}

TEST(Conditions, RunOneClauseAndIgnoreTheRest) {
    const std::string choice =
        " | .if x == 1 | ldi r0, 1 | .elseif x == 2 | ldi r0, 2 | .else | .if 0 | @ junk | .endif | ldi r0, 3 | .endif";
    for (const std::string x : {"1", "2", "3"})
        EXPECT_EQ(assembled(std::string(".set x, ").append(x).append(choice)), "ldi r0, " + x);
    EXPECT_EQ(assembled(".ifset x | bkpt | .else | nop | .endif"), "nop");
    EXPECT_THAT(error_of(".if 0 | .elseif y | .endif"), StartsWith("a.qasm:2:9: error: unknown name 'y'"));
    EXPECT_THAT(error_of(".assert 1 > 2"), HasSubstr("assertion does not hold"));
}

TEST(Blocks, MustMatch) {
    EXPECT_THAT(error_of("nop | .if 1 | nop"), StartsWith("a.qasm:2:1: error: this '.if' has no '.endif'"));
    EXPECT_THAT(error_of(".rep i, 2 | .endif"), HasSubstr("expected '.endr' for the '.rep' of line 1"));
    EXPECT_THAT(error_of(".if 1 | .else | .else | .endif"), StartsWith("a.qasm:3:1: error: expected '.endif'"));
    EXPECT_THAT(error_of(".endm"), HasSubstr("outside any block"));
    EXPECT_THAT(error_of(".ifdef x\nnop\n.endif"), HasSubstr("unknown directive '.ifdef'"));
    EXPECT_THAT(error_of(".macor m\n.set x, 1\n.endm"), HasSubstr("unknown directive '.macor'"));
    EXPECT_THAT(error_of(".set x, 1\n.endr"), HasSubstr("'.endr' is outside any block"));
    EXPECT_THAT(error_of(".inclde"), HasSubstr("did you mean '.include'"));
}

TEST(Back, PutsABranchBeforeItsDelaySlots) {
    EXPECT_EQ(assembled(":a ldi r0, 0 | ldi r1, 1 | ldi r2, 2 | .back 2 | brr -, r:a | .endb | nop"),
              "ldi r0, 0 | brr -, -40 | ldi r1, 1 | ldi r2, 2 | nop");
    EXPECT_THAT(error_of("nop | .back 2 | .endb"), HasSubstr("from 0 to 1"));
    EXPECT_THAT(warnings_of("nop | :a nop | .back 2 | nop | .endb"), ElementsAre(HasSubstr("away from their label")));
}

TEST(Clone, CopiesInstructionsFromEitherDirection) {
    EXPECT_EQ(assembled(":a ldi r0, 1 | .clone :b, 2 | .clone :a, 1 | :b ldi r1, 2 | ldi r2, 3"),
              "ldi r0, 1 | ldi r1, 2 | ldi r2, 3 | ldi r0, 1 | ldi r1, 2 | ldi r2, 3");
    EXPECT_THAT(error_of(".clone :a, 2 | :a nop"), HasSubstr("past the end"));
}

TEST(Data, IsPackedLittleEndian) {
    EXPECT_THAT(test::words_of(".byte 1, -1\n.short 0x302\n.float 1\n.half 1, -2.5, 65504, 6e-8\n.bit 1, 0, 1"),
                ElementsAre(0x3f8000000302ff01, 0x00017bffc1003c00, 5));
    EXPECT_THAT(test::words_of(".byte 7\n.align 4\n:a .int :a - :b\n.align 16\n:b"),
                ElementsAre(0xfffffff400000007, 0x100009e7009e7000));
    EXPECT_THAT(error_of(".byte 256"), HasSubstr("from -128 to 255"));
}

class Includes : public testing::Test {
protected:
    void SetUp() override { std::filesystem::create_directories(folder / "lib"); }
    void TearDown() override { std::filesystem::remove_all(folder); }

    const std::filesystem::path folder =
        std::filesystem::path(testing::TempDir()) / ("qpulab-includes-" + std::to_string(std::random_device()()));
};

TEST_F(Includes, AreFoundBesideTheIncluderAndOnThePath) {
    write_file(folder / "main.qasm", "\xef\xbb\xbf.include \"lib/a #1.qinc\" # comment\n.include <b.qinc>\nldi r0, x");
    write_file(folder / "lib/a #1.qinc", ".set x, 4\n.lset x, 5\n.include \"b.qinc\"");
    write_file(folder / "lib/b.qinc", "\nldi r1, x");
    const Assembly assembly = assemble_file(folder / "main.qasm", {.include_directories = {folder / "lib"}});
    EXPECT_EQ(assembly.variant().code, test::words_of("ldi r1, 5\nldi r1, 4\nldi r0, 4"));
    const isa::DebugInfo& debug = assembly.variant().debug;
    EXPECT_EQ(debug.files.at(debug.lines[0].file), folder / "lib/b.qinc");
    EXPECT_EQ(debug.lines[0].line, 2U);
    EXPECT_THAT(test::input_error([&] { (void)assemble_file(folder / "main.qasm"); }),
                HasSubstr("2:10: error: cannot find the file <b.qinc>"));
}

TEST_F(Includes, CannotGoOnForEver) {
    write_file(folder / "self.qasm", ".include \"self.qasm\"");
    EXPECT_THAT(test::input_error([&] { (void)assemble_file(folder / "self.qasm"); }),
                HasSubstr("includes are nested more than 32 deep"));
}

TEST(Limits, StopRunawaySources) {
    EXPECT_THAT(error_of(".macro m | m | .endm | m"), HasSubstr("nested more than 256 deep"));
    EXPECT_LT(error_of(".macro m | m | .endm | m").size(), 2000U);
    EXPECT_THAT(error_of(".set f(x) f(x) | ldi r0, f(1)"), HasSubstr("nested more than 256 deep"));
    EXPECT_THAT(error_of(".rep i, 1 << 40 | .endr"), HasSubstr("the count must be from 0 to 1048576"));
    EXPECT_THAT(error_of(".rep i, 1 << 20 | .rep j, 1 << 20 | .endr | .endr"), HasSubstr("expands to more than"));
    EXPECT_THAT(error_of(".rep i, 1 << 20 | .long 0 | .align 4096 | .endr"),
                HasSubstr("more than 1048576 instructions"));
}

TEST(Source, WithAnyDamageAssemblesOrIsRefused) {
    const std::string good = with_newlines(
        ".func f(n) | .if n | f(n - 1) | .else | 2.0 | .endif | .endf | .macro m, d | .rep i, 2 | :1 mov d + i, 64; "
        "fmul r0, r1 << 2, r1 << 2; | "
        ".endr | .endm | .local | .lset k, [0,1,0,1,0,1,0,1,0,1,0,1,0,1,0,1] | ldi.setf -, k | .endloc | .macro n, d | "
        ".rep i, 2 | :2 fadd.ifz d.16af, r4, f(i); | "
        ";mov -, vpm | .endr | .endm | n ra1 | .back 1 | brr.anyz -, r:end | .endb | .clone :2, 1 | .byte 1, 2 | "
        ".align 8 | :end sacq -, 1 {ws=1}");
    ASSERT_EQ(error_of(good), "no error");
    std::mt19937 random(6);
    int refused = 0;
    for (int count = 0; count < 3000; ++count) {
        std::string text = good;
        text.replace(random() % text.size(), random() % 4, good, random() % good.size(), random() % 8);
        refused += error_of(text).starts_with("a.qasm") ? 1 : 0;
    }
    EXPECT_GT(refused, 1500);
}

}  // namespace
}  // namespace qpulab::assembler
