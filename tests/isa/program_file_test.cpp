#include "isa/program_file.h"

#include <gmock/gmock.h>

#include <random>

#include "isa/disassembler.h"
#include "isa/instruction.h"
#include "support/files.h"
#include "tests/isa/assembly.h"

namespace qpulab::isa {
namespace {

/// No member has its default value, so one that the file drops shows.
Program full_program() {
    const DataType vector{.kind = DataType::Kind::vector,
                          .name = "float3",
                          .size = 16,
                          .scalar = ScalarType::f32,
                          .count = 3,
                          .field = "v",
                          .offset = 16};
    const DataType record{.kind = DataType::Kind::structure, .name = "struct s", .size = 32, .members = {vector}};
    const Residence residence{1, 2, {Storage::Kind::file_b, 31}};
    Variant variant{.guard = {Extent{16, 2, 1}, true},
                    .tiling = Tiling::groups,
                    .code = {nop_word, 0xf0f809e7ffffffe0},
                    .uniforms = {{UniformKind::argument, 0, 16}, {UniformKind::tile_step, 2}},
                    .constants = {0, 1, 2, 3, 255},
                    .relocations = {1},
                    .local_bytes = 64,
                    .private_bytes = 128,
                    .peak_registers = RegisterCounts{1, 2, 3}};
    variant.debug.files = {"a.h", "\"é\".cl"};
    variant.debug.lines = {{1, 2, 3}, {}};
    variant.debug.symbols = {{"end", 2}};
    variant.debug.live_ranges = {{7, {{residence, true}}}};
    variant.debug.variables = {
        {"x", "f", {1, 5, 6}, record, {{16, 4, residence}}, Variable::Home{Variable::Home::Space::local_memory, 8}}};
    variant.debug.tiles_left = {residence};
    variant.debug.active_lanes = {residence, residence};
    variant.debug.spills = {1};
    return {{{"k",
              {{"s", Parameter::Kind::value, record}, {"p", Parameter::Kind::local_pointer, vector}},
              Extent{16, 2, 1},
              {variant}}}};
}

std::string load_error(std::string_view bytes) {
    return test::input_error([&] { (void)listing(parse_program_file(bytes, "k.qprog")); });
}

std::string with_replaced(std::string_view from, std::string_view to) {
    std::string text = to_program_file(full_program());
    return text.replace(text.find(from), from.size(), to);
}

TEST(ProgramFile, KeepsEverything) {
    const std::string bytes = to_program_file(full_program());
    EXPECT_TRUE(is_program_file(bytes));
    EXPECT_EQ(parse_program_file(bytes, "k.qprog"), full_program());
    EXPECT_EQ(parse_program_file("\xef\xbb\xbf\r\n" + bytes, "k.qprog"), full_program());
}

TEST(ProgramFile, OfVersion1StillOpens) {
    Program expected = full_program();
    for (Kernel& kernel : expected.kernels) kernel.largest_group = 192;
    EXPECT_EQ(
        parse_program_file(read_file(QPULAB_SOURCE_DIR "/tests/formats/version-1/required-keys.qprog"), "k.qprog"),
        expected);
}

TEST(ProgramFile, IsToldFromOtherFiles) {
    EXPECT_FALSE(is_program_file(""));
    EXPECT_FALSE(is_program_file("{\"format\": 1}"));
    EXPECT_FALSE(is_program_file("# qpulab-program"));
}

TEST(ProgramFile, FromALaterReleaseSaysSo) {
    EXPECT_THAT(load_error(with_replaced("\"version\":1", "\"version\":2")), testing::HasSubstr("format version 2"));
}

TEST(ProgramFile, NamesItsDamage) {
    using testing::HasSubstr;
    EXPECT_THAT(load_error(to_program_file(full_program()).substr(0, 200)),
                HasSubstr("k.qprog: error: the program is damaged: it is cut short"));
    EXPECT_THAT(load_error(with_replaced("\"code\"", "\"cod\"")), HasSubstr("'code' is missing"));
    EXPECT_THAT(load_error(with_replaced("100009e7009e7000", "100009e7009e700g")), HasSubstr("hexadecimal"));
    EXPECT_THAT(load_error(with_replaced("\"local_bytes\":64", "\"local_bytes\":-64")),
                HasSubstr("'local_bytes' should be"));
    EXPECT_THAT(load_error(with_replaced("\"groups\"", "\"heaps\"")), HasSubstr("'tiling' should be"));
    EXPECT_THAT(load_error(with_replaced("\"relocations\":[1]", "\"relocations\":[2]")), HasSubstr("relocation"));
    EXPECT_THAT(load_error(with_replaced("\"index\":0", "\"index\":2")), HasSubstr("parameter that does not exist"));
    EXPECT_THAT(load_error(with_replaced("\"index\":31", "\"index\":32")), HasSubstr("register that does not exist"));
    EXPECT_THAT(load_error(with_replaced("\"size\":32", "\"size\":31")), HasSubstr("smaller than its parts"));
}

TEST(ProgramFile, WithAnyByteChangedLoadsOrIsRefused) {
    const std::string good = to_program_file(full_program());
    std::mt19937 random(5);
    int refused = 0;
    for (int count = 0; count < 1000; ++count) {
        std::string bytes = good;
        bytes[random() % bytes.size()] = static_cast<char>(count % 2 == 0 ? '0' + random() % 10 : random());
        refused += load_error(bytes).starts_with("k.qprog: error:") ? 1 : 0;
    }
    EXPECT_GT(refused, 800);
}

}  // namespace
}  // namespace qpulab::isa
