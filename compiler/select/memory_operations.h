#pragma once

#include "compiler/select/adjacent_stores.h"
#include "compiler/select/cached_loads.h"
#include "compiler/select/choices.h"
#include "compiler/select/divergence.h"
#include "compiler/select/memory_access.h"
#include "compiler/select/struct_fields.h"
#include "compiler/select/values.h"

namespace llvm {
class AtomicRMWInst;
class LoadInst;
class StoreInst;
}  // namespace llvm

namespace qpulab::select {

/// The accesses that can take a quicker way than a DMA of their own.
struct MemoryPlan {
    LoadSet tmu_loads;
    FieldLoads field_loads;
    StoreGroups store_groups;
};

/// Selects the instructions that reach memory or wait for other work-items. They act for the active lanes only.
class MemoryOperations {
public:
    MemoryOperations(mir::Builder& builder, Values& values, TileLoop& tiles, const Divergence& divergence,
                     const MemoryPlan& plan, ChoiceRemarks& remarks)
        : builder_(builder), values_(values), tiles_(tiles), divergence_(divergence), plan_(plan), remarks_(remarks) {}

    /// Returns false, and does nothing, for an instruction of any other kind.
    bool select(const llvm::Instruction& instruction, const LaneMask& mask);

private:
    mir::Operand address_in(const llvm::Value* pointer);
    Access access_to(const llvm::Value* pointer, const llvm::Type* type);
    void select_load(const llvm::LoadInst& load, MemoryAccess& memory);
    void select_store(const llvm::StoreInst& store, MemoryAccess& memory);
    void select_atomic(const llvm::AtomicRMWInst& atomic, MemoryAccess& memory);
    void select_compare_exchange(const llvm::Instruction& call, MemoryAccess& memory);

    mir::Builder& builder_;
    Values& values_;
    TileLoop& tiles_;
    const Divergence& divergence_;
    const MemoryPlan& plan_;
    ChoiceRemarks& remarks_;
};

}  // namespace qpulab::select
