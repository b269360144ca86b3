#pragma once

#include <llvm/ADT/DenseMap.h>

#include <memory>
#include <optional>
#include <vector>

#include "compiler/mir/pass.h"
#include "compiler/select/cached_loads.h"
#include "compiler/select/kernel_facts.h"

namespace qpulab::select {

/// Loads, or stores, of one block that share a transfer.
struct AccessGroup {
    enum class Layout : std::uint8_t {
        adjacent,  ///< One work-item's elements follow one another.
        rows,      ///< Each member is contiguous across the lanes, and they are equally far apart.
    };

    Layout layout = Layout::adjacent;
    std::vector<const llvm::Instruction*> members;  ///< In order of address.
    const llvm::Instruction* leader = nullptr;      ///< All are done at its place: the first load, or the last store.
    std::optional<std::uint32_t> pitch;             ///< Between rows, if that is known before the launch.
    bool uses_shared_block = false;                 ///< It needs more VPM rows than one QPU has.
    /// Adjacent words are moved between lanes: loads then go through the TMU, and stores go as rows.
    bool is_transposed = false;
};

using AccessGroups = llvm::DenseMap<const llvm::Instruction*, std::shared_ptr<const AccessGroup>>;

struct GroupingLimits {
    std::uint32_t own_rows = 0;
    bool has_shared_block = false;
    bool skips_local_memory = false;
    bool may_leave_tmu = false;  ///< A load that the TMU could do may go by DMA instead, where that is cheaper.
    bool may_transpose = false;
};

/// Finds accesses at regular intervals that can be moved together without any other seeing the difference.
[[nodiscard]] AccessGroups group_accesses(const KernelFacts& facts, const LoadSet& tmu_loads,
                                          const GroupingLimits& limits, mir::Remarks& remarks,
                                          mir::Remarks& transposes);

}  // namespace qpulab::select
