#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "isa/disassembler.h"
#include "runtime/report/report.h"

namespace qpulab::runtime {

/// The report for a terminal of 80 columns, without its diagnostics.
[[nodiscard]] std::string to_text(const Report& report);

/// In a compiler's manner, each with its source line and instruction.
[[nodiscard]] std::string to_text(const std::vector<Diagnostic>& diagnostics,
                                  const isa::SourceReader& source = isa::source_from_disk());

/// `DMA store`.
[[nodiscard]] std::string_view describe(emulator::Stall stall);

/// `12.0 KiB`.
[[nodiscard]] std::string format_bytes(std::uint64_t bytes);

/// `1,234,567`.
[[nodiscard]] std::string with_commas(std::uint64_t number);

/// `49.4 us`.
[[nodiscard]] std::string format_seconds(double seconds);

/// `1 launch`, `2,000 launches`.
[[nodiscard]] std::string count_of(std::uint64_t number, const std::string& noun);

}  // namespace qpulab::runtime
