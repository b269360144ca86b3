#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "runtime/bench/launches.h"
#include "runtime/bench/results.h"

namespace qpulab::bench {

/// The cycles of a saved run, by the name of each result. One that failed has none.
using Baseline = std::map<std::string, std::optional<Cycle>>;

inline constexpr double default_threshold = 1;

/// A percentage, with or without its sign. Throws InputError.
[[nodiscard]] double parse_threshold(const std::string& text);

/// Marks each result that takes more than `threshold` percent more cycles than in the baseline. A launch's name has as
/// many folders as its namesakes call for, so there it may have others; `launches` tell which, where they are known.
/// Returns a sentence on each result that may or may not be in the baseline, and so was not compared.
[[nodiscard]] std::vector<std::string> compare(Results& results, const std::vector<NamedLaunch>& launches,
                                               const Baseline& baseline, double threshold);

/// A shard may hold none but new launches. A whole run that matches nothing has the wrong file, and would always pass.
[[nodiscard]] bool compares_nothing(const Results& results, const Baseline& baseline);

}  // namespace qpulab::bench
