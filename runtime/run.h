#pragma once

// From a launch file to a report.

#include <filesystem>
#include <functional>
#include <vector>

#include "compiler/options.h"
#include "runtime/launch/launch_file.h"
#include "runtime/simulation.h"

namespace qpulab::runtime {

[[nodiscard]] PreparedLaunch prepare_launch(const LaunchFile& launch, const isa::Program& program,
                                            const SimulationOptions& options);

/// Loads the launch's source, prepares and finishes. Throws InputError; a kernel's failure is in the report.
[[nodiscard]] RunResult run_launch(const LaunchFile& launch, const compiler::Options& compilation = {},
                                   const SimulationOptions& simulation = {},
                                   const std::function<void(const PreparedLaunch&)>& on_prepared = {});

/// `folder/<name>.npy`.
[[nodiscard]] std::filesystem::path saved_path(const Buffer& buffer, const std::filesystem::path& folder);

/// Writes each buffer to its saved_path().
void save_buffers(const std::vector<Buffer>& buffers, const std::filesystem::path& folder);

}  // namespace qpulab::runtime
