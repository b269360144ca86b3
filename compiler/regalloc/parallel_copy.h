#pragma once

#include <vector>

#include "compiler/mir/operand.h"

namespace qpulab::regalloc {

struct Copy {
    mir::Operand to;
    mir::Operand from;
};

/// Orders copies that are meant to happen at once, so that none overwrites what another has still to read.
/// Only a cycle costs an extra copy, through the spare location of its kind.
[[nodiscard]] std::vector<Copy> order_parallel_copy(std::vector<Copy> copies, mir::Location spare_register,
                                                    mir::Location spare_slot);

}  // namespace qpulab::regalloc
