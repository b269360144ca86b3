#include "runtime/data/pixels.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>

#include "support/error.h"

namespace qpulab::runtime {
namespace {

using isa::ScalarType;

constexpr std::size_t alpha_channel = 3;

/// Where each sample of a picture lies in a buffer.
class SampleLayout {
public:
    SampleLayout(const isa::DataType& element, PixelFormat format)
        : channels(format == PixelFormat::grey  ? 1
                   : format == PixelFormat::rgb ? 3
                                                : 4),
          parts_(format == PixelFormat::packed ? std::vector<Component>{{0, ScalarType::u8}} : components_of(element)),
          stride_(format == PixelFormat::packed ? 1 : element.size) {}

    [[nodiscard]] std::size_t offset(std::size_t sample) const {
        return sample / parts_.size() * stride_ + parts_[sample % parts_.size()].offset;
    }

    [[nodiscard]] ScalarType type(std::size_t sample) const { return parts_[sample % parts_.size()].type; }
    [[nodiscard]] std::size_t samples_in(std::size_t bytes) const { return bytes / stride_ * parts_.size(); }

    /// A `char` gives its bits, as it took them.
    [[nodiscard]] double load(const Bytes& bytes, std::size_t sample) const {
        const std::uint8_t* at = &bytes[offset(sample)];
        return type(sample) == ScalarType::i8 ? *at : static_cast<double>(load_scalar(at, type(sample)));
    }

    std::uint32_t channels;

private:
    std::vector<Component> parts_;
    std::size_t stride_;
};

std::array<std::uint32_t, 4> rgba_at(const Picture& picture, std::size_t pixel) {
    const std::size_t first = pixel * picture.channels;
    const std::size_t step = picture.channels >= 3 ? 1 : 0;
    return {picture.sample(first), picture.sample(first + step), picture.sample(first + 2 * step),
            picture.channels % 2 == 0 ? picture.sample(first + picture.channels - 1) : picture.white};
}

/// By the weights of ITU-R BT.601.
std::uint32_t luma(const std::array<std::uint32_t, 4>& rgba) {
    return (299 * rgba[0] + 587 * rgba[1] + 114 * rgba[2] + 500) / 1000;
}

Number value_of_sample(std::uint32_t sample, std::uint32_t white, ScalarType type) {
    if (is_float(type)) return static_cast<Number>(sample) / white;
    const std::uint32_t as_byte = (sample * 255 + white / 2) / white;
    return size_of(type) == 1 ? as_byte : sample;
}

struct Levels {
    double least = INFINITY;
    double greatest = -INFINITY;
    bool has_alpha = false;
};

Levels levels_of(const Buffer& buffer, const SampleLayout& layout) {
    Levels levels;
    for (std::size_t i = 0; i < layout.samples_in(buffer.bytes.size()); ++i) {
        const double value = layout.load(buffer.bytes, i);
        if (i % layout.channels == alpha_channel) {
            levels.has_alpha = levels.has_alpha || value > 0;
        } else if (std::isfinite(value)) {
            levels.least = std::min(levels.least, value);
            levels.greatest = std::max(levels.greatest, value);
        }
    }
    return levels;
}

}  // namespace

PixelFormat usual_pixel_format(const isa::DataType& element) {
    const std::size_t scalars = components_of(element).size();
    if (scalars == 3) return PixelFormat::rgb;
    return scalars == 4 ? PixelFormat::rgba : PixelFormat::grey;
}

std::size_t pixel_count(const Buffer& buffer, PixelFormat format) {
    const SampleLayout layout(buffer.element, format);
    return (layout.samples_in(buffer.bytes.size()) + layout.channels - 1) / layout.channels;
}

bool has_colour(const Picture& picture) {
    for (std::size_t pixel = 0; pixel < picture.pixels(); ++pixel) {
        const auto [red, green, blue, alpha] = rgba_at(picture, pixel);
        if (red != green || red != blue) return true;
    }
    return false;
}

Bytes to_elements(const Picture& picture, const isa::DataType& element, PixelFormat format, const std::string& path) {
    const SampleLayout layout(element, format);
    const std::size_t samples = picture.pixels() * layout.channels;
    const std::size_t each = layout.samples_in(element.size);
    if (samples % each != 0) {
        throw InputError({path},
                         fmt::format("the picture has {} samples, but each {} takes {}", samples, element.name, each));
    }
    const std::size_t size = samples / each * element.size;
    if (size > max_buffer_bytes) {
        throw InputError({path}, fmt::format("as {}, the picture takes {} bytes; a buffer may have at most {}",
                                             element.name, size, max_buffer_bytes));
    }
    Bytes bytes(size);
    for (std::size_t pixel = 0, i = 0; pixel < picture.pixels(); ++pixel) {
        std::array<std::uint32_t, 4> rgba = rgba_at(picture, pixel);
        if (format == PixelFormat::grey) rgba[0] = luma(rgba);
        for (std::size_t channel = 0; channel < layout.channels; ++channel, ++i) {
            const ScalarType type = layout.type(i);
            const Number value = value_of_sample(rgba.at(channel), picture.white, type);
            if (type == ScalarType::i16 && value > INT16_MAX) throw InputError({path}, *misfit(value, type));
            store_scalar(&bytes[layout.offset(i)], type, value);
        }
    }
    return bytes;
}

Drawing draw(const Buffer& buffer, PixelFormat format, std::uint32_t width) {
    const SampleLayout layout(buffer.element, format);
    const ScalarType type = layout.type(0);
    const Levels levels = levels_of(buffer, layout);
    // A ushort that holds an 8-bit picture would look black at 16 bits.
    const double wide_white = type == ScalarType::u16 && levels.greatest > 255 ? 65535 : 255;
    const double usual_white = is_float(type) ? 1 : wide_white;

    Drawing drawing;
    if (levels.least < 0 || levels.greatest > usual_white) {
        drawing.stretched = {std::min(levels.least, 0.0), std::max(levels.greatest, 0.0)};
    }
    const auto [black, white] = drawing.stretched.value_or(std::pair(0.0, usual_white));

    Picture& picture = drawing.picture;
    picture = {.width = width,
               .height = static_cast<std::uint32_t>((pixel_count(buffer, format) + width - 1) / width),
               .channels = std::min(layout.channels, levels.has_alpha ? 4U : 3U),
               .white = usual_white == 255 && !drawing.stretched ? 255U : 65535U};
    picture.samples.resize(picture.row_size() * picture.height);
    for (std::size_t i = 0; i < layout.samples_in(buffer.bytes.size()); ++i) {
        const std::size_t channel = i % layout.channels;
        if (channel >= picture.channels) continue;
        const double value = layout.load(buffer.bytes, i);
        const double share = channel == alpha_channel ? value / usual_white : (value - black) / (white - black);
        picture.set_sample(i / layout.channels * picture.channels + channel,
                           share > 0 ? std::lround(std::min(share, 1.0) * picture.white) : 0);
    }
    return drawing;
}

}  // namespace qpulab::runtime
