#pragma once

#include "compiler/select/source_map.h"
#include "compiler/select/values.h"

namespace qpulab::select {

/// Lists the source variables in `function`, and binds them to its values, once all of the kernel is selected.
/// Bindings follow a work-item's own control flow, not the QPU's, so one side of an `if` never sees the other's.
void describe_variables(const BlockOrder& order, SourceMap& sources, const Values& values, const MemoryLayout& layout,
                        mir::Function& function);

}  // namespace qpulab::select
