#pragma once

// The tables and sentences that the terminal and the page both show.

#include <string>

#include "runtime/bench/results.h"
#include "runtime/report/table.h"

namespace qpulab::bench {

[[nodiscard]] runtime::Table results_table(const Results& results);

/// The passes whose absence changes one of the result's figures, the most valuable first.
[[nodiscard]] runtime::Table ablation_table(const Result& result);

[[nodiscard]] runtime::Table worth_table(const std::vector<PassWorth>& worths);

/// Which setting is best, and by how much.
[[nodiscard]] std::string sweep_verdict(const SweptLaunch& launch);

/// For results that have been compared with a baseline.
[[nodiscard]] std::string baseline_verdict(const Results& results);

/// `20 results, on pi2 at 250 MHz`.
[[nodiscard]] std::string heading_of(const Results& results);

}  // namespace qpulab::bench
