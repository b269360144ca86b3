#pragma once

#include <map>

#include "compiler/mir/function.h"

namespace qpulab::mir {

/// Gives each write of a value that is written more than once a number of its own, with phis where they meet and
/// are still needed. A read that no write reaches becomes undefined. Returns the old number of each new value.
std::map<ValueId, ValueId> rename_into_ssa(Function& function);

}  // namespace qpulab::mir
