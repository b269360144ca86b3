#pragma once

#include <llvm/ADT/DenseMap.h>

#include <vector>

#include "compiler/select/addresses.h"
#include "compiler/select/divergence.h"
#include "compiler/select/source_map.h"

namespace qpulab::select {

/// An instruction that reaches memory, or that orders the accesses round it.
struct MemoryEvent {
    llvm::Instruction* instruction = nullptr;
    Place place = 0;
    Footprint footprint;  ///< Empty for a barrier or a fence.
    Shape shape;          ///< Of its address.

    [[nodiscard]] bool is_load() const;
    [[nodiscard]] bool is_store() const;
    /// Whether it is a load or a store through which no work-item signals to another.
    [[nodiscard]] bool is_plain() const;
    /// Whether each lane's element follows that of the lane before, in memory that all work-items see alike.
    [[nodiscard]] bool is_contiguous() const;
};

/// What the planners of memory accesses know of a kernel.
class KernelFacts {
public:
    KernelFacts(const BlockOrder& blocks, const Divergence& shapes, llvm::ScalarEvolution& scalars,
                const SourceMap& map);

    /// In the order of the code.
    [[nodiscard]] const std::vector<MemoryEvent>& events() const { return events_; }
    [[nodiscard]] mir::Origin origin_of(const MemoryEvent& event) const {
        return sources.origin_of(*event.instruction);
    }

    /// A guess at the instructions in one pass through a loop; for no loop, in one tile.
    [[nodiscard]] double work_in(const llvm::Loop* loop) const { return work_.lookup(loop); }
    /// A kernel that never asks where it is in the range is meant for one QPU.
    [[nodiscard]] std::uint32_t expected_qpus() const { return expected_qpus_; }

    const BlockOrder& order;
    const Divergence& divergence;
    llvm::ScalarEvolution& evolution;
    const SourceMap& sources;

private:
    std::vector<MemoryEvent> events_;
    llvm::DenseMap<const llvm::Loop*, double> work_;
    std::uint32_t expected_qpus_ = 1;
};

}  // namespace qpulab::select
