#pragma once

// Files that the build puts inside the compiler, so that it needs none at run time. A zero byte follows each.

#include <string_view>

namespace qpulab::builtins {

/// Clang's `opencl-c-base.h`.
[[nodiscard]] std::string_view opencl_header();

/// The bitcode that pack_builtins.cpp writes.
[[nodiscard]] std::string_view packed_library();

}  // namespace qpulab::builtins
