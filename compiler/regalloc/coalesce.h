#pragma once

#include "compiler/mir/pass.h"

namespace qpulab::regalloc {

/// Gathers into webs the values that would otherwise need a copy between them: a phi and its inputs, and a
/// conditional write and the value it keeps. The copies that run most often go first.
///
/// Requires: SSA. Changes nothing but Function::webs.
/// Each copy that has to stay leaves a remark.
mir::Changed coalesce(mir::Function& function, mir::Remarks& remarks);

}  // namespace qpulab::regalloc
