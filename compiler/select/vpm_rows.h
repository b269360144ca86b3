#pragma once

#include <span>

#include "compiler/select/lane_runs.h"
#include "isa/setup_words.h"

namespace qpulab::select {

/// The 13 bits that the guide promises, though some programs for real boards use one more.
inline constexpr std::uint32_t max_load_pitch = 0x1fff;

/// The rows that the holder of the mutex may use. They are the last, so that they can be read by columns.
inline constexpr std::uint32_t shared_block_rows = isa::lane_count;

/// Consecutive rows of the VPM, and the transfers between them and memory. Elements of 1 or 2 bytes lie packed at the
/// start of a row. A transfer of several rows takes the pitch or the gap that was set last.
class VpmRows {
public:
    /// The program's own, from its row `first`. The function is told how many get used.
    [[nodiscard]] static VpmRows own(mir::Builder& builder, std::uint32_t first) { return {builder, first, false}; }
    [[nodiscard]] static VpmRows shared_block(mir::Builder& builder) {
        return {builder, isa::vpm_rows - shared_block_rows, true};
    }

    /// Call these round each use. The shared block is held until any store from it is over.
    void acquire() const;
    void release() const;
    void reserve(std::uint32_t rows) const;

    /// The setup that reads or writes a row, given in lane 0.
    [[nodiscard]] mir::Operand row_setup(mir::Operand row, std::uint32_t size = 4) const;
    void write(std::span<const mir::Operand> values, std::uint32_t size = 4) const;
    [[nodiscard]] mir::Operand read(std::uint32_t row, std::uint32_t size = 4) const;
    /// Lane i gets the word in row i. Only for the shared block.
    [[nodiscard]] mir::Operand read_column(std::uint32_t column) const;

    void set_load_pitch(mir::Operand bytes) const;
    void set_store_gap(mir::Operand bytes) const;

    /// These two move the elements of a run's lanes, in `rows` rows from `row`.
    void load_rows(const Run& run, std::uint32_t size, std::uint32_t row = 0, std::uint32_t rows = 1) const;
    void store_rows(const Run& run, std::uint32_t size, std::uint32_t row = 0,
                    mir::Operand rows = mir::Operand::constant(1)) const;
    /// Loads `words` from each lane's address into the row of that lane. Only for the shared block.
    void load_row_for_each_lane(const Run& run, std::uint32_t words) const;
    /// Stores `depth` elements from each lane's column to that lane's address.
    void store_columns(const Run& run, std::uint32_t size, std::uint32_t depth) const;

private:
    VpmRows(mir::Builder& builder, std::uint32_t first, bool is_shared)
        : builder_(builder), first_(first), is_shared_(is_shared) {}

    /// A setup word, with the first row added to its field at `shift`.
    [[nodiscard]] mir::Operand with_first_row(std::uint32_t setup, std::uint32_t shift) const;

    mir::Builder& builder_;
    std::uint32_t first_;
    bool is_shared_;
};

}  // namespace qpulab::select
