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

/// A store; or a group of rows, for launches in which they are too far apart to share a transfer.
struct QueuedStore {
    const llvm::Instruction* store = nullptr;  ///< The leader of a group.
    std::uint32_t size = 4;
    std::uint32_t members = 1;
    std::uint32_t passes = 0;  ///< That can wait. Each takes a row for each member.
    /// What could tell that rows are still waiting.
    llvm::DenseSet<const llvm::Instruction*> observers;
    isa::SourceLine line;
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
    void push(const Rows& rows, std::span<const mir::Operand> values, const LaneMask& mask, const LaneMask& tile);
    void flush(const LaneMask& tile);

private:
    void change_pitch(mir::Operand pitch, mir::Operand spacing, const LaneMask& tile);
    void send(mir::Operand passes, const LaneMask& tile);

    mir::Builder& builder_;
    const QueuedStore& plan_;
    VpmRows rows_;
    mir::Operand waiting_;
    mir::Operand last_address_;
    mir::Operand pitch_;    ///< Always one that a transfer can make.
    mir::Operand spacing_;  ///< Between members. It is never 0, so their order does not matter.
};

}  // namespace qpulab::select
