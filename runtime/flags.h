#pragma once

// What the options that `qpulab` and `qpulab-gui` share mean, free of the libraries that parse them.

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "compiler/options.h"

namespace qpulab::runtime {

struct Capture;
struct SimulationOptions;

/// The choices of `--lanes` and `--loads`, in the order of their enumerations.
inline const std::vector<std::string> lane_use_names{"auto", "items", "vector"};
inline const std::vector<std::string> load_path_names{"auto", "tmu", "dma"};

struct CompileFlags {
    std::optional<int> level;
    std::vector<std::string> definitions;
    std::vector<std::string> include_folders;
    compiler::Options rest;

    /// The level is among the build options, where it outweighs a launch file's.
    [[nodiscard]] compiler::Options options() const;
};

/// What is not given is as usual for a launch file, and as it was recorded for a capture.
struct SimulationFlags {
    std::optional<std::string> board;
    std::optional<std::uint32_t> qpus;
    bool untimed = false;
    std::optional<std::uint64_t> max_cycles;
    bool check = false;
    std::optional<std::uint32_t> jitter;

    /// Throws InputError if there is no such board.
    [[nodiscard]] SimulationOptions options() const;
};

/// The capture, with what the flags give in place of its own settings. The checks cannot apply to one. Throws
/// InputError.
[[nodiscard]] Capture read_capture(const std::filesystem::path& path, const SimulationFlags& flags);

/// The `-D` and `-I` among build options, as the `options` of a launch file that lies in `folder`.
[[nodiscard]] std::string launch_file_options(const compiler::Options& options, const std::filesystem::path& folder);

}  // namespace qpulab::runtime
