#pragma once

// Where the front end stops a source that would take too long or too much memory. docs/limits.md lists these.

#include <cstddef>

namespace qpulab::frontend {

/// Those that the parser reads, and those that macros take and give.
inline constexpr std::size_t max_tokens = std::size_t{1} << 23;
/// A long token counts as several.
inline constexpr std::size_t characters_per_token = 16;
/// `##` and `#` can double a token at each call, and `#` takes quadratic time.
inline constexpr std::size_t max_argument_token_bytes = std::size_t{1} << 14;
/// An expression's tree can be as deep as it is long, and Clang recurses over it.
inline constexpr std::size_t max_statement_tokens = std::size_t{1} << 19;
inline constexpr std::size_t max_macro_depth = 256;
inline constexpr std::size_t max_includes = std::size_t{1} << 16;
inline constexpr std::size_t max_parser_stack_bytes = std::size_t{16} << 20;
inline constexpr std::size_t max_initialised_bytes = std::size_t{64} << 20;
inline constexpr std::size_t max_unrolled_copies = std::size_t{1} << 16;
inline constexpr std::size_t max_value_bytes = 1024;
inline constexpr std::size_t max_integer_bits = 1024;
inline constexpr std::size_t max_type_parts = std::size_t{1} << 16;
/// Machine IR and program files hold this much.
inline constexpr std::size_t max_type_depth = 64;

}  // namespace qpulab::frontend
