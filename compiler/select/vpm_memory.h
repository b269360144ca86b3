#pragma once

// Local memory that lies in the VPM. A QPU can only read and write whole rows of it, and can only rotate its lanes. So
// a load reads the rows and turns each word to the lane that wants it, and a store does the reverse and writes them
// back. Where the lanes' addresses follow a known pattern, that takes a few fixed rotations; otherwise, a loop.

#include <vector>

#include "compiler/select/lane_patterns.h"
#include "compiler/select/memory_access.h"

namespace qpulab::select {

struct LocalAccess {
    Access access;
    std::optional<LanePattern> pattern;
    /// The address is this pointer's plus `offset`. Accesses from one root can share the rows that they read.
    const llvm::Value* root = nullptr;
    std::uint32_t offset = 0;
};

class VpmMemory {
public:
    VpmMemory(mir::Builder& builder, std::uint32_t live_lanes, bool is_shared_by_qpus)
        : builder_(builder), live_lanes_(live_lanes), is_shared_by_qpus_(is_shared_by_qpus) {}

    /// Call where a block begins, and wherever another work-item's stores may become visible.
    void forget_rows() { known_rows_.clear(); }

    /// Whether an access needs no loop.
    [[nodiscard]] bool is_direct(const LocalAccess& local, bool writes) const;

    /// The words that hold the lanes' addresses.
    mir::Operand load(const LocalAccess& local, const LaneMask& mask);
    void store(const LocalAccess& local, mir::Operand value, const LaneMask& mask);
    /// Updates each lane's word atomically, and returns what each found.
    mir::Operand update(const Access& access, const LaneMask& mask, const Update& update);

private:
    /// Lanes that one rotation serves. `word` counts from the address in lane 0.
    struct Part {
        std::int32_t word = 0;
        std::uint32_t lanes = 0;  ///< A bit for each.
    };

    /// By the word that lane 0 would have if each part were contiguous; or else by the one word that all its lanes
    /// want.
    [[nodiscard]] std::vector<Part> parts_of(const LanePattern& pattern, bool contiguous) const;
    mir::Test is_among(std::uint32_t lanes);
    mir::Operand row_of(mir::Operand address);
    mir::Operand setup_for(mir::Operand address);
    mir::Operand read_row(const LocalAccess& local, std::int32_t row);
    mir::Operand load_contiguous(const LocalAccess& local, const Part& part);
    mir::Operand load_one_word(const LocalAccess& local, std::int32_t word);
    mir::Operand load_scattered(mir::Operand address, const LaneMask& mask);
    mir::Operand permute(mir::Operand row, mir::Operand distances);

    void store_contiguous(const LocalAccess& local, const Part& part, mir::Operand value, const LaneMask& mask);
    void merge_into_row(mir::Operand setup, mir::Operand value, mir::Operand lanes);
    void write_row(mir::Operand setup, mir::Operand value);
    void exclusively(const std::function<void()>& body);

    mir::Builder& builder_;
    std::uint32_t live_lanes_;
    bool is_shared_by_qpus_;
    std::vector<std::pair<std::pair<const llvm::Value*, std::int32_t>, mir::Operand>> known_rows_;
};

}  // namespace qpulab::select
