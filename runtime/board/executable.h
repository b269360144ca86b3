#pragma once

#include <filesystem>
#include <string>

#include "runtime/board/posix.h"

namespace qpulab::board {

/// A program into which a library can be preloaded.
struct Executable {
    std::filesystem::path path;
    /// The file that was checked, which is the one to run. A script has none, since its interpreter opens it by name.
    Descriptor file;
};

/// Finds a program as a shell would. Throws InputError if it would not take a preloaded library: if it, or the
/// interpreter of a script, is linked statically, is for another machine or C library, or gains privileges.
[[nodiscard]] Executable find_interceptable(const std::string& name);

}  // namespace qpulab::board
