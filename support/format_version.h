#pragma once

#include <fmt/core.h>

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace qpulab {

/// Why a release that reads versions 1 to `newest` of a format cannot open one of version `found`, if it cannot.
[[nodiscard]] inline std::optional<std::string> version_fault(std::string_view what, std::uint64_t found,
                                                              std::uint32_t newest) {
    if (found >= 1 && found <= newest) return std::nullopt;
    return fmt::format(
        "the {} has format version {}, {}", what, found,
        found == 0 ? "which never existed" : fmt::format("and this qpulab reads up to {}: upgrade it", newest));
}

}  // namespace qpulab
