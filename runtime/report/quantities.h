#pragma once

// Numbers as every report prints them.

#include <cstdint>
#include <string>

namespace qpulab::runtime {

/// `12.0 KiB`.
[[nodiscard]] std::string format_bytes(std::uint64_t bytes);

/// `1,234,567`.
[[nodiscard]] std::string with_commas(std::uint64_t number);

/// `49.4 us`.
[[nodiscard]] std::string format_seconds(double seconds);

/// `1 launch`, `2,000 launches`.
[[nodiscard]] std::string count_of(std::uint64_t number, const std::string& noun);

/// 0, if the whole is.
[[nodiscard]] constexpr double share_of(double part, double whole) { return whole == 0 ? 0 : part / whole; }

/// `12.5%`.
[[nodiscard]] std::string format_share(double part, double whole);

/// `+12.5%` from `before` to `after`, with as many decimals as show that there is a change; `0%` if there is none.
[[nodiscard]] std::string format_change(double before, double after);

}  // namespace qpulab::runtime
