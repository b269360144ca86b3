#pragma once

// Pictures as files hold them: PNG, and Netpbm's PGM and PPM.

#include <cstdint>
#include <string>
#include <string_view>

#include "runtime/data/scalars.h"

namespace qpulab::runtime {

inline constexpr std::uint64_t max_picture_pixels = std::uint64_t{8192} * 8192;

struct Picture {
    std::uint32_t width = 0;
    std::uint32_t height = 0;
    std::uint32_t channels = 1;  ///< Grey, grey and alpha, RGB or RGBA.
    std::uint32_t white = 255;   ///< The greatest sample.
    Bytes samples;               ///< Row by row from the top. Wide ones are big-endian, as in both formats.

    [[nodiscard]] std::size_t pixels() const { return std::size_t{width} * height; }
    [[nodiscard]] std::size_t sample_size() const { return white > 255 ? 2 : 1; }
    [[nodiscard]] std::size_t row_size() const { return sample_size() * channels * width; }

    [[nodiscard]] std::uint32_t sample(std::size_t index) const {
        return sample_size() == 1 ? samples[index] : samples[2 * index] << 8 | samples[2 * index + 1];
    }

    void set_sample(std::size_t index, std::uint32_t value) {
        samples[sample_size() * index] = value >> 8;
        samples[sample_size() * (index + 1) - 1] = value;
    }

    bool operator==(const Picture&) const = default;
};

/// Throws InputError, naming `path`, unless a picture may have this size.
void check_picture_size(std::uint64_t width, std::uint64_t height, const std::string& path);

/// Whether the name is a picture's. Other files are raw bytes, whatever they begin with.
[[nodiscard]] bool is_picture_name(const std::string& path);
/// By how its contents begin.
[[nodiscard]] bool is_picture(std::string_view file);

/// Tells the format by the contents. Palettes are looked up, and gamma and colour profiles are not applied.
/// Throws InputError, naming `path`.
[[nodiscard]] Picture decode_picture(std::string_view file, const std::string& path);

[[nodiscard]] Picture decode_png(std::string_view file, const std::string& path);
[[nodiscard]] std::string encode_png(const Picture& picture);

[[nodiscard]] Picture decode_netpbm(std::string_view file, const std::string& path);
/// PGM for grey and PPM for colour. Neither has alpha.
[[nodiscard]] std::string encode_netpbm(const Picture& picture);

}  // namespace qpulab::runtime
