#pragma once

// A transfer takes longer to set up than to move a row, and all QPUs share one engine. So where a loop, that over tiles
// included, stores a row in each pass, the rows wait in the VPM and go together. Their pitch is learnt as they come,
// which serves any loop and any range.

#include <llvm/ADT/DenseSet.h>

#include <vector>

#include "compiler/mir/pass.h"
#include "compiler/select/access_groups.h"
#include "compiler/select/memory_access.h"

namespace qpulab::select {

struct QueuedStore {
    const llvm::Instruction* store = nullptr;
    std::uint32_t size = 4;
    std::uint32_t rows = 0;
    /// What could tell that rows are still waiting.
    llvm::DenseSet<const llvm::Instruction*> observers;
};

/// Chooses the stores whose loops would otherwise wait for the DMA engine, and shares `rows` out among them.
[[nodiscard]] std::vector<QueuedStore> choose_queued_stores(const KernelFacts& facts, const LoadSet& cacheable_loads,
                                                            const AccessGroups& groups, std::uint32_t rows,
                                                            mir::Remarks& remarks);

class StoreQueue {
public:
    /// Emits the start of an empty queue, ahead of all loops.
    StoreQueue(mir::Builder& builder, const QueuedStore& plan, const VpmRows& rows);

    [[nodiscard]] const QueuedStore& plan() const { return plan_; }

    /// `tile` is the mask of the whole tile, and the same in every call.
    void push(const Access& access, mir::Operand value, const LaneMask& mask, const LaneMask& tile);
    void flush(const LaneMask& tile);

private:
    void change_pitch(mir::Operand pitch, const LaneMask& tile);
    void send(mir::Operand rows, const LaneMask& tile);

    mir::Builder& builder_;
    const QueuedStore& plan_;
    VpmRows rows_;
    mir::Operand waiting_;
    mir::Operand last_address_;
    mir::Operand pitch_;  ///< Always one that a transfer can make.
};

}  // namespace qpulab::select
