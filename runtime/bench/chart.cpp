// Charts are boxes placed by CSS, so that the browser fits labels of any length and script.

#include "runtime/bench/chart.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numeric>

namespace qpulab::bench {
namespace {

constexpr std::string_view style = R"(
:root { color-scheme: light dark; --ink: #1c2128; --soft: #59636e; --rule: #d8dee4; --paper: #fff; --band: #f4f6f8; }
@media (prefers-color-scheme: dark) {
  :root { --ink: #e6edf3; --soft: #9da7b1; --rule: #363d46; --paper: #12161b; --band: #1b2129; }
}
body { font: 14px/1.45 system-ui, sans-serif; color: var(--ink); background: var(--paper);
       max-width: 1080px; margin: 32px auto; padding: 0 24px; font-variant-numeric: tabular-nums; }
h1 { font-size: 24px; margin: 0; }
h2 { font-size: 18px; margin: 36px 0 8px; padding-bottom: 4px; border-bottom: 1px solid var(--rule); }
h3 { font-size: 14px; margin: 20px 0 4px; }
h1, h3, p, summary { overflow-wrap: anywhere; }
p { color: var(--soft); margin: 4px 0 12px; }
strong { display: block; margin: 8px 0; padding: 8px 12px; background: var(--band); border-left: 4px solid #d55e00; }
pre { background: var(--band); padding: 8px 12px; margin: 0; white-space: pre-wrap; overflow-wrap: anywhere; }
summary { cursor: pointer; padding: 2px 0; }
.scroll { overflow-x: auto; margin: 8px 0 16px; }
table { border-collapse: collapse; }
th, td { padding: 3px 12px; text-align: right; white-space: nowrap; }
th { color: var(--soft); font-weight: 600; border-bottom: 1px solid var(--rule); }
tbody tr:nth-child(even) { background: var(--band); }
.left { text-align: left; }
.chart { display: grid; grid-template-columns: fit-content(35%) 1fr max-content; column-gap: 16px; margin: 8px 0 16px;
         align-items: center; print-color-adjust: exact; }
.label { text-align: right; overflow-wrap: anywhere; }
.figure { text-align: right; color: var(--soft); }
.track { position: relative; align-self: stretch; min-height: 22px; border-right: 1px solid var(--rule);
         background-image: linear-gradient(to right, var(--rule) 1px, transparent 1px); }
.track i { position: absolute; top: calc(50% - 7px); height: 14px; min-width: 1px; }
.ticks { grid-column: 2; position: relative; height: 20px; border-top: 1px solid var(--soft); }
.ticks span { position: absolute; transform: translateX(-50%); white-space: nowrap; }
.axis { grid-column: 2; text-align: center; }
.ticks, .axis, .legend { color: var(--soft); font-size: 12px; }
.legend { grid-column: 2 / 4; display: flex; flex-wrap: wrap; gap: 2px 16px; margin-bottom: 6px; }
.legend i { display: inline-block; width: 10px; height: 10px; margin-right: 5px; }
.c0 { background: #0072b2; } .c1 { background: #e69f00; } .c2 { background: #009e73; } .c3 { background: #d55e00; }
.c4 { background: #cc79a7; } .c5 { background: #56b4e9; } .c6 { background: #f0e442; } .c7 { background: #a8b0b8; }
)";

std::string escaped(std::string_view text) {
    std::string html;
    for (const char c : text) {
        const bool is_special = std::string_view("&<>\"'").find(c) != std::string_view::npos;
        html += is_special ? fmt::format("&#{};", static_cast<int>(c)) : std::string(1, c);
    }
    return html;
}

double length_of(const BarChart::Bar& bar) { return std::accumulate(bar.parts.begin(), bar.parts.end(), 0.0); }

/// Ticks numbered from `first` to `last`: powers of ten, or else multiples of 1, 2 or 5 times a power of ten.
class Scale {
public:
    explicit Scale(const BarChart& chart) : is_logarithmic_(chart.is_logarithmic) {
        double low = 0;
        double high = 0;
        double least_part = INFINITY;
        for (const BarChart::Bar& bar : chart.bars) {
            low = std::min(low, length_of(bar));
            high = std::max(high, length_of(bar));
            const auto part = std::ranges::find_if(bar.parts, [](double length) { return length > 0; });
            if (part != bar.parts.end()) least_part = std::min(least_part, *part);
        }
        if (low == high) high = 1;
        if (!is_logarithmic_) step_ = step_for(high - low);
        constexpr double slack = 1e-9;  // shares that add up to 100 must not ask for another step
        first = static_cast<int>(
            std::floor(is_logarithmic_ ? in_ticks(std::min(least_part, high)) - slack : in_ticks(low) + slack));
        last = static_cast<int>(std::ceil(in_ticks(high) - slack));
    }

    [[nodiscard]] double value_at(int tick) const { return is_logarithmic_ ? std::pow(10, tick) : tick * step_; }

    /// In percent of the axis.
    [[nodiscard]] double position(double value) const { return std::max(0.0, in_ticks(value) - first) * spacing(); }
    [[nodiscard]] double spacing() const { return 100.0 / (last - first); }

    int first = 0;
    int last = 1;

private:
    static double step_for(double span) {
        constexpr double most_steps = 7;
        const double power = std::pow(10, std::floor(std::log10(span / most_steps)));
        for (const double factor : {1, 2, 5}) {
            if (factor * power * most_steps >= span) return factor * power;
        }
        return 10 * power;
    }

    [[nodiscard]] double in_ticks(double value) const { return is_logarithmic_ ? std::log10(value) : value / step_; }

    bool is_logarithmic_;
    double step_ = 1;
};

std::string short_number(double value) {
    if (std::abs(value) >= 1e6) return fmt::format("{:g}M", value / 1e6);
    return std::abs(value) >= 1e3 ? fmt::format("{:g}k", value / 1e3) : fmt::format("{:g}", value);
}

std::string legend_html(const BarChart& chart) {
    std::string html;
    for (std::size_t i = 0; i < chart.series.size(); ++i) {
        const auto shows = [&](const BarChart::Bar& bar) { return i < bar.parts.size() && bar.parts[i] != 0; };
        if (std::ranges::none_of(chart.bars, shows)) continue;
        html += fmt::format(R"(<span><i class="c{}"></i>{}</span>)", static_cast<int>(chart.series[i].colour),
                            escaped(chart.series[i].name));
    }
    return chart.series.size() > 1 ? R"(<div class="legend">)" + html + "</div>\n" : "";
}

std::string bar_html(const BarChart& chart, const BarChart::Bar& bar, const Scale& scale) {
    std::string boxes;
    double start = std::min(0.0, length_of(bar));
    for (std::size_t i = 0; i < bar.parts.size(); ++i) {
        if (bar.parts[i] == 0) continue;
        const BarChart::Series& series = chart.series.at(i);
        boxes += fmt::format(R"(<i class="c{}" style="left:{:.2f}%;width:{:.2f}%" title="{}"></i>)",
                             static_cast<int>(series.colour), scale.position(start),
                             scale.position(start + std::abs(bar.parts[i])) - scale.position(start),
                             escaped(fmt::format("{}: {}{}", series.name, short_number(bar.parts[i]), chart.unit)));
        start += bar.parts[i];
    }
    return fmt::format(R"(<div class="label">{}</div><div class="track" style="background-size:{:.4f}% 100%">{}</div>)"
                       R"(<div class="figure">{}</div>)"
                       "\n",
                       escaped(bar.label), scale.spacing(), boxes, escaped(bar.figure));
}

std::string row_html(const runtime::Table& table, std::string_view tag, const std::vector<std::string>& cells) {
    std::string html = "<tr>";
    for (std::size_t i = 0; i < table.columns.size(); ++i) {
        const bool is_left = table.columns[i].align == runtime::Table::Align::left;
        html += fmt::format("<{0}{1}>{2}</{0}>", tag, is_left ? R"( class="left")" : "",
                            i < cells.size() ? escaped(cells[i]) : "");
    }
    return html + "</tr>\n";
}

}  // namespace

std::string to_html(const BarChart& chart) {
    const Scale scale(chart);
    std::string html = "<div class=\"chart\">\n" + legend_html(chart);
    for (const BarChart::Bar& bar : chart.bars) html += bar_html(chart, bar, scale);
    html += R"(<div class="ticks">)";
    for (int tick = scale.first; tick <= scale.last; ++tick) {
        html += fmt::format(R"(<span style="left:{:.2f}%">{}</span>)", scale.position(scale.value_at(tick)),
                            escaped(short_number(scale.value_at(tick)) + chart.unit));
    }
    return html + fmt::format("</div><div class=\"axis\">{}</div></div>\n", escaped(chart.axis));
}

std::string to_html(const runtime::Table& table) {
    std::vector<std::string> headings;
    headings.reserve(table.columns.size());
    for (const runtime::Table::Column& column : table.columns) headings.push_back(column.heading);
    std::string html = R"(<div class="scroll"><table><thead>)" + row_html(table, "th", headings) + "</thead><tbody>\n";
    for (const std::vector<std::string>& row : table.rows) html += row_html(table, "td", row);
    return html + "</tbody></table></div>\n";
}

std::string element(std::string_view tag, std::string_view text) {
    return fmt::format("<{0}>{1}</{0}>\n", tag, escaped(text));
}

std::string page(std::string_view title, std::string_view body) {
    return fmt::format(R"(<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
{}<style>{}</style>
</head>
<body>
{}{}</body>
</html>
)",
                       element("title", title), style, element("h1", title), body);
}

}  // namespace qpulab::bench
