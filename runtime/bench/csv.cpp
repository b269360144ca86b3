// RFC 4180.

#include <fmt/format.h>

#include <algorithm>

#include "runtime/bench/output.h"

namespace qpulab::bench {
namespace {

using Fields = std::vector<std::string>;

/// A spreadsheet runs a field that starts like a formula, quoted or not, unless an apostrophe comes first.
std::string text_field(const std::string& text) {
    if (text.empty()) return "";
    const std::size_t start = text.find_first_not_of(" \t\r\n");
    const bool is_formula = start != 0 || std::string_view("=+-@").find(text[start]) != std::string_view::npos;
    std::string field = is_formula ? "\"'" : "\"";
    for (const char c : text) field.append(c == '"' ? 2 : 1, c);
    return field + '"';
}

std::string value_field(const std::string& value) {
    const std::size_t digits = value.starts_with('-') ? 1 : 0;
    const bool is_number = value.size() > digits && value.find_first_not_of("0123456789", digits) == std::string::npos;
    return is_number ? value : text_field(value);
}

std::string line_of(const Fields& fields) { return fmt::format("{}\r\n", fmt::join(fields, ",")); }

Fields figure_headings() {
    Fields headings{"cycles",
                    "seconds",
                    "executed_instructions",
                    "code_instructions",
                    "spills",
                    "peak_a",
                    "peak_b",
                    "peak_accumulators",
                    "limit",
                    "floor",
                    "issuing",
                    "idle"};
    for (std::size_t i = 0; i < emulator::stall_count; ++i) {
        headings.push_back(fmt::format("stall_{}", name(static_cast<emulator::Stall>(i))));
    }
    return headings;
}

Fields figure_fields(const Figures& figures) {
    using std::to_string;
    const auto& peak = figures.peak_registers;
    Fields fields{to_string(figures.cycles),
                  fmt::format("{}", figures.seconds),
                  to_string(figures.executed),
                  to_string(figures.code),
                  to_string(figures.spills),
                  peak ? to_string(peak->a) : "",
                  peak ? to_string(peak->b) : "",
                  peak ? to_string(peak->accumulators) : "",
                  figures.bound ? text_field(figures.bound->limit) : "",
                  figures.bound ? to_string(figures.bound->floor) : "",
                  to_string(figures.issuing),
                  to_string(figures.idle)};
    for (const Cycle clocks : figures.stalls) fields.push_back(to_string(clocks));
    return fields;
}

std::string row_of(const Result& result, const std::string& pass, const Measurement& run, const Fields& keys) {
    Fields fields{text_field(result.name()), text_field(result.launch), text_field(pass),
                  run.figures ? "true" : "false"};
    std::ranges::move(run.figures ? figure_fields(*run.figures) : Fields(figure_headings().size()),
                      std::back_inserter(fields));
    fields.push_back(result.baseline && pass.empty() ? std::to_string(result.baseline->cycles) : "");
    fields.push_back(text_field(run.failure));
    for (const std::string& key : keys) {
        const auto setting = std::ranges::find(result.settings, key, &Settings::value_type::first);
        fields.push_back(setting == result.settings.end() ? "" : value_field(setting->second));
    }
    return line_of(fields);
}

}  // namespace

std::string to_csv(const Results& results) {
    Fields keys;
    for (const Result& result : results.results) {
        for (const auto& [key, value] : result.settings) {
            if (std::ranges::find(keys, key) == keys.end()) keys.push_back(key);
        }
    }
    Fields headings{"name", "launch", "without", "passed"};
    std::ranges::move(figure_headings(), std::back_inserter(headings));
    headings.insert(headings.end(), {"baseline_cycles", "error"});
    for (const std::string& key : keys) headings.push_back(text_field("sweep_" + key));

    std::string text = line_of(headings);
    for (const Result& result : results.results) {
        text += row_of(result, "", result.run, keys);
        if (!result.ablation) continue;
        for (const auto& [pass, run] : *result.ablation) text += row_of(result, pass, run, keys);
    }
    return text;
}

}  // namespace qpulab::bench
