#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "runtime/data/scalars.h"

namespace qpulab::runtime {

inline constexpr std::uint64_t max_buffer_bytes = std::uint64_t{512} << 20;

/// A named array on the host.
struct Buffer {
    std::string name;
    isa::DataType element;
    Bytes bytes;

    [[nodiscard]] std::size_t count() const { return bytes.size() / element.size; }
};

/// A value passes when it is within any one of these. The default asks for equality.
struct Tolerance {
    std::uint64_t ulp = 0;  ///< Steps between neighbouring values of the type.
    double absolute = 0;
    double relative = 0;  ///< A fraction of the expected value.
    bool floats_only = false;
};

/// What two right builds of one kernel may differ by: a constant that is folded rounds otherwise than the chip.
inline constexpr Tolerance between_builds{.absolute = 1e-3, .relative = 1e-3, .floats_only = true};

/// Says how many scalars of `actual` differ from `expected`, which is as long, and shows the first few.
/// Padding is not compared. Zeros of either sign are equal, and so are all NaNs.
[[nodiscard]] std::optional<std::string> describe_difference(const Buffer& actual, const Bytes& expected,
                                                             const Tolerance& tolerance);

}  // namespace qpulab::runtime
