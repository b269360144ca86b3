#pragma once

// Where a texture's pixels lie in memory (Reference Guide, section 11; Mesa's vc4_tiling.c and vc4_resource.c).

#include <cstdint>

namespace qpulab::emulator {

/// One mip level of a texture.
class TextureLevel {
public:
    /// `pixel_bytes` is 1, 2, 4 or 8. Only the raster formats are not tiled.
    TextureLevel(std::uint32_t width, std::uint32_t height, std::uint32_t pixel_bytes, bool is_raster);

    [[nodiscard]] std::uint32_t offset_of(std::uint32_t x, std::uint32_t y) const;
    [[nodiscard]] std::uint32_t bytes() const { return padded_width_ * padded_height_ * pixel_bytes_; }

private:
    enum class Layout : std::uint8_t { raster, linear_tiles, t_tiles };

    [[nodiscard]] std::uint32_t micro_tile_number(std::uint32_t column, std::uint32_t row) const;

    std::uint32_t pixel_bytes_;
    /// Of a micro-tile, which is 64 bytes.
    std::uint32_t micro_width_;
    std::uint32_t micro_height_;
    Layout layout_ = Layout::raster;
    std::uint32_t padded_width_;
    std::uint32_t padded_height_;
};

}  // namespace qpulab::emulator
