#pragma once

#include <filesystem>

namespace qpulab::cli {

/// Where our own libraries are, in a build or an installation, wherever that has been moved.
[[nodiscard]] inline std::filesystem::path private_libraries() {
    return std::filesystem::canonical("/proc/self/exe").parent_path().parent_path() / "lib/qpulab";
}

}  // namespace qpulab::cli
