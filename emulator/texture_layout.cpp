#include "emulator/texture_layout.h"

#include <array>
#include <bit>

namespace qpulab::emulator {
namespace {

constexpr std::uint32_t micro_tile_bytes = 64;
/// In micro-tiles.
constexpr std::uint32_t sub_tile_side = 4;
constexpr std::uint32_t tile_side = 8;

constexpr std::uint32_t round_up(std::uint32_t size, std::uint32_t unit) { return (size + unit - 1) / unit * unit; }

}  // namespace

TextureLevel::TextureLevel(std::uint32_t width, std::uint32_t height, std::uint32_t pixel_bytes, bool is_raster)
    : pixel_bytes_(pixel_bytes),
      micro_width_(pixel_bytes == 1 ? 8 : 16 / pixel_bytes),
      micro_height_(pixel_bytes == 1 ? 8 : 4),
      padded_width_(std::bit_ceil(width)),  // Erratum HW-2898.
      padded_height_(height) {
    if (is_raster) return;
    // This is Mesa's limit; the guide puts it at a whole tile.
    const bool is_small = width <= sub_tile_side * micro_width_ || height <= sub_tile_side * micro_height_;
    layout_ = is_small ? Layout::linear_tiles : Layout::t_tiles;
    padded_width_ = round_up(width, micro_width_ * (is_small ? 1 : tile_side));
    padded_height_ = round_up(height, micro_height_ * (is_small ? 1 : tile_side));
}

std::uint32_t TextureLevel::offset_of(std::uint32_t x, std::uint32_t y) const {
    if (layout_ == Layout::raster) return (y * padded_width_ + x) * pixel_bytes_;
    const std::uint32_t pixel = y % micro_height_ * micro_width_ + x % micro_width_;
    return micro_tile_number(x / micro_width_, y / micro_height_) * micro_tile_bytes + pixel * pixel_bytes_;
}

std::uint32_t TextureLevel::micro_tile_number(std::uint32_t column, std::uint32_t row) const {
    const std::uint32_t columns = padded_width_ / micro_width_;
    if (layout_ == Layout::linear_tiles) return row * columns + column;

    // Odd rows of tiles run from right to left, and start each tile at its opposite corner.
    const std::uint32_t tiles_across = columns / tile_side;
    const bool is_odd_row = row / tile_side % 2 != 0;
    const std::uint32_t tile =
        row / tile_side * tiles_across + (is_odd_row ? tiles_across - 1 - column / tile_side : column / tile_side);
    constexpr std::array<std::array<std::uint32_t, 2>, 2> order{{{0, 3}, {1, 2}}};
    const std::uint32_t sub_tile = order[row / sub_tile_side % 2][column / sub_tile_side % 2] ^ (is_odd_row ? 2 : 0);
    return ((tile * 4 + sub_tile) * sub_tile_side + row % sub_tile_side) * sub_tile_side + column % sub_tile_side;
}

}  // namespace qpulab::emulator
