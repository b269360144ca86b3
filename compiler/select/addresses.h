#pragma once

#include <llvm/ADT/SmallVector.h>

#include <cstdint>

namespace llvm {
class Instruction;
class SCEV;
class ScalarEvolution;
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
[[nodiscard]] llvm::Value* accessed_pointer(const llvm::Instruction& instruction);
[[nodiscard]] std::uint32_t accessed_bytes(const llvm::Instruction& access);

/// `access` must have an accessed_pointer.
[[nodiscard]] Footprint footprint_of(llvm::Instruction& access, llvm::ScalarEvolution& evolution);

}  // namespace qpulab::select
