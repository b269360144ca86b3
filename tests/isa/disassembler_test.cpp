#include "isa/disassembler.h"

#include <gmock/gmock.h>

#include <random>
#include <sstream>

#include "isa/code_file.h"
#include "isa/instruction.h"
#include "support/files.h"
#include "tests/isa/assembly.h"

namespace qpulab::isa {
namespace {

using test::words_of;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

TEST(Encodings, EveryRowAssemblesAndDisassemblesWithoutBraces) {
    std::istringstream table(read_text(QPULAB_SOURCE_DIR "/tests/isa/encodings.tsv"));
    int rows = 0;
    for (std::string row; std::getline(table, row);) {
        if (row.starts_with('#')) continue;
        const std::size_t tab = row.find('\t');
        const std::uint64_t word = std::stoull(row.substr(tab + 1), nullptr, 16);
        EXPECT_THAT(words_of(row.substr(0, tab)), ElementsAre(word)) << row;
        EXPECT_THAT(words_of(disassemble(word)), ElementsAre(word)) << row;
        EXPECT_THAT(disassemble(word), Not(HasSubstr("{"))) << row;
        ++rows;
    }
    EXPECT_EQ(rows, 393);
}

/// Plain random words would hardly ever have an idle ALU or an unused port.
std::uint64_t random_instruction(std::mt19937_64& random) {
    std::uint64_t word = random();
    if (random() % 3 == 0) word = word >> 4 | (13 + random() % 3) << 60;
    const std::uint64_t chance = random() % 4;
    for (const Field& field : fields_of(decode(word))) {
        const std::uint64_t mask = field.largest() << field.lowest;
        if (field.name != "sig" && random() % 5 < chance) word = (word & ~mask) | (nop_word & mask);
    }
    return word;
}

TEST(Disassembler, AnyWordSurvivesReassembly) {
    std::mt19937_64 random(3);
    for (int count = 0; count < 60000; ++count) {
        const std::uint64_t word = random_instruction(random);
        const std::string text = disassemble(word);
        ASSERT_EQ(text.starts_with(".long"), undefined_encoding(decode(word)).has_value()) << text;
        std::uint64_t again = 0;
        ASSERT_EQ(test::input_error([&] { again = words_of(text).at(0); }), "no error") << text;
        ASSERT_EQ(again, word) << text << " came back as " << disassemble(again);
    }
}

TEST(Disassembler, PrintsWhatAPersonWouldWrite) {
    for (const char* line :
         {"nop", "thrend", "mov r0, ra1", "nop; mov t0s, r1", "mov r1, r0 << 2", "fmul r0, r1, 0.125",
          "fadd.ifz.setf ra1.16af, ra3.8af, r1; mov rb2, unif; ldtmu0", "ldi vw_setup, 0x1a00", "sacq -, 9",
          "brr.anynz -, -64", "bra -, ra2", "mov.always -, mutex", "read vw_wait"}) {
        EXPECT_EQ(disassemble(words_of(line).at(0)), line);
    }
}

TEST(Disassembler, SpellsOutBitsThatAssemblyCannotSay) {
    EXPECT_EQ(disassemble(nop_word | std::uint64_t{1} << 44 | 5), "nop {ws=1, mul_b=5}");
    EXPECT_EQ(disassemble(0x100009e7099e7000), ".long 0x100009e7099e7000");
}

TEST(Listing, ShowsLabelsAndSourceAndReassembles) {
    Program program =
        assembler::assemble(":top\n  mov r0, r1\n  brr -, r:top\n  brr -, r:1f\n:1\n  brr -, 4000\n", "k.qasm").program;
    program.kernels.push_back(program.kernels.front());
    program.kernels.back().name = "two\nlines";
    const std::string text =
        listing(program, [](const std::string&, std::uint32_t line) { return "line\r" + std::to_string(line); });
    EXPECT_THAT(text, HasSubstr(":top\n# k.qasm:2: line 2\n    mov r0, r1 "));
    EXPECT_THAT(text, HasSubstr("brr -, r:L0018 "));
    std::vector<std::uint64_t> twice = program.kernels.front().variants.front().code;
    twice.insert(twice.end(), program.kernels.back().variants.front().code.begin(),
                 program.kernels.back().variants.front().code.end());
    EXPECT_EQ(words_of(text), twice);
}

TEST(Listing, OfRandomCodeReassembles) {
    std::mt19937_64 random(4);
    std::vector<std::uint64_t> code(500);
    for (std::uint32_t at = 0; at < code.size(); ++at) {
        code[at] =
            at % 7 == 0 ? encode(make_branch(BranchCondition::any_cs, at, random() % 520)) : random_instruction(random);
    }
    EXPECT_EQ(words_of(listing(program_of_code("random", code))), code);
}

}  // namespace
}  // namespace qpulab::isa
