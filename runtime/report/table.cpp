#include "runtime/report/table.h"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>

namespace qpulab::runtime {
namespace {

using Row = std::vector<std::string>;

std::size_t characters_in(std::string_view utf8) {
    return std::ranges::count_if(utf8, [](unsigned char byte) { return (byte & 0xc0) != 0x80; });
}

}  // namespace

std::string to_text(const Table& table) {
    std::vector<Row> rows(1);
    for (const Table::Column& column : table.columns) rows[0].push_back(column.heading);
    rows.insert(rows.end(), table.rows.begin(), table.rows.end());

    std::vector<std::size_t> widths(table.columns.size());
    for (Row& row : rows) {
        for (std::size_t i = 0; i < row.size(); ++i) {
            row[i] = printable(row[i]);
            widths.at(i) = std::max(widths.at(i), characters_in(row[i]));
        }
    }
    std::string text;
    for (const Row& row : rows) {
        std::string line;
        for (std::size_t i = 0; i < row.size(); ++i) {
            const std::string padding(widths[i] - characters_in(row[i]), ' ');
            line += "  " + (table.columns[i].align == Table::Align::left ? row[i] + padding : padding + row[i]);
        }
        text += line.erase(line.find_last_not_of(' ') + 1) + '\n';
    }
    return text;
}

std::string printable(std::string_view text) {
    std::string result(text);
    std::ranges::replace_if(result, [](unsigned char c) { return std::iscntrl(c) != 0; }, '?');
    return result;
}

std::string labelled(std::string_view label, std::string_view text) { return fmt::format("  {:<14}{}\n", label, text); }

}  // namespace qpulab::runtime
