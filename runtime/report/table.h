#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace qpulab::runtime {

/// Rows of text, for a terminal or a page.
struct Table {
    enum class Align : std::uint8_t { left, right };

    struct Column {
        std::string heading;
        Align align = Align::right;
    };

    std::vector<Column> columns;
    std::vector<std::vector<std::string>> rows;  ///< A row may stop short.
};

/// Indented by two spaces, under its headings.
[[nodiscard]] std::string to_text(const Table& table);

/// A user's text with `?` for each control character, so that it cannot steer a terminal.
[[nodiscard]] std::string printable(std::string_view text);

/// One line of a report: a label, and its text in a column beside it.
[[nodiscard]] std::string labelled(std::string_view label, std::string_view text);

}  // namespace qpulab::runtime
