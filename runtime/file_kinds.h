#pragma once

// What the name of a file says that it is.

#include <array>
#include <filesystem>
#include <string_view>

namespace qpulab::runtime {

/// Of every kind of file that can be a launch's source.
inline constexpr std::array<std::string_view, 9> program_extensions{".cl",   ".opencl", ".ll",  ".bc",   ".mir",
                                                                    ".qasm", ".hex",    ".bin", ".qprog"};

[[nodiscard]] bool is_capture(const std::filesystem::path& path);

/// Throws InputError if a command that takes launches has been given a program.
void refuse_program(const std::filesystem::path& path, std::string_view command);

}  // namespace qpulab::runtime
