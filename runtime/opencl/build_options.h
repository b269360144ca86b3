#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace qpulab::opencl {

// Both throw InputError for an option that is not one.

/// The words of the options of clBuildProgram or clCompileProgram.
[[nodiscard]] std::vector<std::string> read_compiler_options(std::string_view text);

/// Whether the options of clLinkProgram ask for a library.
[[nodiscard]] bool asks_for_library(std::string_view text);

}  // namespace qpulab::opencl
