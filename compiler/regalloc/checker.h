#pragma once

#include <optional>
#include <string>

#include "compiler/mir/function.h"

namespace qpulab::regalloc {

/// Proves that in `allocated` every instruction reads, in every lane, the values that it reads in `original`, which
/// is the same function before `spill`. Returns the first fault that it finds.
[[nodiscard]] std::optional<std::string> check_allocation(mir::Function original, const mir::Function& allocated);

}  // namespace qpulab::regalloc
