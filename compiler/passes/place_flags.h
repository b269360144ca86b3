#pragma once

#include "compiler/mir/pass.h"

namespace qpulab::passes {

/// The chip has one set of flags. Sets them again, just before a use, wherever another setter or the start of a
/// block has come between, and removes the setters that this leaves unread.
///
/// Requires: SSA. Leaves: each use reads the last flags set before it in its block.
mir::Changed place_flags(mir::Function& function, mir::Remarks& remarks);

}  // namespace qpulab::passes
