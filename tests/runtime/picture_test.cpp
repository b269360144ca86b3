#include <zlib.h>

#include <cmath>

#include "runtime/data/pixels.h"
#include "tests/runtime/helpers.h"

namespace qpulab::runtime {
namespace {

using namespace std::string_literals;

std::string big_endian(std::uint32_t word) {
    return {static_cast<char>(word >> 24), static_cast<char>(word >> 16), static_cast<char>(word >> 8),
            static_cast<char>(word)};
}

std::string png_chunk(const std::string& name, const std::string& data) {
    const std::string body = name + data;
    return big_endian(data.size()) + body +
           big_endian(crc32(0, reinterpret_cast<const Bytef*>(body.data()), body.size()));
}

/// Made without libpng. Each of the `rows` begins with its filter.
std::string png_file(std::uint32_t width, std::uint32_t height, char depth, char colour_type, const std::string& rows,
                     const std::string& chunks = "", char interlace = 0) {
    std::string packed(compressBound(rows.size()), '\0');
    uLongf size = packed.size();
    compress(reinterpret_cast<Bytef*>(packed.data()), &size, reinterpret_cast<const Bytef*>(rows.data()), rows.size());
    return "\x89PNG\r\n\x1a\n" +
           png_chunk("IHDR",
                     big_endian(width) + big_endian(height) + std::string{depth, colour_type, 0, 0, interlace}) +
           chunks + png_chunk("IDAT", packed.substr(0, size)) + png_chunk("IEND", "");
}

Bytes picture_as(const std::string& file, const char* name, std::optional<PixelFormat> format = {}) {
    return to_elements(decode_picture(file, "p"), type(name), format.value_or(usual_pixel_format(type(name))), "p");
}

std::string picture_error(const std::string& file, const char* name = "uchar") {
    return error_of([&] { return picture_as(file, name); });
}

TEST(Pictures, GiveTheSameGreyHoweverTheyWereSaved) {
    for (const std::string& file : {
             png_file(2, 2, 8, 0, "\0\0\x55\0\xaa\xff"s),
             png_file(2, 2, 8, 0, "\0\0\x55\0\xaa\xff"s, png_chunk("gAMA", big_endian(100000))),
             png_file(2, 2, 8, 0, "\0\0\0\x55\0\xaa\xff"s, "", 1),
             png_file(2, 2, 2, 0, "\0\x10\0\xb0"s),
             png_file(2, 2, 16, 0, "\0\0\0\x55\x55\0\xaa\xaa\xff\xff"s),
             png_file(2, 2, 8, 4, "\0\0\xff\x55\xff\0\xaa\xff\xff\xff"s),
             png_file(2, 2, 8, 2, "\0\0\0\0\x55\x55\x55\0\xaa\xaa\xaa\xff\xff\xff"s),
             png_file(2, 2, 8, 3, "\0\3\2\0\1\0"s, png_chunk("PLTE", "\xff\xff\xff\xaa\xaa\xaa\x55\x55\x55\0\0\0"s)),
             "P5 2 2 255\n\0\x55\xaa\xff"s,
             "P5\r\n# é\r\n2 2\r\n255\r\n\0\x55\xaa\xff"s,
             "P5\n2 2\n65535\n\0\0\x55\x55\xaa\xaa\xff\xff"s,
             "P2\r\n2 2 # size\r\n3\r\n0 1\r\n2 3"s,
             "\xef\xbb\xbfP3 2 2 255 0 0 0 85 85 85 170 170 170 255 255 255\n"s,
         }) {
        EXPECT_THAT(picture_as(file, "uchar"), ElementsAre(0, 85, 170, 255)) << ::testing::PrintToString(file);
        EXPECT_EQ(picture_as(file, "float"), bytes_of<float>({0, 1.0F / 3, 2.0F / 3, 1}));
    }
}

TEST(Pictures, KeepFirstSamplesThatLookLikeSpaces) {
    EXPECT_THAT(picture_as("P5 2 1 255\n\n#", "uchar"), ElementsAre('\n', '#'));
    EXPECT_THAT(picture_as("P5 2 1 255\r\n ", "uchar"), ElementsAre('\n', ' '));
}

TEST(Pictures, FillEachKindOfElement) {
    const std::string red = png_file(1, 1, 8, 3, "\0\0"s, png_chunk("PLTE", "\xff\0\x33"s) + png_chunk("tRNS", "\x80"));
    EXPECT_THAT(picture_as(red, "uchar4"), ElementsAre(255, 0, 51, 128));
    EXPECT_EQ(picture_as(red, "float3"), bytes_of<float>({1, 0, 0.2F, 0}));
    EXPECT_EQ(picture_as(red, "int", PixelFormat::rgb), bytes_of<int>({255, 0, 51}));
    EXPECT_EQ(picture_as(red, "uint", PixelFormat::packed), bytes_of<unsigned>({0x803300ff}));
    EXPECT_THAT(picture_as(red, "uchar", PixelFormat::grey), ElementsAre(82));
    EXPECT_THAT(picture_as("P2 1 1 255 9", "uchar4"), ElementsAre(9, 9, 9, 255));
    EXPECT_EQ(picture_as("P2 1 1 1023 1000", "ushort"), bytes_of<short>({1000}));
}

TEST(Pictures, NameWhatIsWrong) {
    EXPECT_THAT(picture_error(png_file(2000000000, 2000000000, 16, 6, "")), HasSubstr("the limit is 67108864 pixels"));
    EXPECT_THAT(picture_error("P5 4000000000 4000000000 255\n"), HasSubstr("is 4000000000 x 4000000000; the limit"));
    EXPECT_THAT(picture_error("P2 1 1 3 4"), HasSubstr("each sample must be a whole number of at most 3"));
    EXPECT_THAT(picture_error("P5\r\n2 1\r\n255\r\n\r\nx"), HasSubstr("written as text"));
    EXPECT_THAT(picture_error("P2 1 1 0 0"), HasSubstr("must not be 0"));
    EXPECT_THAT(picture_error("P2 1 1 65535 40000", "short"), HasSubstr("outside the range of short"));
    EXPECT_THAT(picture_error("P2 1 1 9 1", "uchar16"), HasSubstr("1 samples, but each uchar16 takes 16"));
    EXPECT_THAT(picture_error("\xff\xd8\xff"), HasSubstr("not a PNG, PGM or PPM picture"));
}

TEST(Pictures, RefuseEveryTruncationOfTheirPixels) {
    const std::string png = png_file(2, 1, 8, 0, "\0ab"s);
    for (const std::string& file : {png.substr(0, png.size() - png_chunk("IEND", "").size()), "P6 1 1 255\nabc"s}) {
        for (std::size_t size = 0; size < file.size(); ++size) {
            EXPECT_THAT(picture_error(file.substr(0, size)), StartsWith("p: error: ")) << size;
        }
    }
}

TEST(Drawings, ReadBackAsTheBufferWas) {
    const Bytes bytes{1, 2, 3, 4, 250, 251, 252, 253, 9, 8, 7, 6, 5, 4, 3, 200};
    for (const char* name : {"uchar", "char", "uchar4", "uchar16", "ushort", "ushort4"}) {
        const Drawing drawing = draw({"x", type(name), bytes}, usual_pixel_format(type(name)), 2);
        EXPECT_FALSE(drawing.stretched) << name;
        EXPECT_EQ(picture_as(encode_png(drawing.picture), name), bytes) << name;
    }
    EXPECT_EQ(encode_netpbm(draw({"x", type("uchar"), {1, 2, 3}}, PixelFormat::grey, 2).picture),
              "P5\n2 2\n255\n\1\2\3\0"s);
    EXPECT_EQ(encode_netpbm(draw({"x", type("uint"), {1, 2, 3, 4}}, PixelFormat::packed, 1).picture),
              "P6\n1 1\n255\n\1\2\3"s);
}

TEST(Drawings, StretchOnlyWhatDoesNotFit) {
    const auto drawn = [](const char* name, const Bytes& bytes) {
        return draw({"x", type(name), bytes}, PixelFormat::grey, 4);
    };
    const Drawing plain = drawn("float", bytes_of<float>({0.2F, NAN, INFINITY, -INFINITY}));
    EXPECT_FALSE(plain.stretched);
    EXPECT_THAT(plain.picture.samples, ElementsAre(51, 51, 0, 0, 255, 255, 0, 0));
    const Drawing wide = drawn("int", bytes_of<int>({-100, 0, 300, 400}));
    EXPECT_EQ(wide.stretched, std::pair(-100.0, 400.0));
    EXPECT_THAT(wide.picture.samples, ElementsAre(0, 0, 51, 51, 204, 204, 255, 255));
}

TEST(Drawings, LeaveOutAlphaThatWouldHideEverything) {
    EXPECT_THAT(draw({"x", type("uchar4"), {1, 2, 3, 0}}, PixelFormat::rgba, 1).picture.samples, ElementsAre(1, 2, 3));
}

}  // namespace
}  // namespace qpulab::runtime
