#pragma once

// A launch, compiled and ready to debug.

#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "compiler/compiler.h"
#include "runtime/debug/code_map.h"
#include "runtime/debug/playback.h"
#include "support/file_names.h"

namespace qpulab::debug {

struct Request {
    std::filesystem::path path;              ///< Of a launch file or a capture.
    std::optional<std::string> launch_text;  ///< Stands for the launch file, which then need not exist.
    compiler::Options compilation;
    runtime::SimulationOptions simulation;
    std::size_t captured_launch = 1;

    [[nodiscard]] bool is_capture() const { return extension_of(path) == runtime::capture_extension; }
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

struct Pass {
    compiler::PassDescription description;
    bool is_on = true;
};

/// A stretch of the GPU's memory that has a name.
struct Buffer {
    std::string name;
    Address start = 0;  ///< Physical.
    std::uint32_t size = 0;
    isa::DataType element;
};

struct Build {
    Request request;
    std::string name;
    std::string warnings;
    std::optional<runtime::PreparedLaunch> launch;  ///< A capture has none.
    std::size_t captured_launches = 0;
    isa::Variant variant;
    Address code_address = 0;  ///< Physical.
    CodeMap code;
    Playback start;
    std::vector<Buffer> buffers;  ///< The arguments first.
    int level = 0;
    std::vector<Pass> passes;  ///< None, unless it was compiled.

    [[nodiscard]] std::optional<std::uint32_t> instruction_at(Address pc) const;
    [[nodiscard]] std::optional<FileLine> line_at(Address pc) const;

    /// What the launch has done up to a moment. Its diagnostics count time from the start of the launch.
    [[nodiscard]] runtime::Report report_at(const Playback& moment) const;
};

/// Throws InputError.
[[nodiscard]] std::shared_ptr<const Build> make_build(const Request& request);

}  // namespace qpulab::debug
