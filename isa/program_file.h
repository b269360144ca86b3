#pragma once

// A Program in a file (.qprog): versioned JSON, described in docs/program-files.md.

#include <string>
#include <string_view>

#include "isa/program.h"

namespace qpulab::isa {

inline constexpr std::string_view program_file_extension = ".qprog";

/// Whether these bytes claim to be a program file, of any version.
[[nodiscard]] bool is_program_file(std::string_view bytes);

/// Throws InputError, naming `file`, if it is damaged or from a later release. In what it returns, every index
/// and offset is in range.
[[nodiscard]] Program parse_program_file(std::string_view bytes, const std::string& file);

[[nodiscard]] std::string to_program_file(const Program& program);

}  // namespace qpulab::isa
