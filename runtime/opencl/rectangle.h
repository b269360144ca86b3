#pragma once

#include <array>
#include <cstddef>

namespace qpulab::opencl {

/// The bytes that one side of a transfer covers: slices of rows.
class Rectangle {
public:
    /// `size` bytes in one row. Throws CL_INVALID_VALUE if there are none.
    Rectangle(std::size_t offset, std::size_t size);
    /// As the API gives one: a pitch of 0 leaves no gaps. Throws CL_INVALID_VALUE.
    Rectangle(const std::size_t* origin, const std::size_t* region, std::size_t row_pitch, std::size_t slice_pitch);

    /// One past the offset of its last byte.
    [[nodiscard]] std::size_t end() const { return end_; }
    [[nodiscard]] std::size_t bytes() const { return region_[0] * rows(); }
    [[nodiscard]] bool shares_a_pitch_with(const Rectangle& other) const {
        return row_pitch_ == other.row_pitch_ || slice_pitch_ == other.slice_pitch_;
    }

    // The two rectangles have the same region, and each counts from its own base.
    static void copy(std::byte* target, const Rectangle& to, const std::byte* source, const Rectangle& from);
    [[nodiscard]] static bool overlap(std::size_t first_base, const Rectangle& first, std::size_t second_base,
                                      const Rectangle& second);

private:
    [[nodiscard]] std::size_t rows() const { return region_[1] * region_[2]; }
    [[nodiscard]] std::size_t start_of(std::size_t row) const {
        return start_ + row / region_[1] * slice_pitch_ + row % region_[1] * row_pitch_;
    }

    std::array<std::size_t, 3> region_{};
    std::size_t row_pitch_ = 0;
    std::size_t slice_pitch_ = 0;
    std::size_t start_ = 0;
    std::size_t end_ = 0;
};

}  // namespace qpulab::opencl
