#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

namespace qpulab {

enum class Syntax : std::uint8_t { json, toml, llvm_ir };

/// Of brackets, and of the parts of a dotted key in TOML.
inline constexpr std::size_t max_text_nesting = 256;
inline constexpr std::size_t max_toml_values = std::size_t{1} << 20;

/// The libraries that parse these recurse, and make a tree many times the size of the text. So this goes first, and
/// throws InputError, naming `path`, if the text passes a limit. Any other fault is left to the parser.
void check_outline(std::string_view text, Syntax syntax, const std::string& path);

}  // namespace qpulab
