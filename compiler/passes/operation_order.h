#pragma once

#include <vector>

#include "compiler/mir/instruction.h"
#include "compiler/passes/dependence_graph.h"

namespace qpulab::passes {

/// The dependences among a block's lowered operations: through registers, through the flags, and through the units.
[[nodiscard]] DependenceGraph order_operations(const std::vector<mir::Instruction>& operations);

}  // namespace qpulab::passes
