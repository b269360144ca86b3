#pragma once

// The chip can gather but cannot scatter, and has no store mask. So a load goes through the TMU where it may, and
// everything else through rows of the VPM, with one DMA for each run of active lanes.

#include <functional>
#include <span>
#include <vector>

#include "compiler/select/shape.h"
#include "compiler/select/vpm_rows.h"

namespace qpulab::select {

struct Access {
    mir::Operand address;
    Shape shape;             ///< Of the address.
    std::uint32_t size = 4;  ///< 1, 2 or 4 bytes, naturally aligned.
};

/// Accesses that are each contiguous across the lanes, and `pitch` bytes apart.
struct Rows {
    Access first;
    mir::Operand pitch = mir::zero;       ///< The same in every lane.
    std::vector<std::uint32_t> order{0};  ///< Their numbers, in the order of the code.
};

enum class Extension : bool { zero, sign };

/// Gives a word's new value, for each lane.
using Update = std::function<mir::Operand(mir::Operand)>;

/// The `size` bytes that `address` points to, from the word that holds them.
mir::Operand extract(mir::Builder& builder, mir::Operand word, mir::Operand address, std::uint32_t size,
                     Extension extension);

/// Emits accesses for the lanes of one mask, which must not be empty. A store is still under way when the code goes on.
/// What is loaded by DMA has to go through `extract`, as if from the start of a word.
class MemoryAccess {
public:
    MemoryAccess(mir::Builder& builder, const LaneMask& mask, const VpmRows& rows)
        : builder_(builder), mask_(mask), rows_(rows) {}

    /// The TMU fetches for every lane, so an idle one needs an address that is there and is not being stored to.
    [[nodiscard]] bool must_redirect_idle_lanes(const Access& access) const;
    mir::Operand load_by_tmu(const Access& access, Extension extension);

    /// Loads two or four adjacent words for each lane, with lookups in which neighbouring lanes share a line.
    std::vector<mir::Operand> load_transposed_by_tmu(const Access& access, std::uint32_t count);

    mir::Operand load(const Access& access);
    std::vector<mir::Operand> load(const Rows& rows);
    /// Loads `count` words from each lane's address. Unless that is uniform, the rows must be the shared block.
    std::vector<mir::Operand> load_adjacent(const Access& access, std::uint32_t count);

    /// Stores the values one after another from each lane's address. Every four bytes of them take a row.
    void store(const Access& access, std::span<const mir::Operand> values);
    /// The same, as whole rows wherever each lane's bytes follow those of the lane before.
    void store_interleaved(const Access& access, std::span<const mir::Operand> values);
    void store(const Rows& rows, std::span<const mir::Operand> values);

    /// Updates each lane's word atomically, one lane after another, and returns what each found.
    mir::Operand update_in_turn(mir::Operand address, const Update& update);
    /// The same for all at once. Only `writers` store, and no two of those may have one address.
    mir::Operand update_together(const Access& access, const LaneMask& writers, const Update& update);

private:
    mir::Operand safe_address(const Access& access);
    /// Not zero in each lane, but the first, whose address is not `stride` after that of the lane before.
    mir::Operand breaks_in(const Access& access, mir::Operand stride);
    void for_each_strided_run(const Access& access, mir::Operand stride, const RunVisitor& visit);
    /// The stride between lanes to transfer with: the true one where that is known and from `least` to `most`.
    mir::Operand usable_stride(const Access& access, std::uint32_t least, std::uint32_t most);
    /// Runs `at_once` if one run has all active lanes and `fits` holds, else `in_parts`.
    void choose(const mir::Test& fits, const std::function<void()>& at_once, const std::function<void()>& in_parts);
    [[nodiscard]] Run whole_run(mir::Operand address) const;
    [[nodiscard]] Run row_of(const Run& run, const Rows& rows, std::uint32_t row) const;
    std::vector<mir::Operand> load_narrow_in_parts(const Rows& rows);

    mir::Builder& builder_;
    LaneMask mask_;
    VpmRows rows_;
};

}  // namespace qpulab::select
