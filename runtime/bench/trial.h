#pragma once

// One run of a benchmark, judged.

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "runtime/bench/sweep.h"

namespace qpulab::bench {

struct Trial {
    std::filesystem::path path;  ///< Of a launch file or a capture.
    Settings settings;
    Conditions conditions;
    bool finds_floor = false;
};

/// The buffers that other runs of a launch must agree with, where the launch file expects none.
struct Reference {
    std::string description;  ///< Follows "compared with".
    std::vector<runtime::Buffer> buffers;
};

struct Outcome {
    Measurement measurement;
    std::vector<runtime::Buffer> buffers;
    std::string warnings;
    bool was_compiled = false;  ///< By our compiler, and so with passes to leave out.

    /// Nothing, if the run failed.
    [[nodiscard]] std::optional<Reference> as_reference(std::string description) &&;
};

/// Whatever goes wrong is a failed measurement, so that one launch cannot cost the others their results.
[[nodiscard]] Outcome run_trial(const Trial& trial, const std::optional<Reference>& reference = {});

/// Whether the launch file has an `[expect]` that judges its results.
[[nodiscard]] bool states_expectations(const std::filesystem::path& path);

/// The optional passes that do not run in a trial, which must be of a launch file that compiles.
[[nodiscard]] std::vector<std::string> passes_left_out(const Trial& trial);

}  // namespace qpulab::bench
