#pragma once

#include <QString>
#include <cstdint>
#include <string_view>

#include "runtime/debug/code_map.h"
#include "runtime/profile/profile.h"

namespace qpulab::gui {

[[nodiscard]] inline QString qt(std::string_view text) {
    return QString::fromUtf8(text.data(), static_cast<qsizetype>(text.size()));
}

/// `1,234,567`.
[[nodiscard]] QString with_commas(std::uint64_t number);
/// `987`, `12.3 k`, `4.50 M`.
[[nodiscard]] QString abbreviated(double number);
/// `+120 (+0.4%)`, or `no change`.
[[nodiscard]] QString change_from(std::uint64_t before, std::uint64_t after);
[[nodiscard]] QString percent(double fraction);
[[nodiscard]] QString hex(std::uint64_t number, int digits);
/// `01a8`.
[[nodiscard]] QString address_of(std::uint32_t instruction);
[[nodiscard]] QString file_name(const std::string& path);

/// In no more than `width` characters, unless it is an integer.
[[nodiscard]] QString fitted(runtime::Number value, isa::ScalarType type, int width = 10);

/// A line for the whole, and one for each cause.
[[nodiscard]] QString explain(const profile::Cost& cost, const profile::Cost& total);

/// For a tooltip or a label, which would take some text for markup.
[[nodiscard]] QString as_markup(const QString& text);

/// Without the `error: ` in front.
[[nodiscard]] QString reason_of(const std::exception& error);

}  // namespace qpulab::gui
