#pragma once

// The chip can gather but cannot scatter, and has no store mask. So a load goes through the TMU where it may, and
// everything else through the program's own rows of the VPM, with one DMA for each run of active lanes.

#include <functional>
#include <span>

#include "compiler/select/lane_runs.h"
#include "compiler/select/shape.h"

namespace qpulab::select {

struct Access {
    mir::Operand address;
    Shape shape;             ///< Of the address.
    std::uint32_t size = 4;  ///< 1, 2 or 4 bytes, naturally aligned.
};

enum class Extension : bool { zero, sign };

/// The `size` bytes that `address` points to, from the word that holds them.
mir::Operand extract(mir::Builder& builder, mir::Operand word, mir::Operand address, std::uint32_t size,
                     Extension extension);

/// Emits accesses for the lanes of one mask, which must not be empty.
class MemoryAccess {
public:
    MemoryAccess(mir::Builder& builder, const LaneMask& mask) : builder_(builder), mask_(mask) {}

    /// The TMU fetches for every lane, so an idle one needs an address that is there and is not being stored to.
    [[nodiscard]] bool must_redirect_idle_lanes(const Access& access) const;
    mir::Operand load_by_tmu(const Access& access, Extension extension);
    mir::Operand load_by_dma(const Access& access, Extension extension);

    /// Stores the values one after another from each lane's address, 16 bytes at most.
    /// The transfer is still under way when the code goes on.
    void store(const Access& access, std::span<const mir::Operand> values);

    /// Replaces each lane's word by `update` of it, one lane after another, and returns what each lane found.
    mir::Operand update_atomically(mir::Operand address, const std::function<mir::Operand(mir::Operand)>& update);

private:
    void for_each_strided_run(const Access& access, mir::Operand stride, const RunVisitor& visit);
    mir::Operand usable_stride(const Access& access, std::uint32_t bytes);
    mir::Operand with_first_row(std::uint32_t setup, std::uint32_t shift);
    void write_rows(std::span<const mir::Operand> values);
    mir::Operand read_row();
    void load_run(const Run& run, std::uint32_t size);
    void store_run_as_row(const Run& run, std::uint32_t size);
    void store_run_as_columns(const Run& run, std::uint32_t size, std::uint32_t depth);

    mir::Builder& builder_;
    LaneMask mask_;
};

}  // namespace qpulab::select
