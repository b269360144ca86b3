#include "runtime/report/quantities.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace qpulab::runtime {

std::string format_bytes(std::uint64_t bytes) {
    if (bytes < 1024) return fmt::format("{} B", bytes);
    if (bytes < (1U << 20)) return fmt::format("{:.1f} KiB", share_of(bytes, 1024));
    return fmt::format("{:.1f} MiB", share_of(bytes, 1U << 20));
}

std::string with_commas(std::uint64_t number) {
    return number < 1000 ? std::to_string(number) : fmt::format("{},{:03}", with_commas(number / 1000), number % 1000);
}

std::string format_seconds(double seconds) {
    if (seconds < 1e-3) return fmt::format("{:.1f} us", seconds * 1e6);
    if (seconds < 1) return fmt::format("{:.3f} ms", seconds * 1e3);
    return fmt::format("{:.3f} s", seconds);
}

std::string count_of(std::uint64_t number, const std::string& noun) {
    return fmt::format("{} {}{}", with_commas(number), noun, number == 1 ? "" : noun.ends_with("ch") ? "es" : "s");
}

std::string format_share(double part, double whole) { return fmt::format("{:.1f}%", share_of(100 * part, whole)); }

std::string format_change(double before, double after) {
    if (before == after) return "0%";
    if (before == 0) return "from 0";
    const double percent = 100 * (after - before) / before;
    const int decimals = std::max(1, static_cast<int>(std::ceil(-std::log10(std::abs(percent)))));
    return fmt::format("{:+.{}f}%", percent, decimals);
}

}  // namespace qpulab::runtime
