#pragma once

// Bare machine code in files. The parsers throw InputError, naming `file`.

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "isa/program.h"

namespace qpulab::isa {

/// The body of a C array: `0xLOW, 0xHIGH,` for each instruction. Comments are skipped.
[[nodiscard]] std::vector<std::uint64_t> parse_hex(std::string_view text, const std::string& file);
/// The first 32 bits, if the text starts as such a file does.
[[nodiscard]] std::optional<std::uint32_t> first_hex_word(std::string_view text);
[[nodiscard]] std::string to_hex(std::span<const std::uint64_t> code);

/// Eight little-endian bytes for each instruction.
[[nodiscard]] std::vector<std::uint64_t> parse_bin(std::string_view bytes, const std::string& file);
[[nodiscard]] std::string to_bin(std::span<const std::uint64_t> code);

/// The program that bare code stands for: one kernel with no parameters and one variant.
[[nodiscard]] Program program_of_code(std::string name, std::vector<std::uint64_t> code);

}  // namespace qpulab::isa
