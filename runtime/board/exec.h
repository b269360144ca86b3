#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "runtime/run.h"

namespace qpulab::board {

struct ExecOptions {
    std::vector<std::string> words;  ///< The program and its arguments.
    runtime::SimulationOptions simulation;
    std::filesystem::path libraries;  ///< The folder of the libraries to preload.
    std::optional<std::filesystem::path> capture_folder;
    bool output_to_standard_error = false;
    /// Told of each diagnostic, the first time that it is seen.
    std::function<void(const runtime::Diagnostic&)> on_diagnostic;
};

struct ExecResult {
    int status = 0;  ///< The program's; 128 and the signal's number, if one ended it.
    runtime::Report report;
    std::optional<std::filesystem::path> capture;  ///< None when nothing was launched.
};

/// Runs a Raspberry Pi host program against a virtual Pi. Call it from a process with one thread.
/// Throws InputError, with the program not started, when that cannot be done safely.
[[nodiscard]] ExecResult exec(const ExecOptions& options);

}  // namespace qpulab::board
