#pragma once

// The words written to vr_setup and vw_setup (Reference Guide, tables 32 to 37). The structs hold true counts:
// where the chip writes its largest count as 0, encode() and decode() convert.

#include <cstdint>

namespace qpulab::isa {

inline constexpr std::uint32_t vpm_rows = 64;  ///< All that a user program can address (erratum HW-2253).
inline constexpr std::uint32_t vpm_row_bytes = 64;

namespace detail {

constexpr std::uint32_t bits(std::uint32_t word, int lowest, int width) { return word >> lowest & ((1U << width) - 1); }
constexpr std::uint32_t place(std::uint32_t value, int lowest, int width) { return bits(value, 0, width) << lowest; }
constexpr std::uint32_t count(std::uint32_t word, int lowest, int width) {
    return bits(word, lowest, width) == 0 ? 1U << width : bits(word, lowest, width);
}

}  // namespace detail

enum class SetupKind : std::uint8_t { vpm, dma, dma_stride, undefined };

/// What a word written to vr_setup is: a VpmSetup, a VdrSetup or a VdrPitch.
[[nodiscard]] constexpr SetupKind read_setup_kind(std::uint32_t word) {
    if (word >> 28 == 9) return SetupKind::dma_stride;
    if (word >> 31 == 1) return SetupKind::dma;
    return word >> 30 == 0 ? SetupKind::vpm : SetupKind::undefined;
}

/// What a word written to vw_setup is: a VpmSetup, a VdwSetup or a VdwStride.
[[nodiscard]] constexpr SetupKind write_setup_kind(std::uint32_t word) {
    if (word >> 31 == 1) return word >> 30 == 3 ? SetupKind::dma_stride : SetupKind::dma;
    return word >> 30 == 0 ? SetupKind::vpm : SetupKind::undefined;
}

enum class VpmSize : std::uint8_t { bits8, bits16, bits32, reserved };

/// How a QPU's reads or writes of the `vpm` register walk through the VPM.
struct VpmSetup {
    std::uint32_t count = 16;  ///< Vectors to read, 1 to 16. Writes ignore it.
    std::uint32_t stride = 1;  ///< Added to `address` after each vector, 1 to 64.
    bool horizontal = true;
    bool laned = false;
    VpmSize size = VpmSize::bits32;
    std::uint32_t address = 0;  ///< The row or column, then the half (1 bit) or byte (2 bits) at narrow sizes.

    [[nodiscard]] constexpr std::uint32_t encode() const {
        using detail::place;
        return place(count, 20, 4) | place(stride, 12, 6) | place(horizontal, 11, 1) | place(laned, 10, 1) |
               place(static_cast<std::uint32_t>(size), 8, 2) | place(address, 0, 8);
    }

    [[nodiscard]] static constexpr VpmSetup decode(std::uint32_t word) {
        using detail::bits;
        return {.count = detail::count(word, 20, 4),
                .stride = detail::count(word, 12, 6),
                .horizontal = bits(word, 11, 1) != 0,
                .laned = bits(word, 10, 1) != 0,
                .size = static_cast<VpmSize>(bits(word, 8, 2)),
                .address = bits(word, 0, 8)};
    }

    bool operator==(const VpmSetup&) const = default;
};

/// The element width of a transfer, and the half or byte that it starts at.
struct DmaWidth {
    std::uint32_t mode = 0;  ///< 0 for 32 bits; 2 + half for 16; 4 + byte for 8. 1 is not defined.

    [[nodiscard]] static constexpr DmaWidth of(std::uint32_t bytes, std::uint32_t part = 0) {
        return {bytes == 4 ? 0 : 4 / bytes + part};
    }
    [[nodiscard]] constexpr std::uint32_t bytes() const { return mode >= 4 ? 1 : mode >= 2 ? 2 : 4; }
    [[nodiscard]] constexpr std::uint32_t part() const { return mode & (4 / bytes() - 1); }

    bool operator==(const DmaWidth&) const = default;
};

/// A transfer from memory to the VPM.
struct VdrSetup {
    static constexpr int row_length_shift = 20;
    static constexpr int y_shift = 4;

    DmaWidth width;
    std::uint32_t pitch_code = 3;   ///< Rows start 8 << pitch_code bytes apart in memory; 0 uses the VdrPitch.
    std::uint32_t row_length = 16;  ///< Elements in each memory row, 1 to 16.
    std::uint32_t rows = 1;         ///< 1 to 16.
    std::uint32_t vpm_pitch = 1;    ///< Added to `y` after each row, 1 to 16.
    bool vertical = false;
    std::uint32_t y = 0;
    std::uint32_t x = 0;

    [[nodiscard]] constexpr std::uint32_t encode() const {
        using detail::place;
        return 1U << 31 | place(width.mode, 28, 3) | place(pitch_code, 24, 4) | place(row_length, row_length_shift, 4) |
               place(rows, 16, 4) | place(vpm_pitch, 12, 4) | place(vertical, 11, 1) | place(y, y_shift, 7) |
               place(x, 0, 4);
    }

    [[nodiscard]] static constexpr VdrSetup decode(std::uint32_t word) {
        using detail::bits;
        return {.width = {bits(word, 28, 3)},
                .pitch_code = bits(word, 24, 4),
                .row_length = detail::count(word, row_length_shift, 4),
                .rows = detail::count(word, 16, 4),
                .vpm_pitch = detail::count(word, 12, 4),
                .vertical = bits(word, 11, 1) != 0,
                .y = bits(word, y_shift, 7),
                .x = bits(word, 0, 4)};
    }

    bool operator==(const VdrSetup&) const = default;
};

struct VdrPitch {
    /// The guide gives the field 13 bits, but py-videocore's sgemm needs 14. We take it to be as wide as a VdwStride.
    static constexpr std::uint32_t max_bytes = 0xffff;

    std::uint32_t bytes = 0;  ///< From the start of one memory row to the start of the next.

    [[nodiscard]] constexpr std::uint32_t encode() const { return 9U << 28 | (bytes & max_bytes); }
    [[nodiscard]] static constexpr VdrPitch decode(std::uint32_t word) { return {word & max_bytes}; }

    bool operator==(const VdrPitch&) const = default;
};

/// A transfer from the VPM to memory.
struct VdwSetup {
    static constexpr int units_shift = 23;
    static constexpr int depth_shift = 16;
    static constexpr int y_shift = 7;
    static constexpr int x_shift = 3;

    std::uint32_t units = 1;   ///< Memory rows, 1 to 128.
    std::uint32_t depth = 16;  ///< Elements in each, 1 to 128.
    bool laned = false;        ///< Must be false.
    bool horizontal = true;
    std::uint32_t y = 0;
    std::uint32_t x = 0;
    DmaWidth width;

    [[nodiscard]] constexpr std::uint32_t encode() const {
        using detail::place;
        return 2U << 30 | place(units, units_shift, 7) | place(depth, depth_shift, 7) | place(laned, 15, 1) |
               place(horizontal, 14, 1) | place(y, y_shift, 7) | place(x, x_shift, 4) | place(width.mode, 0, 3);
    }

    [[nodiscard]] static constexpr VdwSetup decode(std::uint32_t word) {
        using detail::bits;
        return {.units = detail::count(word, units_shift, 7),
                .depth = detail::count(word, depth_shift, 7),
                .laned = bits(word, 15, 1) != 0,
                .horizontal = bits(word, 14, 1) != 0,
                .y = bits(word, y_shift, 7),
                .x = bits(word, x_shift, 4),
                .width = {bits(word, 0, 3)}};
    }

    bool operator==(const VdwSetup&) const = default;
};

struct VdwStride {
    /// The guide gives the field 13 bits, but GPU_FFT needs 16 (vc4asm addendum).
    static constexpr std::uint32_t max_gap = 0xffff;

    std::uint32_t gap = 0;  ///< Bytes from the end of one memory row to the start of the next.
    bool block_mode = false;

    [[nodiscard]] constexpr std::uint32_t encode() const {
        return 3U << 30 | detail::place(block_mode, 16, 1) | (gap & max_gap);
    }
    [[nodiscard]] static constexpr VdwStride decode(std::uint32_t word) {
        return {.gap = word & max_gap, .block_mode = detail::bits(word, 16, 1) != 0};
    }

    bool operator==(const VdwStride&) const = default;
};

}  // namespace qpulab::isa
