#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>

#include "runtime/run.h"

namespace qpulab::opencl {

/// What the environment variables ask for. docs/opencl-device.md lists them.
struct Settings {
    runtime::SimulationOptions simulation;
    std::uint64_t memory_bytes = std::uint64_t{256} << 20;  ///< For buffers.
    bool reports = false;
    std::optional<std::filesystem::path> capture_folder;
    std::optional<std::string> captured_kernel;
};

/// Throws InputError, naming the variable, for a value that cannot be used.
[[nodiscard]] Settings read_settings();

}  // namespace qpulab::opencl
