#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>

namespace qpulab {

inline constexpr std::uintmax_t max_text_bytes = std::uintmax_t{64} << 20;
inline constexpr std::uintmax_t max_file_bytes = std::uintmax_t{1} << 30;

/// The bytes of a regular file or a pipe. Throws InputError with the cause, and at once if there are more than `limit`.
[[nodiscard]] std::string read_file(const std::filesystem::path& path, std::uintmax_t limit = max_file_bytes);

/// A UTF-8 file's text, without a byte-order mark.
[[nodiscard]] std::string read_text(const std::filesystem::path& path);

/// Replaces a file whole or not at all. Throws InputError with the cause.
void write_file(const std::filesystem::path& path, std::string_view bytes);

/// Makes a folder and those above it, unless they exist. Throws InputError with the cause.
void create_folder(const std::filesystem::path& path);

}  // namespace qpulab
