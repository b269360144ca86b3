#pragma once

// Atomic operations that can be regrouped, so that lanes with one address need only one update of memory.

#include <llvm/IR/Instructions.h>

#include "compiler/select/lane_runs.h"

namespace qpulab::select {

class AtomicOperation {
public:
    explicit AtomicOperation(llvm::AtomicRMWInst::BinOp kind);

    /// Whether it is associative and commutative. All that follows `apply` needs that.
    [[nodiscard]] bool can_combine() const { return kind_ != llvm::AtomicRMWInst::Xchg; }
    /// What to give `apply` for the instruction's operand: a subtraction is taken as an addition.
    static mir::Operand prepare(mir::Builder& builder, const llvm::AtomicRMWInst& atomic, mir::Operand operand);
    mir::Operand apply(mir::Builder& builder, mir::Operand old, mir::Operand operand) const;
    [[nodiscard]] mir::Operand identity() const;

    /// The operands of the active lanes, and the identity in the others.
    mir::Operand only_active(mir::Builder& builder, mir::Operand operands, const LaneMask& mask) const;
    /// All lanes' operands together, in every lane.
    mir::Operand total(mir::Builder& builder, mir::Operand operands) const;
    /// For each lane, the operands of all lanes below it together.
    mir::Operand running_total(mir::Builder& builder, mir::Operand operands) const;

    struct Sharing {
        mir::Operand before;  ///< The operands of the lower lanes with the same address, together.
        LaneMask last;        ///< The highest active lane with each address.
    };
    Sharing find_sharing(mir::Builder& builder, mir::Operand addresses, mir::Operand operands,
                         const LaneMask& mask) const;

    bool operator==(const AtomicOperation&) const = default;

private:
    llvm::AtomicRMWInst::BinOp kind_;
};

}  // namespace qpulab::select
