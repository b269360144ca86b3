#pragma once

#include <cstdint>

#include "compiler/emit/bundle.h"
#include "compiler/mir/pass.h"

namespace qpulab::emit {

/// No hazard reaches further than this many machine instructions.
inline constexpr std::uint32_t longest_hazard = 3;

[[nodiscard]] bool starts_special_function(const mir::Instruction& operation);

/// Where the result can be read afterwards: a special function is written to a port, and answers in r4.
[[nodiscard]] mir::Location result_location(const mir::Instruction& operation);

/// How many machine instructions after `earlier` the chip allows `later`, since it has no interlocks: 1 is the next.
[[nodiscard]] std::uint32_t required_distance(const mir::Instruction& earlier, const mir::Instruction& later);
[[nodiscard]] std::uint32_t required_distance(Bundle earlier, Bundle later);

/// Whether some instruction would have to be `longest_hazard` after it.
[[nodiscard]] bool has_longest_hazard(Bundle bundle);

/// Inserts the nops that keep every operation clear of the hazards of those before it.
///
/// Requires: Stage::lowered. Empties the delay slots.
mir::Changed pad_hazards(mir::Function& function, mir::Remarks& remarks);

}  // namespace qpulab::emit
