#pragma once

#include "compiler/middle/remark.h"
#include "isa/launch_contract.h"

namespace llvm {
class Function;
}  // namespace llvm

namespace qpulab::middle {

/// Has each lane run two work-items, one below the other, if they load many of the same words, as those of a stencil
/// do. Returns whether it did, and the tiling is then Tiling::row_pairs.
///
/// Requires: Tiling::rows, and work-items lowered.
[[nodiscard]] bool pair_rows(llvm::Function& kernel, const isa::RangeGuard& range, const Remark& remark);

}  // namespace qpulab::middle
