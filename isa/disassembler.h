#pragma once

// Machine code as text in vc4asm's syntax. Everything printed here assembles back to the same bits.

#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <string_view>

#include "isa/program.h"

namespace qpulab::isa {

/// One instruction, on one line. A relative branch shows `target`, if one is given, in place of its offset.
/// Bits that assembly has no way to say follow in braces, and a word that is no instruction is a `.long`.
[[nodiscard]] std::string disassemble(std::uint64_t word, std::string_view target = {});

/// Gives the text of a line of a source file, or nothing if it is not to be had.
using SourceReader = std::function<std::string(const std::string& file, std::uint32_t line)>;

/// One variant's code with labels, and with addresses and source lines as comments.
[[nodiscard]] std::string listing(const Variant& variant, const SourceReader& source = {});

/// Every variant of every kernel, each under a comment that says how to launch it.
[[nodiscard]] std::string listing(const Program& program, const SourceReader& source = {});

/// A SourceReader that reads each file from disk once. A file that cannot be read has no lines.
[[nodiscard]] SourceReader source_from_disk();

}  // namespace qpulab::isa
