#include "runtime/opencl/rectangle.h"

#include <algorithm>
#include <cstring>

#include "runtime/opencl/cl.h"

namespace qpulab::opencl {
namespace {

/// `start + count * pitch`. Throws CL_INVALID_VALUE where that would wrap round.
std::size_t stepped(std::size_t start, std::size_t count, std::size_t pitch) {
    std::size_t result = 0;
    require(!__builtin_mul_overflow(count, pitch, &result) && !__builtin_add_overflow(start, result, &result),
            CL_INVALID_VALUE);
    return result;
}

}  // namespace

Rectangle::Rectangle(std::size_t offset, std::size_t size)
    : region_{size, 1, 1}, start_(offset), end_(stepped(offset, size, 1)) {
    require(size != 0, CL_INVALID_VALUE);
}

Rectangle::Rectangle(const std::size_t* origin, const std::size_t* region, std::size_t row_pitch,
                     std::size_t slice_pitch) {
    require(origin != nullptr && region != nullptr, CL_INVALID_VALUE);
    std::copy_n(region, region_.size(), region_.begin());
    require(std::ranges::count(region_, 0) == 0, CL_INVALID_VALUE);
    row_pitch_ = row_pitch != 0 ? row_pitch : region_[0];
    const std::size_t full_slice = stepped(0, region_[1], row_pitch_);
    slice_pitch_ = slice_pitch != 0 ? slice_pitch : full_slice;
    require(row_pitch_ >= region_[0] && slice_pitch_ >= full_slice, CL_INVALID_VALUE);
    start_ = stepped(stepped(origin[0], origin[1], row_pitch_), origin[2], slice_pitch_);
    end_ = stepped(stepped(stepped(start_, region_[0], 1), region_[1] - 1, row_pitch_), region_[2] - 1, slice_pitch_);
}

void Rectangle::copy(std::byte* target, const Rectangle& to, const std::byte* source, const Rectangle& from) {
    // A buffer that uses the host's memory may be read into that same memory.
    for (std::size_t row = 0; row < to.rows(); ++row)
        std::memmove(target + to.start_of(row), source + from.start_of(row), to.region_[0]);
}

bool Rectangle::overlap(std::size_t first_base, const Rectangle& first, std::size_t second_base,
                        const Rectangle& second) {
    const std::size_t width = first.region_[0];
    for (std::size_t i = 0, j = 0; i < first.rows() && j < second.rows();) {
        const std::size_t one = first_base + first.start_of(i);
        const std::size_t other = second_base + second.start_of(j);
        if (one < other + width && other < one + width) return true;
        ++(one < other ? i : j);
    }
    return false;
}

}  // namespace qpulab::opencl
