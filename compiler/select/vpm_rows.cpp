#include "compiler/select/vpm_rows.h"

#include <algorithm>

namespace qpulab::select {
namespace {

using namespace mir;
using isa::VdrSetup;
using isa::VdwSetup;

/// The low bits of a VPM address choose a half or a quarter of the row.
std::uint32_t part_bits(std::uint32_t size) { return 2 - size / 2; }

/// A count of 16 is written as 0.
Operand load_count_field(Builder& builder, Operand count, int shift) {
    return builder.shl(builder.bit_and(count, 15), shift);
}

}  // namespace

void VpmRows::acquire() const {
    builder_.perform(Opcode::wait_store);
    if (is_shared_) builder_.perform(Opcode::mutex_acquire);
}

void VpmRows::release() const {
    if (!is_shared_) return;
    builder_.perform(Opcode::wait_store);
    builder_.perform(Opcode::mutex_release);
}

void VpmRows::reserve(std::uint32_t rows) const {
    Function& function = builder_.function();
    if (is_shared_) {
        function.variant.shared_vpm_rows = shared_block_rows;
    } else {
        function.vpm_rows = std::max(function.vpm_rows, first_ + rows);
    }
}

Operand VpmRows::with_first_row(std::uint32_t setup, std::uint32_t shift) const {
    reserve(1);
    const Operand programs_first = is_shared_ ? zero : builder_.uniform({isa::UniformKind::vpm_row});
    return builder_.add(builder_.shl(programs_first, shift), setup + (first_ << shift));
}

Operand VpmRows::row_setup(Operand row, std::uint32_t size) const {
    const isa::VpmSetup setup{.count = 1, .size = static_cast<isa::VpmSize>(size / 2)};
    return builder_.add(with_first_row(setup.encode(), part_bits(size)), builder_.shl(row, part_bits(size)));
}

void VpmRows::write(std::span<const Operand> values, std::uint32_t size) const {
    reserve(values.size());
    const Operand setup = row_setup(zero, size);
    for (std::uint32_t row = 0; row < values.size(); ++row)
        builder_.perform(Opcode::vpm_write, setup, values[row], row << part_bits(size));
}

Operand VpmRows::read(std::uint32_t row, std::uint32_t size) const {
    return builder_.read_vpm(row_setup(zero, size), row << part_bits(size));
}

Operand VpmRows::read_column(std::uint32_t column) const {
    return builder_.read_vpm(with_first_row(isa::VpmSetup{.count = 1, .horizontal = false}.encode(), 0), column);
}

void VpmRows::set_load_pitch(Operand bytes) const {
    builder_.perform(Opcode::dma_load_pitch, builder_.add(bytes, isa::VdrPitch{}.encode()));
}

void VpmRows::set_store_gap(Operand bytes) const {
    builder_.perform(Opcode::dma_store_gap, builder_.add(bytes, isa::VdwStride{}.encode()));
}

void VpmRows::load_rows(const Run& run, std::uint32_t size, std::uint32_t row, std::uint32_t rows) const {
    reserve(row + rows);
    const VdrSetup fixed{
        .width = isa::DmaWidth::of(size), .pitch_code = 0, .rows = rows, .vpm_pitch = 1U << part_bits(size), .y = row};
    const Operand sized = builder_.add(with_first_row(fixed.encode(), VdrSetup::y_shift),
                                       load_count_field(builder_, run.length, VdrSetup::row_length_shift));
    builder_.perform(Opcode::dma_load, builder_.add(sized, run.first), run.address);
}

void VpmRows::load_row_for_each_lane(const Run& run, std::uint32_t words) const {
    constexpr int rows_shift = 16;
    const VdrSetup fixed{.pitch_code = 0, .row_length = words, .rows = 0};
    const Operand sized = builder_.add(with_first_row(fixed.encode(), VdrSetup::y_shift),
                                       load_count_field(builder_, run.length, rows_shift));
    builder_.perform(Opcode::dma_load, builder_.add(sized, builder_.shl(run.first, VdrSetup::y_shift)), run.address);
}

void VpmRows::store_rows(const Run& run, std::uint32_t size, std::uint32_t row, Operand rows) const {
    const VdwSetup fixed{.units = 0, .depth = 0, .y = row, .width = isa::DmaWidth::of(size)};
    Operand setup =
        builder_.add(with_first_row(fixed.encode(), VdwSetup::y_shift), builder_.shl(rows, VdwSetup::units_shift));
    setup = builder_.add(setup, builder_.shl(run.length, VdwSetup::depth_shift));
    builder_.perform(Opcode::dma_store, builder_.add(setup, builder_.shl(run.first, VdwSetup::x_shift)), run.address);
}

void VpmRows::store_columns(const Run& run, std::uint32_t size, std::uint32_t depth) const {
    const VdwSetup fixed{.units = 0, .depth = depth, .horizontal = false, .width = isa::DmaWidth::of(size)};
    const Operand sized = builder_.add(with_first_row(fixed.encode(), VdwSetup::y_shift),
                                       builder_.shl(run.length, VdwSetup::units_shift));
    builder_.perform(Opcode::dma_store, builder_.add(sized, builder_.shl(run.first, VdwSetup::x_shift)), run.address);
}

}  // namespace qpulab::select
