#pragma once

// Results as JSON, both ways. The keys are public: add to them, but never rename or remove one.

#include <filesystem>
#include <string>
#include <string_view>

#include "runtime/bench/baseline.h"
#include "runtime/bench/results.h"

namespace qpulab::bench {

/// From the document that `run --json` prints. A run that failed loses its cycles and seconds.
[[nodiscard]] Measurement measurement_of(std::string_view report);
[[nodiscard]] Measurement without_floor(const Measurement& run);

[[nodiscard]] std::string to_json(const Results& results);

/// Reads what to_json() wrote, without any comparison with a baseline. Throws InputError.
[[nodiscard]] Results read_results(const std::filesystem::path& path);

/// Names and cycles alone, a line for each, for keeping under version control.
[[nodiscard]] std::string to_baseline_json(const Results& results);

/// Reads what to_json() or to_baseline_json() wrote. Throws InputError.
[[nodiscard]] Baseline read_baseline(const std::filesystem::path& path);

/// As it will read back from a document: with U+FFFD for bytes that are not UTF-8.
[[nodiscard]] std::string as_utf8(const std::string& text);

}  // namespace qpulab::bench
