#pragma once

#include <filesystem>
#include <initializer_list>
#include <string>
#include <string_view>

namespace qpulab {

/// With its dot, and in lower case, since `K.CL` is as much OpenCL C as `k.cl` is.
[[nodiscard]] std::string extension_of(const std::filesystem::path& path);

[[nodiscard]] bool has_extension(const std::filesystem::path& path, std::initializer_list<std::string_view> extensions);

/// For a file that does not exist: `; did you mean 'NAME'?`, or the likely cause, or nothing.
[[nodiscard]] std::string hint_for_missing(const std::filesystem::path& path);

/// `there is no file 'PATH'`, and the hint.
[[nodiscard]] std::string no_such_file(const std::filesystem::path& path);

}  // namespace qpulab
