#pragma once

#include <llvm/ADT/DenseSet.h>

#include "compiler/select/addresses.h"
#include "compiler/select/block_order.h"

namespace qpulab::select {

using LoadSet = llvm::DenseSet<const llvm::Instruction*>;

/// The loads that may go through the TMU, whose caches never see a store: those that no store of the launch can have
/// reached. Without a barrier, a fence or an atomic operation before it, only the work-item's own stores count.
[[nodiscard]] LoadSet find_cacheable_loads(const BlockOrder& order, llvm::ScalarEvolution& evolution);

}  // namespace qpulab::select
