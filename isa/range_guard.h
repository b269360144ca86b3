#pragma once

#include <string>

#include "isa/launch_contract.h"

namespace qpulab::isa {

/// `a range of 16 to 48 by 16s x 1 x 1, with no offset`.
[[nodiscard]] std::string describe(const RangeGuard& guard);

}  // namespace qpulab::isa
