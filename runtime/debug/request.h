#pragma once

// What a user has opened, and with which options.

#include <filesystem>
#include <optional>
#include <string>

#include "runtime/file_kinds.h"
#include "runtime/flags.h"
#include "runtime/launch/launch_file.h"

namespace qpulab::debug {

struct Request {
    std::filesystem::path path;              ///< Of a launch file or a capture.
    std::optional<std::string> launch_text;  ///< Stands for the launch file, which then need not exist.
    compiler::Options compilation;
    runtime::SimulationFlags simulation;
    std::size_t captured_launch = 1;

    [[nodiscard]] bool is_capture() const { return runtime::is_capture(path); }
    [[nodiscard]] runtime::LaunchFile launch_file() const;

    /// Outweighs the launch file's level, and forgets the switches.
    void set_level(int level);
    void switch_pass(const std::string& name, bool is_on);
    /// Away from what the level gives.
    [[nodiscard]] bool is_switched(const std::string& name) const;
    void forget_switches();
};

/// The file itself, if it is a launch file or a capture; or else the launch file of the same name beside it, if that
/// runs it.
[[nodiscard]] std::optional<std::filesystem::path> launch_for(const std::filesystem::path& file);

}  // namespace qpulab::debug
