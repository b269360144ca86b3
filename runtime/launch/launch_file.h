#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "runtime/dispatch/plan.h"
#include "runtime/launch/setting.h"

namespace qpulab::runtime {

inline constexpr std::uintmax_t max_launch_file_bytes = std::uintmax_t{8} << 20;

/// A launch file, checked as far as it can be without the kernel's signature.
struct LaunchFile {
    std::filesystem::path folder;  ///< What the paths in the file are relative to.
    std::filesystem::path source;
    std::optional<std::filesystem::path> replaced_source;  ///< The file's own, when `source` stands in for it.
    std::optional<std::string> kernel;
    std::vector<std::string> options;  ///< One word each.
    std::optional<Range> range;        ///< Assembly has none.
    std::optional<std::uint32_t> qpus;
    Setting settings;  ///< The whole file.

    /// `[args]` or `[expect]`; empty when the file has no such table.
    [[nodiscard]] const Setting& table(std::string_view name) const;

    /// Throws an InputError at `key`, or at the file when it has no such key.
    [[noreturn]] void fail_at(std::string_view key, std::string_view message) const;
};

[[nodiscard]] LaunchFile read_launch_file(const std::filesystem::path& path);

/// `path` names the text in messages, and need not exist.
[[nodiscard]] LaunchFile parse_launch_file(std::string_view text, const std::filesystem::path& path);

}  // namespace qpulab::runtime
