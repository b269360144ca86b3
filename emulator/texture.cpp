#include "emulator/texture.h"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <vector>

#include "emulator/texture_layout.h"
#include "isa/registers.h"

namespace qpulab::emulator {
namespace {

constexpr std::uint32_t field(std::uint64_t word, int lowest, int width) {
    return static_cast<std::uint32_t>(word >> lowest) & ((1U << width) - 1);
}

/// A field of a pixel, scaled to a byte.
constexpr std::uint64_t channel(std::uint64_t pixel, int lowest, int width) {
    const std::uint32_t largest = (1U << width) - 1;
    return (field(pixel, lowest, width) * 255 + largest / 2) / largest;
}

/// A 16-bit pixel has red in its top bits, as in OpenGL ES.
template <int Red, int Green, int Blue>
std::uint64_t from_packed(std::uint64_t pixel) {
    constexpr int alpha = 16 - Red - Green - Blue;
    const std::uint64_t colour =
        channel(pixel, 16 - Red, Red) | channel(pixel, alpha + Blue, Green) << 8 | channel(pixel, alpha, Blue) << 16;
    return colour | (alpha == 0 ? 255 : channel(pixel, 0, std::max(alpha, 1))) << 24;
}

struct Format {
    const char* name;
    std::uint32_t pixel_bytes = 0;  ///< 0 if it is not modelled.
    /// To R, G, B and A from the lowest bits up: bytes, or half floats if the pixel has 8 bytes.
    std::uint64_t (*expand)(std::uint64_t) = [](std::uint64_t pixel) { return pixel; };
    bool is_raster = false;
};

constexpr std::uint64_t opaque = 0xff000000;
constexpr std::array<Format, 18> formats{{
    {"RGBA8888", 4},
    {"RGBX8888", 4, [](std::uint64_t pixel) { return pixel | opaque; }},
    {"RGBA4444", 2, from_packed<4, 4, 4>},
    {"RGBA5551", 2, from_packed<5, 5, 5>},
    {"RGB565", 2, from_packed<5, 6, 5>},
    {"luminance", 1, [](std::uint64_t pixel) { return pixel * 0x010101 | opaque; }},
    {"alpha", 1, [](std::uint64_t pixel) { return pixel << 24; }},
    {"luminance and alpha", 2, [](std::uint64_t pixel) { return (pixel & 255) * 0x010101 | pixel >> 8 << 24; }},
    {"ETC1"},
    {"S16F"},
    {"S8"},
    {"S16"},
    {"BW1"},
    {"A4"},
    {"A1"},
    {"RGBA64", 8},
    {.name = "RGBA32R", .pixel_bytes = 4, .is_raster = true},
    {"YUYV422R"},
}};

enum class Wrap : std::uint8_t { repeat, clamp, mirror, border };

/// One direction of the image. A child image is the part of it that the coordinates span.
struct Axis {
    std::uint32_t size = 0;
    std::uint32_t child_size = 0;
    std::uint32_t child_start = 0;
    Wrap wrap = Wrap::repeat;
    bool is_flipped = false;
};

struct Texture {
    explicit Texture(const std::array<std::uint32_t, 4>& config)
        : base(config[0] & ~0xfffU),
          type(field(config[0], 4, 4) | field(config[1], 31, 1) << 4),
          last_level(field(config[0], 0, 4)),
          is_cube(field(config[0], 9, 1) != 0),
          magnifies_linearly(field(config[1], 7, 1) == 0),
          min_filter(field(config[1], 4, 3)) {
        const auto size = [](std::uint32_t word, int lowest) { return (field(word, lowest, 11) + 2047) % 2048 + 1; };
        x = {size(config[1], 8), size(config[1], 8), 0, static_cast<Wrap>(field(config[1], 0, 2))};
        y = {size(config[1], 20), size(config[1], 20), 0, static_cast<Wrap>(field(config[1], 2, 2)),
             field(config[0], 8, 1) != 0};
        for (const std::uint32_t word : {config[2], config[3]}) {
            if (word >> 30 == 2) {
                x.child_size = size(word, 0);
                y.child_size = size(word, 12);
            } else if (word >> 30 == 3) {
                x.child_start = field(word, 0, 11);
                y.child_start = field(word, 12, 11);
            }
        }
    }

    [[nodiscard]] const Format& format() const { return formats.at(type); }

    [[nodiscard]] std::optional<std::string> refusal() const {
        if (type >= formats.size()) return fmt::format("there is no texture type {}", type);
        if (format().pixel_bytes == 0)
            return fmt::format("textures of type {} ({}) are not modelled", type, format().name);
        if (is_cube) return "cube maps are not modelled";
        if (min_filter > 5) return fmt::format("there is no minification filter {}", min_filter);
        return std::nullopt;
    }

    /// Smaller levels lie below the base address, and are padded as if level 0's sides were powers of two.
    [[nodiscard]] std::pair<Address, TextureLevel> level(std::uint32_t number) const {
        Address start = base;
        TextureLevel layout(x.size, y.size, format().pixel_bytes, format().is_raster);
        for (std::uint32_t smaller = 1; smaller <= number; ++smaller) {
            layout =
                TextureLevel(std::max(std::bit_ceil(x.size) >> smaller, 1U),
                             std::max(std::bit_ceil(y.size) >> smaller, 1U), format().pixel_bytes, format().is_raster);
            start -= layout.bytes();
        }
        return {start, layout};
    }

    Address base;
    std::uint32_t type;
    std::uint32_t last_level;
    bool is_cube;
    bool magnifies_linearly;
    std::uint32_t min_filter;
    Axis x;
    Axis y;
};

constexpr int fraction_bits = 8;
constexpr std::int64_t one = 1 << fraction_bits;

/// A float times `scale`, rounded down. Every step is exact, so the host's rounding mode does not matter.
std::int64_t scaled(std::uint32_t bits, std::int64_t scale) {
    const std::uint32_t exponent = field(bits, 23, 8);
    if (exponent == 0) return 0;
    constexpr std::uint32_t largest_exponent = 127 + 32;
    if (exponent > largest_exponent) bits = (bits & 0x80000000) | largest_exponent << 23;
    return static_cast<std::int64_t>(std::floor(double{std::bit_cast<float>(bits)} * static_cast<double>(scale)));
}

/// Nothing stands for the border.
std::optional<std::int64_t> wrapped(std::int64_t index, std::int64_t size, Wrap wrap) {
    if (index >= 0 && index < size) return index;
    if (wrap == Wrap::border) return std::nullopt;
    if (wrap == Wrap::clamp) return index < 0 ? 0 : size - 1;
    const std::int64_t place = (index % (2 * size) + 2 * size) % (2 * size);
    if (place < size) return place;
    return wrap == Wrap::repeat ? place - size : 2 * size - 1 - place;
}

struct Neighbour {
    std::optional<std::uint32_t> index;
    std::int64_t weight = 0;
};

std::array<Neighbour, 2> neighbours(const Axis& axis, std::uint32_t coordinate, std::uint32_t level, bool linear) {
    const std::int64_t size = std::max(axis.child_size >> level, 1U);
    const std::int64_t position = scaled(coordinate, size * one) - (linear ? one / 2 : 0);
    const auto texel = [&](std::int64_t index) -> std::optional<std::uint32_t> {
        const auto inside = wrapped(index, size, axis.wrap);
        if (!inside) return std::nullopt;
        return static_cast<std::uint32_t>(axis.is_flipped ? size - 1 - *inside : *inside) + (axis.child_start >> level);
    };
    const std::int64_t beyond = linear ? position & (one - 1) : 0;
    return {{{texel(position >> fraction_bits), one - beyond}, {texel((position >> fraction_bits) + 1), beyond}}};
}

/// One texel's part in a lane's result.
struct Tap {
    std::optional<Address> address;  ///< None for the border.
    std::int64_t weight = 0;
    std::uint64_t colour = 0;
};
using Taps = std::vector<Tap>;

Taps taps_of(const Texture& texture, std::uint32_t s, std::uint32_t t, std::uint32_t bias) {
    const std::int64_t detail = scaled(bias, one);
    const std::uint32_t filter = texture.min_filter;
    const bool linear = detail <= 0 ? texture.magnifies_linearly : filter == 0 || filter >= 4;
    std::int64_t level = filter < 2 ? 0 : std::clamp<std::int64_t>(detail, 0, texture.last_level * one);
    if (filter == 2 || filter == 4) level = (level + one / 2 - 1) & ~(one - 1);

    Taps taps;
    const auto add_level = [&](std::uint32_t number, std::int64_t share) {
        const auto [start, layout] = texture.level(number);
        for (const Neighbour& y : neighbours(texture.y, t, number, linear)) {
            for (const Neighbour& x : neighbours(texture.x, s, number, linear)) {
                if (x.weight * y.weight == 0) continue;
                taps.push_back({.weight = x.weight * y.weight * share});
                if (x.index && y.index) taps.back().address = start + layout.offset_of(*x.index, *y.index);
            }
        }
    };
    add_level(static_cast<std::uint32_t>(level / one), one - level % one);
    if (level % one != 0) add_level(static_cast<std::uint32_t>(level / one + 1), level % one);
    return taps;
}

/// Fetches every lane's `index`th tap together. A lane without one repeats another's address, which costs nothing.
void fetch_taps(std::array<Taps, lane_count>& lanes, std::size_t index, const Format& format, const WordFetch& fetch) {
    const auto reads = [index](const Taps& taps) { return index < taps.size() && taps[index].address; };
    const auto* const first = std::ranges::find_if(lanes, reads);
    if (first == lanes.end()) return;
    Lanes addresses{};
    Address latest = *(*first)[index].address;
    for (unsigned lane = 0; lane < lane_count; ++lane) {
        addresses[lane] = latest = reads(lanes[lane]) ? *lanes[lane][index].address : latest;
    }
    const Lanes low = fetch(addresses);
    Lanes high{};
    if (format.pixel_bytes == 8) {
        std::ranges::transform(addresses, high.begin(), [](Address address) { return address + 4; });
        high = fetch(high);
    }
    for (unsigned lane = 0; lane < lane_count; ++lane) {
        if (!reads(lanes[lane])) continue;
        const std::uint64_t pixel =
            format.pixel_bytes >= 4
                ? std::uint64_t{high[lane]} << 32 | low[lane]
                : field(low[lane], static_cast<int>(addresses[lane] % 4 * 8), static_cast<int>(format.pixel_bytes * 8));
        lanes[lane][index].colour = format.expand(pixel);
    }
}

/// A half float in units of its smallest value, 2^-24. Infinities count as 2^16.
std::int64_t half_to_fixed(std::uint32_t half) {
    const std::uint32_t exponent = field(half, 10, 5);
    const std::int64_t mantissa = exponent == 31 ? 0 : field(half, 0, 10);
    const std::int64_t magnitude = exponent == 0 ? mantissa : (1024 + mantissa) << (exponent - 1);
    return half >> 15 != 0 ? -magnitude : magnitude;
}

std::uint64_t fixed_to_half(std::int64_t fixed) {
    const auto magnitude = static_cast<std::uint64_t>(std::abs(fixed));
    const int shift = std::max(53 - std::countl_zero(magnitude), 0);
    return (fixed < 0 ? 0x8000 : 0) | ((static_cast<std::uint64_t>(shift) << 10) + (magnitude >> shift));
}

std::uint64_t border_colour(std::uint32_t bytes, bool as_halves) {
    if (!as_halves) return bytes;
    std::uint64_t halves = 0;
    for (int index = 0; index < 4; ++index)
        halves |= fixed_to_half((std::int64_t{field(bytes, index * 8, 8)} << 24) / 255) << index * 16;
    return halves;
}

std::uint64_t blend(const Taps& taps, bool as_halves) {
    if (taps.size() == 1) return taps.front().colour;
    constexpr int weight_bits = 3 * fraction_bits;
    const int width = as_halves ? 16 : 8;
    std::uint64_t colour = 0;
    for (int lowest = 0; lowest < 4 * width; lowest += width) {
        __extension__ __int128 sum = std::int64_t{1} << (weight_bits - 1);
        for (const Tap& tap : taps) {
            const std::uint32_t part = field(tap.colour, lowest, width);
            sum += static_cast<decltype(sum)>(tap.weight) * (as_halves ? half_to_fixed(part) : part);
        }
        const auto mean = static_cast<std::int64_t>(sum >> weight_bits);
        colour |= (as_halves ? fixed_to_half(mean) : static_cast<std::uint64_t>(mean)) << lowest;
    }
    return colour;
}

}  // namespace

void TextureRequest::write(std::uint8_t address, const Lanes& lanes, std::uint32_t uniform) {
    if (writes < config.size()) config[writes++] = uniform;
    const unsigned parameter = isa::waddr::t0s + address % 4;
    if (parameter == isa::waddr::t0t) t = lanes;
    if (parameter == isa::waddr::t0r) border = lanes[0];
    if (parameter == isa::waddr::t0b) bias = lanes;
}

TextureResult sample_texture(const TextureRequest& request, const Lanes& s, const WordFetch& fetch) {
    const Texture texture(request.config);
    TextureResult result{.refusal = texture.refusal()};
    if (result.refusal) return result;
    const bool has_halves = texture.format().pixel_bytes == 8;
    result.count = has_halves ? 2 : 1;

    std::array<Taps, lane_count> lanes;
    std::size_t most_taps = 0;
    for (unsigned lane = 0; lane < lane_count; ++lane) {
        lanes[lane] = taps_of(texture, s[lane], request.t[lane], request.bias[lane]);
        for (Tap& tap : lanes[lane]) tap.colour = border_colour(request.border, has_halves);
        most_taps = std::max(most_taps, lanes[lane].size());
    }
    for (std::size_t index = 0; index < most_taps; ++index) fetch_taps(lanes, index, texture.format(), fetch);
    for (unsigned lane = 0; lane < lane_count; ++lane) {
        const std::uint64_t colour = blend(lanes[lane], has_halves);
        result.words[0][lane] = static_cast<std::uint32_t>(colour);
        result.words[1][lane] = static_cast<std::uint32_t>(colour >> 32);
    }
    return result;
}

}  // namespace qpulab::emulator
