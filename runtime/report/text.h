#pragma once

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

}  // namespace qpulab::runtime
