#pragma once

// An atomic update whose result nobody uses, of a word that the kernel never reads, can wait until a QPU has finished.
// Until then the QPU adds it up in a register, or in a table in its own rows of the VPM, and needs no mutex.

#include <vector>

#include "compiler/mir/pass.h"
#include "compiler/select/atomic_operations.h"
#include "compiler/select/kernel_facts.h"
#include "compiler/select/memory_access.h"

namespace qpulab::select {

/// Updates of one kind to one word of a buffer, or to a table of words at its start.
struct DeferredAtomics {
    AtomicOperation operation;
    const llvm::Argument* buffer = nullptr;
    std::uint32_t offset = 0;
    std::uint32_t table_rows = 0;
    bool may_miss_table = false;
    std::vector<const llvm::Instruction*> members;
};

/// At most one of them has a table, and only if `has_rows`.
[[nodiscard]] std::vector<DeferredAtomics> choose_deferred_atomics(const KernelFacts& facts, bool has_rows,
                                                                   mir::Remarks& remarks);

class PartialTotals {
public:
    /// Emits their start, ahead of all loops.
    PartialTotals(mir::Builder& builder, const DeferredAtomics& plan, const VpmRows& rows);

    [[nodiscard]] const DeferredAtomics& plan() const { return plan_; }

    /// Returns the lanes whose words are beyond the table, and still have to be updated.
    mir::Operand add(mir::Operand address, mir::Operand operand, const LaneMask& mask);
    /// Brings memory up to date. It passes through the first of the rows.
    void finish();

private:
    mir::Operand buffer_address();
    void add_to_table(mir::Operand words, mir::Operand operands);

    mir::Builder& builder_;
    const DeferredAtomics& plan_;
    VpmRows rows_;
    mir::Operand by_lane_;  ///< For a single word.
};

}  // namespace qpulab::select
