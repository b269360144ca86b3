#pragma once

#include <vector>

#include "compiler/select/memory_plan.h"
#include "compiler/select/values.h"
#include "compiler/select/vpm_memory.h"

namespace qpulab::select {

/// What a QPU holds back from memory from one tile to the next, and the VPM rows that are left for other accesses.
struct HeldWrites {
    /// Emits their start, which must come ahead of the loop over tiles.
    HeldWrites(mir::Builder& builder, const MemoryPlan& plan);

    void write_out(const LaneMask& tile);

    std::vector<StoreQueue> queues;
    std::vector<PartialTotals> totals;
    std::uint32_t rows = 0;
};

/// Local memory, where a variant keeps it in the VPM.
struct LocalInVpm {
    LanePatterns patterns;
    VpmMemory memory;
};

/// Selects the instructions that reach memory or wait for other work-items. They act for the active lanes only.
class MemoryOperations {
public:
    MemoryOperations(mir::Builder& builder, Values& values, TileLoop& tiles, const Divergence& divergence,
                     const MemoryPlan& plan, HeldWrites& held, LocalInVpm* local, ChoiceRemarks& remarks)
        : builder_(builder),
          values_(values),
          tiles_(tiles),
          divergence_(divergence),
          plan_(plan),
          held_(held),
          local_(local),
          remarks_(remarks) {}

    /// Returns false, and does nothing, for an instruction of any other kind.
    bool select(const llvm::Instruction& instruction, const LaneMask& mask);
    /// Call ahead of each block's terminator.
    void end_block(const llvm::BasicBlock& block);

private:
    mir::Operand early(const llvm::Value* value);
    mir::Operand address_in(const llvm::Value* pointer);
    Access access_of(const llvm::Instruction& instruction);
    Rows rows_of(const AccessGroup& group);
    [[nodiscard]] bool is_in_vpm(const llvm::Instruction& instruction) const;
    LocalAccess local_access_of(const llvm::Instruction& instruction);
    LaneMask with_mirrors(const LaneMask& mask, const Access& access);
    LaneMask updaters(const LaneMask& mask);
    MemoryAccess through_own_rows(const LaneMask& mask);
    StoreQueue* queue_for(const llvm::Instruction& store);
    void flush_for(const llvm::Instruction& instruction);

    void select_load(const llvm::Instruction& load, const LaneMask& mask);
    void select_streamed(const llvm::Instruction& load, const StreamStep& step);
    void select_store(const llvm::Instruction& store, const LaneMask& mask);
    void select_group(const AccessGroup& group, const LaneMask& mask);
    void select_atomic(const llvm::AtomicRMWInst& atomic, const LaneMask& mask);
    mir::Operand update_combined(const llvm::AtomicRMWInst& atomic, mir::Operand operand, const LaneMask& mask);
    mir::Operand update(const llvm::Instruction& atomic, const LaneMask& mask, const Update& change);

    mir::Builder& builder_;
    Values& values_;
    TileLoop& tiles_;
    const Divergence& divergence_;
    const MemoryPlan& plan_;
    HeldWrites& held_;
    LocalInVpm* local_;
    ChoiceRemarks& remarks_;
};

}  // namespace qpulab::select
