#include <bit>

#include "emulator/texture_layout.h"
#include "tests/emulator/rig.h"

namespace qpulab::emulator {
namespace {

struct TextureSetup {
    std::uint32_t type = 16;
    std::uint32_t width = 4;
    std::uint32_t height = 1;
    std::uint32_t wrap = 0;
    bool linear = false;
    std::uint32_t min_filter = 1;
    std::uint32_t word_0 = 0;  ///< Added to the address and type.
    std::uint32_t word_2 = 0;
    std::uint32_t word_3 = 0;
    float bias = 0;
};

/// Looks up a texture at one point in each of the first lanes, with a border colour of 0xbb.
struct TextureRig : Rig {
    Words sample(const TextureSetup& setup, const Words& pixels, const std::vector<std::pair<float, float>>& points,
                 const std::string& loads = "nop; ldtmu1") {
        Words coordinates(2 * lane_count);
        for (std::size_t lane = 0; lane < points.size(); ++lane) {
            coordinates[lane] = std::bit_cast<std::uint32_t>(points[lane].first);
            coordinates[lane_count + lane] = std::bit_cast<std::uint32_t>(points[lane].second);
        }
        const Address places = buffer(coordinates);
        const Address image = buffer(pixels, "image");
        run("shl r3, elem_num, 2\nadd t0s, r3, unif\nadd t0s, r3, unif\nmov r2, unif; ldtmu0\nmov r0, r4; ldtmu0\n"
            "mov t1t, r4\nldi t1r, 0xbb\nmov t1b, r2\nmov t1s, r0\nmov r3, unif\n" +
                loads,
            {places, places + 64, std::bit_cast<std::uint32_t>(setup.bias),
             image + (setup.type % 16 << 4) + setup.word_0,
             setup.type / 16 << 31 | setup.height << 20 | setup.width << 8 | (setup.linear ? 0 : 0x80) |
                 setup.min_filter << 4 | setup.wrap * 5,
             setup.word_2, setup.word_3, 77});
        Words results = accumulator(4);
        results.resize(points.size());
        return results;
    }
};

Words sampled(const TextureSetup& setup, const Words& pixels, const std::vector<std::pair<float, float>>& points) {
    TextureRig rig;
    Words results = rig.sample(setup, pixels, points);
    EXPECT_THAT(rig.diagnostics(), testing::IsEmpty());
    EXPECT_EQ(rig.accumulator(3), all(77)) << "each write takes one uniform";
    EXPECT_EQ(rig.machine.results().tmu_requests, 3U);
    return results;
}

TEST(Texture, APlainLookupTakesTwoUniformsAndLeavesTheTmuDirect) {
    Rig rig;
    const Address image = rig.buffer(counting(100, 64));
    rig.run("ldi t0t, 0.5\nldi t0s, 0.25\nmov t0s, unif\nnop; ldtmu0\nmov r0, r4; ldtmu0",
            {image, 0x80800880, image + 8});
    EXPECT_EQ(rig.accumulator(0), all(100 + 4 * 8 + 2));
    EXPECT_EQ(rig.accumulator(4), all(102));
    EXPECT_THAT(rig.diagnostics(), testing::IsEmpty());
}

TEST(Texture, RasterRowsArePaddedToAPowerOfTwo) {
    EXPECT_EQ(sampled({.width = 5, .height = 2}, counting(0, 16), {{0.9F, 0}, {0, 0.5F}, {0.9F, 0.9F}}),
              (Words{4, 8, 12}));
}

TEST(Texture, SmallImagesAreMicroTilesInRows) {
    // 8 x 8 pixels are four micro-tiles of 4 x 4.
    EXPECT_EQ(sampled({.type = 0, .width = 8, .height = 8}, counting(0, 64),
                      {{3 / 8.F, 0}, {0, 1 / 8.F}, {4 / 8.F, 0}, {1 / 8.F, 5 / 8.F}}),
              (Words{3, 4, 16, 37}));
}

TEST(Texture, LargeImagesAreTilesThatSnake) {
    const auto at = [](float x, float y) { return std::pair(x / 64, y / 64); };
    EXPECT_EQ(sampled({.type = 0, .width = 64, .height = 64}, counting(0, 4096),
                      {at(4, 0), at(0, 4), at(0, 16), at(16, 16), at(16, 0), at(32, 0), at(48, 48), at(48, 32),
                       at(32, 32), at(32, 48), at(16, 48)}),
              (Words{16, 64, 256, 512, 768, 1024, 2048, 2304, 2560, 2816, 3072}));
}

TEST(Texture, EveryLayoutGivesEachPixelAPlaceOfItsOwn) {
    for (const std::uint32_t bytes : {1U, 2U, 4U, 8U}) {
        for (const auto& [width, height] : {std::pair(3U, 70U), {70U, 9U}, {130U, 75U}}) {
            const TextureLevel level(width, height, bytes, false);
            std::vector<bool> taken(level.bytes() / bytes);
            for (std::uint32_t pixel = 0; pixel < width * height; ++pixel)
                taken.at(level.offset_of(pixel % width, pixel / width) / bytes) = true;
            EXPECT_EQ(std::count(taken.begin(), taken.end(), true), width * height);
        }
    }
}

TEST(Texture, WrapsInFourWays) {
    const std::vector<std::pair<float, float>> points{{-0.3F, 0}, {0.3F, 0}, {1.1F, 0}, {2.6F, 0}, {1e30F, 0}};
    const Words row{10, 11, 12, 13};
    EXPECT_EQ(sampled({.wrap = 0}, row, points), (Words{12, 11, 10, 12, 10}));
    EXPECT_EQ(sampled({.wrap = 1}, row, points), (Words{10, 11, 13, 13, 13}));
    EXPECT_EQ(sampled({.wrap = 2}, row, points), (Words{11, 11, 13, 12, 10}));
    EXPECT_EQ(sampled({.wrap = 3}, row, points), (Words{0xbb, 11, 0xbb, 0xbb, 0xbb}));
}

TEST(Texture, BilinearBlendsEachByteBetweenTexelCentres) {
    const TextureSetup setup{.width = 2, .height = 2, .wrap = 1, .linear = true};
    EXPECT_EQ(sampled(setup, {0xff000000, 0xff0000c8, 0xff006400, 0xff280000},
                      {{0.75F, 0.25F}, {0.375F, 0.25F}, {0.5F, 0.5F}, {0, 1}}),
              (Words{0xff0000c8, 0xff000032, 0xff0a1932, 0xff006400}));
    EXPECT_EQ(sampled({.wrap = 3, .linear = true}, all(0x11), {{0, 0.5F}}), Words{0x66});
}

TEST(Texture, FlipsAndCutsOutAChildImage) {
    EXPECT_EQ(sampled({.height = 4, .word_0 = 0x100}, counting(0), {{0.3F, 0.1F}}), Words{13});
    EXPECT_EQ(
        sampled({.height = 4, .word_2 = 0x80002002, .word_3 = 0xc0002001}, counting(0), {{0, 0}, {0.5F, 0.5F}, {1, 0}}),
        (Words{9, 14, 9}));
}

TEST(Texture, TheBiasChoosesAmongSmallerLevelsBelowTheBase) {
    // Level 0 is 8 x 8 at 4 KiB; levels 1 and 2 take a micro-tile each.
    const Words levels =
        words_from([](std::uint32_t index) { return index >= 1024   ? 0U
                                                    : index >= 1008 ? 100U
                                                                    : 200U; }, 1024 + 64);
    const auto with = [&](std::uint32_t min_filter, float bias) {
        return sampled({.type = 0, .width = 8, .height = 8, .min_filter = min_filter, .word_0 = 0x1002, .bias = bias},
                       levels, {{0.4F, 0.4F}})
            .at(0);
    };
    EXPECT_EQ(with(1, 1), 0U);
    EXPECT_EQ(with(2, 0.5F), 0U);
    EXPECT_EQ(with(2, 0.75F), 100U);
    EXPECT_EQ(with(3, 0.75F), 75U);
    EXPECT_EQ(with(4, 9), 200U);
    EXPECT_EQ(with(5, 1.5F), 150U);
    EXPECT_EQ(with(5, -1), 0U);
}

TEST(Texture, NarrowFormatsExpandToBytes) {
    const auto second_pixel = [](std::uint32_t type, std::uint32_t word) {
        return sampled({.type = type}, all(word), {{0.3F, 0}}).at(0);
    };
    EXPECT_EQ(second_pixel(1, 0x12345678), 0xff345678U);
    EXPECT_EQ(second_pixel(2, 0x12340000), 0x44332211U);
    EXPECT_EQ(second_pixel(3, 0xf8030000), 0xff0800ffU);
    EXPECT_EQ(second_pixel(4, 0x07e10000), 0xff08ff00U);
    EXPECT_EQ(second_pixel(5, 0x12345678), 0xff565656U);
    EXPECT_EQ(second_pixel(6, 0x12345678), 0x56000000U);
    EXPECT_EQ(second_pixel(7, 0x12345678), 0x12343434U);
}

TEST(Texture, HalfFloatsTakeTwoLoads) {
    TextureRig rig;
    // (1, -2, 0, 1) beside (2, -4, 0.5, 1).
    Words pixels{0xc0003c00, 0x3c000000, 0xc4004000, 0x3c003800};
    pixels.resize(16);
    const Words blue_alpha =
        rig.sample({.type = 15, .width = 2, .linear = true}, pixels, {{0.5F, 0.5F}}, "nop; ldtmu1\nmov r1, r4; ldtmu1");
    EXPECT_EQ(rig.accumulator(1).at(0), 0xc2003e00U);
    EXPECT_EQ(blue_alpha, Words{0x3c003400});
}

TEST(Texture, WhatIsNotModelledIsAnError) {
    TextureRig compressed;
    compressed.sample({.type = 8}, all(1), {});
    EXPECT_THAT(compressed.diagnostics(), only("error unsupported at 8", "type 8 (ETC1) are not modelled"));
    TextureRig cube;
    cube.sample({.word_0 = 0x200}, all(1), {});
    EXPECT_THAT(cube.diagnostics(), only("error unsupported at 8", "cube maps"));
}

TEST(Texture, TheLastWriteMustNotReadAUniformEither) {
    Rig rig;
    rig.run("ldi t0t, 0\nmov t0s, unif\nnop; ldtmu0", {rig.buffer(all(1)), 0, 0x80100180});
    EXPECT_THAT(rig.diagnostics(), only("error hazard at 1", "restriction 10"));
}

}  // namespace
}  // namespace qpulab::emulator
