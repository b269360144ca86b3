#include "isa/vc4c_module.h"

#include <gmock/gmock.h>

#include <random>

#include "isa/program_file.h"
#include "tests/isa/vc4c_writer.h"

namespace qpulab::isa {
namespace {

using test::Vc4cWriter;

Vc4cWriter sample_module() {
    return {.parameters = {{"out", "float4*", Vc4cWriter::global_pointer},
                           {"scratch_space", "int*", Vc4cWriter::local_pointer | Vc4cWriter::in_vpm},
                           {"s", "Grade", 100 | Vc4cWriter::by_value}},
            .implicit_uniforms = 0x1e007,
            .required_size = 4 | 3 << 16 | std::uint64_t{1} << 32,
            .data = {0x0807060504030201}};
}

std::string module_error(std::string_view bytes) {
    return test::input_error([&] { (void)parse_vc4c_module(bytes, "m.bin"); });
}

TEST(Vc4cModule, GivesEachKernelItsSignatureCodeAndData) {
    const Kernel kernel = parse_vc4c_module(sample_module().binary(), "m.bin").kernels.at(0);
    EXPECT_EQ(kernel.name, "kernel_one");
    EXPECT_EQ(kernel.required_local_size, (Extent{4, 3, 1}));
    ASSERT_EQ(kernel.parameters.size(), 3U);
    EXPECT_EQ(kernel.parameters[0].type.name, "float4");
    EXPECT_EQ(kernel.parameters[1].name, "scratch_space");
    EXPECT_EQ(kernel.parameters[1].kind, Parameter::Kind::local_pointer);
    EXPECT_EQ(kernel.parameters[2].kind, Parameter::Kind::value);
    EXPECT_EQ(kernel.parameters[2].type.size, 100U);
    const Variant& variant = kernel.variants.at(0);
    EXPECT_EQ(variant.code, test::words_of("thrend\nnop\nnop"));
    EXPECT_THAT(variant.constants, testing::ElementsAre(1, 2, 3, 4, 5, 6, 7, 8));
    using enum Vc4cLaunch::Passing;
    EXPECT_EQ(variant.vc4c, (Vc4cLaunch{0x1e007, 0, {plain, in_vpm, copy_in_memory}}));
}

TEST(Vc4cModule, InHexHasItsDataReversed) {
    Vc4cWriter reversed = sample_module();
    reversed.data = {0x0102030405060708};
    const std::string text = "\xef\xbb\xbf// Module with 1 kernels\r\n" + to_hex(reversed.words());
    ASSERT_TRUE(is_vc4c_module(text));
    EXPECT_EQ(parse_vc4c_module(text, "m.hex"), parse_vc4c_module(sample_module().binary(), "m.bin"));
}

TEST(Vc4cModule, IsToldFromBareCode) {
    EXPECT_TRUE(is_vc4c_module(sample_module().binary()));
    for (const char* other : {"", "/* 0xdeadbeaf", "0xdeadbeef, 0xe0020827,"})
        EXPECT_FALSE(is_vc4c_module(other)) << other;
}

TEST(Vc4cModule, CannotBeSavedWithoutItsWayOfLaunching) {
    EXPECT_THROW((void)to_program_file(parse_vc4c_module(sample_module().binary(), "m.bin")), InputError);
}

TEST(Vc4cModule, CutShortAnywhereIsRefused) {
    const std::string bytes = sample_module().binary();
    for (std::size_t length = 8; length < bytes.size(); ++length) {
        ASSERT_THAT(module_error(bytes.substr(0, length)), testing::HasSubstr("cut short")) << length;
    }
}

TEST(Vc4cModule, WithAnyByteChangedLoadsOrIsRefused) {
    const std::string good = sample_module().binary();
    std::mt19937 random(7);
    int refused = 0;
    for (int count = 0; count < 2000; ++count) {
        std::string bytes = good;
        bytes[random() % bytes.size()] = static_cast<char>(random());
        refused += module_error(bytes).starts_with("m.bin:") ? 1 : 0;
    }
    EXPECT_GT(refused, 200);
}

}  // namespace
}  // namespace qpulab::isa
