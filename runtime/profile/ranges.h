#pragma once

// Register pressure and live ranges, from what the compiler left in a program.

#include <string>
#include <vector>

#include "isa/disassembler.h"
#include "isa/program.h"

namespace qpulab::profile {

/// How many registers are live as each instruction is about to run. r4 and r5 are not for allocation, and do not count.
[[nodiscard]] std::vector<isa::RegisterCounts> pressure_of(const isa::Variant& variant);

/// Where an accumulator is live with no value of the machine IR in it.
[[nodiscard]] std::vector<isa::Residence> borrowed_accumulators(const isa::Variant& variant);

/// The source variables that a value holds at some time in its life.
[[nodiscard]] std::vector<std::string> variables_in(const isa::LiveRange& range, const isa::DebugInfo& debug);

/// The listing of each variant with pressure and a column for each register beside it, and then its values.
[[nodiscard]] std::string ranges_listing(const isa::Program& program, const isa::SourceReader& source);

}  // namespace qpulab::profile
