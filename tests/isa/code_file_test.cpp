#include "isa/code_file.h"

#include <gmock/gmock.h>

#include "tests/isa/assembly.h"

namespace qpulab::isa {
namespace {

const std::vector<std::uint64_t> two_words{0x100009e7009e7000, 0xe0020827deadbeef};

std::string hex_error(std::string_view text) {
    return test::input_error([&] { (void)parse_hex(text, "a.hex"); });
}

TEST(HexFile, HasTheLowHalfFirst) {
    EXPECT_EQ(to_hex(two_words), "0x009e7000, 0x100009e7,\n0xdeadbeef, 0xe0020827,\n");
    EXPECT_EQ(parse_hex(to_hex(two_words), "a.hex"), two_words);
}

TEST(HexFile, ReadsWhatOtherToolsWrite) {
    EXPECT_EQ(
        parse_hex("// 0x1\r\n/* [0x0] */ 0X009E7000,0x100009E7, // nop\r\n\t0xDEADBEEF, 0xe0020827// end", "a.hex"),
        two_words);
    EXPECT_EQ(parse_hex("# 0x1\n0x009e7000, 0x100009e7# nop\n0xdeadbeef, 0xe0020827; 0x2", "a.hex"), two_words);
}

TEST(HexFile, NamesWhatIsWrong) {
    EXPECT_THAT(hex_error("0x1, 0x2,\n0x3, 4,"), testing::StartsWith("a.hex:2:6: error: expected a 32-bit word"));
    EXPECT_THAT(hex_error("0x100000000, 0x0"), testing::StartsWith("a.hex:1:1: error: expected a 32-bit word"));
    EXPECT_THAT(hex_error("#if 0\n0x1, 0x2,\n#endif"), testing::StartsWith("a.hex:1:1: error: a directive"));
    EXPECT_THAT(hex_error("# if 0\n0x1, 0x2,\n# endif"), testing::StartsWith("a.hex:3:1: error: a directive"));
    EXPECT_EQ(parse_hex("# if in doubt, include this\n0x1, 0x0", "a.hex"), std::vector<std::uint64_t>{1});
    EXPECT_EQ(parse_hex("#comment\n#\n0x1, 0x0, #----", "a.hex"), std::vector<std::uint64_t>{1});
    EXPECT_THAT(hex_error("0x1, 0x2, 0x3"), testing::HasSubstr("3 words"));
    EXPECT_THAT(hex_error("0x1, 0x2 /* 0x3"), testing::HasSubstr("never ends"));
    EXPECT_THAT(hex_error("// nothing\n"), testing::HasSubstr("no instructions"));
}

TEST(HexFile, TellsACutWordFromAShortOne) {
    EXPECT_THAT(hex_error("0x009e7000, 0x10000"), testing::StartsWith("a.hex:1:13: error: the file seems to be cut"));
    EXPECT_THAT(hex_error("0x009e7000, 0x10000\r\n"), testing::HasSubstr("seems to be cut"));
    const std::vector<std::uint64_t> short_high_half{0x10000009e7000};
    EXPECT_EQ(parse_hex("0x009e7000, 0x10000,", "a.hex"), short_high_half);
    EXPECT_EQ(parse_hex("0x9e7000, 0x10000", "a.hex"), short_high_half);
    EXPECT_EQ(parse_hex("0x009e7000, 0x00010000", "a.hex"), short_high_half);
}

TEST(BinFile, IsLittleEndian) {
    EXPECT_EQ(to_bin(two_words).substr(8), std::string("\xef\xbe\xad\xde\x27\x08\x02\xe0"));
    EXPECT_EQ(parse_bin(to_bin(two_words), "a.bin"), two_words);
    EXPECT_THAT(test::input_error([] { (void)parse_bin("123456789", "a.bin"); }), testing::HasSubstr("9 bytes"));
}

}  // namespace
}  // namespace qpulab::isa
