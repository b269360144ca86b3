#pragma once

#include "compiler/mir/liveness.h"
#include "compiler/mir/pass.h"

namespace qpulab::regalloc {

/// Gathers into webs the values that would otherwise need a copy between them: a phi and its inputs, and a
/// conditional write and the value it keeps, and all copies of one value. The copies that run most often go first.
///
/// Requires: SSA. Changes nothing but Function::webs.
/// Each copy that has to stay leaves a remark.
mir::Changed coalesce(mir::Function& function, mir::Remarks& remarks);

/// The webs that `coalesce` would make.
[[nodiscard]] std::vector<std::vector<mir::ValueId>> find_webs(const mir::Function& function,
                                                               const mir::ControlFlow& flow,
                                                               const mir::Liveness& liveness,
                                                               mir::Remarks* remarks = nullptr);

}  // namespace qpulab::regalloc
