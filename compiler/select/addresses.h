#pragma once

#include <llvm/ADT/SmallVector.h>

#include <cstdint>
#include <memory>

namespace llvm {
class DominatorTree;
class Function;
class Instruction;
class LoopInfo;
class SCEV;
class Value;
}  // namespace llvm

namespace qpulab::select {

/// The bytes that one load, store or atomic operation touches.
struct Footprint {
    unsigned address_space = 0;
    llvm::SmallVector<const llvm::Value*, 2> objects;  ///< What the pointer may have been derived from.
    const llvm::SCEV* base = nullptr;                  ///< The address, less `offset`.
    std::uint32_t offset = 0;
    std::uint32_t size = 0;

    [[nodiscard]] bool may_share_object(const Footprint& other) const;
    /// Whether one work-item, in one pass through the loops round both, touches different bytes with each.
    [[nodiscard]] bool lies_beside(const Footprint& other) const;
};

/// The pointer that an instruction reads or writes through, or null.
[[nodiscard]] llvm::Value* accessed_pointer(llvm::Instruction& instruction);

/// Finds footprints by scalar evolution.
class Addresses {
public:
    Addresses(llvm::Function& kernel, llvm::DominatorTree& dominators, llvm::LoopInfo& loops);
    ~Addresses();

    /// `access` must have an accessed_pointer.
    [[nodiscard]] Footprint footprint_of(llvm::Instruction& access);

private:
    struct Analyses;
    std::unique_ptr<Analyses> analyses_;
};

}  // namespace qpulab::select
