#pragma once

#include "compiler/passes/scheduler/steps.h"

namespace qpulab::passes {

/// The dependences among a block's steps: through variables, through the flags, and through the units.
[[nodiscard]] DependenceGraph order_steps(const Steps& block, const InFlight& at_start);

}  // namespace qpulab::passes
