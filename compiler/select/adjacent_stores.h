#pragma once

#include <llvm/ADT/DenseMap.h>

#include <vector>

#include "compiler/mir/pass.h"
#include "compiler/select/addresses.h"
#include "compiler/select/source_map.h"

namespace llvm {
class StoreInst;
}  // namespace llvm

namespace qpulab::select {

/// For a store that shares a transfer with others: all of them in order of address if it is the last to run, and
/// otherwise none, for it waits until then.
using StoreGroups = llvm::DenseMap<const llvm::StoreInst*, std::vector<const llvm::StoreInst*>>;

/// Groups each block's stores to adjacent addresses, as many as fit the VPM rows of one QPU, where nothing that comes
/// between them can see the difference.
[[nodiscard]] StoreGroups group_adjacent_stores(const BlockOrder& order, llvm::ScalarEvolution& evolution,
                                                const SourceMap& sources, mir::Remarks& remarks);

}  // namespace qpulab::select
