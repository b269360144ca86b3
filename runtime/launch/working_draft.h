#pragma once

#include <filesystem>

#include "runtime/launch/draft.h"
#include "runtime/report/report.h"

namespace qpulab::runtime {

struct TriedDraft {
    Draft draft;
    Report report;  ///< Of running it.
};

/// Runs one guess after another, and gives the first that draws no diagnostic; failing that, the first that draws no
/// error; failing that, the first. `source` and `options` are as they will stand in the launch file at `path`.
/// Throws InputError if no guess can be launched at all.
[[nodiscard]] TriedDraft find_working_draft(const isa::Kernel& kernel, const std::filesystem::path& source,
                                            const std::string& options, const std::filesystem::path& path);

}  // namespace qpulab::runtime
