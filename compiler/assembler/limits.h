#pragma once

// Where the assembler stops a source that would take too long or too much memory. docs/limits.md lists these.

#include <cstddef>

namespace qpulab::assembler {

inline constexpr std::size_t max_instructions = std::size_t{1} << 20;
inline constexpr std::size_t max_repeat_count = max_instructions;
inline constexpr std::size_t max_expanded_tokens = std::size_t{1} << 24;
inline constexpr std::size_t max_line_bytes = std::size_t{1} << 20;
inline constexpr std::size_t max_include_depth = 32;
/// Of macros, functions, blocks and includes together; and, separately, of expressions.
inline constexpr std::size_t max_nesting = 256;
inline constexpr std::size_t max_warnings = 200;
inline constexpr int max_passes = 8;

}  // namespace qpulab::assembler
