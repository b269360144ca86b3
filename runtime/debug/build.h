#pragma once

// A launch, compiled and ready to debug.

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "compiler/compiler.h"
#include "runtime/debug/code_map.h"
#include "runtime/debug/playback.h"
#include "runtime/debug/request.h"

namespace qpulab::debug {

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
    std::vector<compiler::PassDescription> passes;  ///< None, unless it was compiled.

    [[nodiscard]] std::optional<std::uint32_t> instruction_at(Address pc) const;
    [[nodiscard]] std::optional<FileLine> line_at(Address pc) const;
    /// Null if there is none.
    [[nodiscard]] const Buffer* buffer_named(const std::string& wanted) const;

    /// What the launch has done up to a moment. Its diagnostics count time from the start of the launch.
    [[nodiscard]] runtime::Report report_at(const Playback& moment) const;
};

/// Throws InputError.
[[nodiscard]] std::shared_ptr<const Build> make_build(const Request& request);

}  // namespace qpulab::debug
