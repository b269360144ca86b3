#pragma once

// Between a picture's samples and a buffer's scalars.

#include <optional>
#include <string>

#include "runtime/data/buffer.h"
#include "runtime/data/picture.h"

namespace qpulab::runtime {

/// What a buffer's scalars are, in memory order. `packed` is the four bytes of RGBA in each 32-bit integer.
enum class PixelFormat : std::uint8_t { grey, rgb, rgba, packed };

/// RGB or RGBA for an element of three or four scalars, and grey for any other.
[[nodiscard]] PixelFormat usual_pixel_format(const isa::DataType& element);

[[nodiscard]] std::size_t pixel_count(const Buffer& buffer, PixelFormat format);

[[nodiscard]] bool has_colour(const Picture& picture);

/// Floats run from 0 to 1 and bytes from 0 to 255; wider integers take the samples as they are.
/// Throws InputError, naming `path`.
[[nodiscard]] Bytes to_elements(const Picture& picture, const isa::DataType& element, PixelFormat format,
                                const std::string& path);

struct Drawing {
    Picture picture;
    /// The values that black and white stand for, if the buffer's did not fit as they were.
    std::optional<std::pair<double, double>> stretched;
};

/// Black fills the last row. Alpha that is zero throughout is left out, since it would hide the picture.
[[nodiscard]] Drawing draw(const Buffer& buffer, PixelFormat format, std::uint32_t width);

}  // namespace qpulab::runtime
