#pragma once

// A launch file's arguments, uniforms and expected results, read against the kernel that they are for.

#include <cstdint>
#include <variant>
#include <vector>

#include "isa/program.h"
#include "runtime/data/buffer.h"
#include "runtime/dispatch/dispatch.h"
#include "runtime/launch/launch_file.h"

namespace qpulab::runtime {

inline constexpr std::uint32_t max_local_argument_bytes = 1U << 20;

/// An index into Arguments::buffers.
struct BufferIndex {
    std::size_t index = 0;
};

struct Expectation {
    std::size_t buffer = 0;
    Bytes bytes;
    Tolerance tolerance;
    SourcePosition position;
};

struct Arguments {
    std::vector<Buffer> buffers;
    /// One for each of the kernel's parameters.
    std::vector<std::variant<Bytes, BufferIndex, LocalArgument>> parameters;
    /// For assembly, each program's words.
    std::vector<std::vector<std::variant<std::uint32_t, BufferIndex>>> uniforms;
    std::vector<Expectation> expectations;
};

/// For compiled code.
[[nodiscard]] Arguments read_arguments(const LaunchFile& file, const isa::Kernel& kernel);

/// For assembly, which runs as `programs` programs unless the file lists the uniforms of each.
[[nodiscard]] Arguments read_assembly_arguments(const LaunchFile& file, std::uint32_t programs);

}  // namespace qpulab::runtime
