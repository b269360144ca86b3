#pragma once

#include <string>

#include "runtime/bench/results.h"

namespace qpulab::bench {

/// The tables, for a terminal.
[[nodiscard]] std::string to_text(const Results& results);

/// What went wrong in each run that failed. Runs that failed alike share a message.
[[nodiscard]] std::string failures_text(const Results& results);

/// A row for each run, ablations included.
[[nodiscard]] std::string to_csv(const Results& results);

/// One page, with no script and nothing to fetch.
[[nodiscard]] std::string to_html(const Results& results);

}  // namespace qpulab::bench
