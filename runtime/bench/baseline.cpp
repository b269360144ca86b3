#include "runtime/bench/baseline.h"

#include <fmt/core.h>

#include <charconv>
#include <cmath>

#include "support/error.h"

namespace qpulab::bench {

double parse_threshold(const std::string& text) {
    const char* const end = text.data() + text.size() - (text.ends_with('%') ? 1 : 0);
    double percent = 0;
    const auto [stop, error] = std::from_chars(text.data(), end, percent);
    if (error != std::errc{} || stop != end || !std::isfinite(percent) || percent < 0) {
        throw InputError(fmt::format("--threshold takes a percentage, such as 2 or 0.5%, not '{}'", text));
    }
    return percent;
}

void compare(Results& results, const Baseline& baseline, double threshold) {
    results.threshold = threshold;
    for (Result& result : results.results) {
        const auto saved = baseline.find(result.name());
        if (saved == baseline.end() || !saved->second) continue;
        const auto before = static_cast<double>(*saved->second);
        const double growth = result.run.figures ? static_cast<double>(result.run.figures->cycles) - before : 0;
        result.baseline = {.cycles = *saved->second, .regressed = 100 * growth > threshold * before};
    }
}

}  // namespace qpulab::bench
