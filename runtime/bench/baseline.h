#pragma once

#include <map>
#include <optional>
#include <string>

#include "runtime/bench/results.h"

namespace qpulab::bench {

/// The cycles of a saved run, by the name of each result. One that failed has none.
using Baseline = std::map<std::string, std::optional<Cycle>>;

inline constexpr double default_threshold = 1;

/// A percentage, with or without its sign. Throws InputError.
[[nodiscard]] double parse_threshold(const std::string& text);

/// Marks each result that takes more than `threshold` percent more cycles than its namesake.
void compare(Results& results, const Baseline& baseline, double threshold);

}  // namespace qpulab::bench
