#pragma once

// The .qcap format, which docs/captures.md describes.

#include <string>
#include <string_view>
#include <vector>

#include "runtime/capture/gpu.h"

namespace qpulab::runtime {

inline constexpr std::string_view capture_extension = ".qcap";

struct Capture {
    std::string program;  ///< The host program's name.
    emulator::Board board;
    emulator::MachineOptions options;
    std::vector<Action> actions;

    [[nodiscard]] std::size_t launch_count() const;
};

/// What an action adds to a file.
[[nodiscard]] std::size_t stored_size(const Action& action);

[[nodiscard]] std::string to_capture_file(const Capture& capture);

/// Throws InputError, naming `path`, if the file is damaged or from a later release.
[[nodiscard]] Capture parse_capture_file(std::string_view file, const std::string& path);

}  // namespace qpulab::runtime
