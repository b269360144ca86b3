#pragma once

// Pieces of an HTML page. Each takes plain text, and escapes it.

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "runtime/report/table.h"

namespace qpulab::bench {

/// Okabe and Ito's colours, which stay apart under colour blindness.
enum class Colour : std::uint8_t { blue, orange, green, vermilion, purple, sky, yellow, grey };

/// Horizontal bars from zero, each of one or more stacked parts.
struct BarChart {
    struct Series {
        std::string name;
        Colour colour = Colour::blue;
    };

    struct Bar {
        std::string label;
        std::vector<double> parts;  ///< One for each series, or fewer. Only a bar with one part can be negative.
        std::string figure;         ///< Stands beside it.
    };

    std::string axis;
    std::string unit;            ///< Follows each number on the axis.
    std::vector<Series> series;  ///< With more than one, there is a legend.
    std::vector<Bar> bars;
    bool is_logarithmic = false;  ///< Bars then start at a power of ten, and none may be negative.
};

[[nodiscard]] std::string to_html(const BarChart& chart);
[[nodiscard]] std::string to_html(const runtime::Table& table);

/// `<tag>text</tag>`.
[[nodiscard]] std::string element(std::string_view tag, std::string_view text);

/// The whole document, round a body that is HTML already.
[[nodiscard]] std::string page(std::string_view title, std::string_view body);

}  // namespace qpulab::bench
