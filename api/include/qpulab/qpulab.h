#pragma once

// Compiles kernels for qpulab/emulator.h to run (docs/library.md). Link with qpulab::qpulab. All of this keeps working
// in later releases.

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "qpulab/emulator.h"

namespace qpulab {
inline namespace v1 {

struct Compilation {
    /// As in a launch file, one word each: `-O3`, `-DN=4`, `-Iinclude`, `-cl-fast-relaxed-math`.
    std::vector<std::string> options{};
    std::vector<std::string> disable{};  ///< Passes, by name.
    std::vector<std::string> enable{};
    std::vector<std::filesystem::path> plugins{};
};

/// Compiles OpenCL C. Each launch gets the code that `qpulab run` would make for it. Throws Error.
[[nodiscard]] Program compile(std::string_view source, const Compilation& compilation = {});

/// The same for a file of OpenCL C, LLVM IR or machine IR.
[[nodiscard]] Program compile_file(const std::filesystem::path& path, const Compilation& compilation = {});

}  // namespace v1
}  // namespace qpulab
