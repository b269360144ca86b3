#pragma once

#include <llvm/ADT/DenseMap.h>

#include <array>
#include <optional>
#include <vector>

#include "compiler/select/divergence.h"
#include "compiler/select/memory_layout.h"

namespace qpulab::select {

/// How a value in each lane differs from that in lane 0, on every QPU of a team and at every time.
struct LanePattern {
    std::array<std::uint32_t, isa::lane_count> offsets{};
    std::optional<std::uint32_t> phase;  ///< The value in lane 0, modulo the bytes in a row of the VPM.
};

/// Finds the patterns of addresses in local memory. Where the local size is known, those include the ones that are made
/// from local ids by division, as in `tile[y][x]` when a group is narrower than a QPU.
class LanePatterns {
public:
    LanePatterns(const Divergence& divergence, const MemoryLayout& layout,
                 const std::optional<isa::Extent>& local_size);

    /// How many lanes of a QPU can hold a work-item. The offsets of the others mean nothing.
    [[nodiscard]] std::uint32_t live_lanes() const { return std::min(items_, isa::lane_count); }

    std::optional<LanePattern> of(const llvm::Value* value);

private:
    using Table = std::vector<std::uint32_t>;  ///< A value for each work-item of a group.

    std::optional<Table> evaluate(const llvm::Value* value);
    std::optional<Table> evaluate_operation(const llvm::Instruction& instruction);
    [[nodiscard]] std::optional<LanePattern> pattern_in(const Table& table) const;
    std::optional<LanePattern> derive(const llvm::Value* value);
    std::optional<LanePattern> derive_phi(const llvm::PHINode& phi);

    const Divergence& divergence_;
    const MemoryLayout& layout_;
    std::uint32_t items_;
    llvm::DenseMap<const llvm::Value*, std::optional<Table>> tables_;
    llvm::DenseMap<const llvm::Value*, std::optional<LanePattern>> patterns_;
    /// The keys of `patterns_`, in order, so that a wrong guess can be undone.
    std::vector<const llvm::Value*> found_;
    int guesses_left_ = 200;
};

}  // namespace qpulab::select
