#pragma once

#include <string>
#include <vector>

namespace qpulab::frontend {

/// Clang's own arguments for OpenCL build options. Throws InputError for an option that is not one.
[[nodiscard]] std::vector<std::string> clang_arguments_for(const std::vector<std::string>& build_options);

}  // namespace qpulab::frontend
