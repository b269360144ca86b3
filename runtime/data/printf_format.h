#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "isa/printf_buffer.h"

namespace qpulab::runtime {

struct PrintfArgument {
    isa::PrintfKind kind = isa::PrintfKind::int32;
    std::vector<std::uint64_t> components;  ///< The bits of each. There is at least one.
    /// Set for a pointer that the host can follow. Gives nothing if it leads to no memory.
    std::function<std::optional<std::string>()> read_string;
};

/// OpenCL C 1.2's `printf` (section 6.12.13). A conversion that is malformed, or whose argument is missing or of
/// another sort, is copied as it stands.
[[nodiscard]] std::string format_printf(std::string_view format, std::span<const PrintfArgument> arguments);

}  // namespace qpulab::runtime
