#include "compiler/select/memory_access.h"

#include <algorithm>

#include "compiler/mir/machine.h"

namespace qpulab::select {
namespace {

using namespace mir;
using isa::VdwSetup;

std::uint32_t low_bytes(std::uint32_t size) { return (1U << 8 * size) - 1; }

/// Lays narrow values side by side in words.
std::vector<Operand> pack(Builder& builder, std::span<const Operand> values, std::uint32_t size) {
    std::vector<Operand> words;
    for (std::uint32_t index = 0; index < values.size(); ++index) {
        const std::uint32_t byte = index * size % 4;
        const bool is_on_top = byte + size == 4 || index + 1 == values.size();
        const Operand field =
            builder.shl(is_on_top ? values[index] : builder.bit_and(values[index], low_bytes(size)), 8 * byte);
        if (byte == 0) words.push_back(zero);
        words.back() = builder.compute(Opcode::bit_or, words.back(), field);
    }
    return words;
}

}  // namespace

Operand extract(Builder& builder, Operand word, Operand address, std::uint32_t size, Extension extension) {
    if (size == 4) return word;
    // Shifts use the low five bits of their count, which are the position in the word.
    const Operand position = builder.shl(address, 3);
    if (extension == Extension::zero)
        return builder.bit_and(builder.compute(Opcode::shr, word, position), low_bytes(size));
    const Operand spare_bits = Operand::constant(0 - 8 * size);
    return builder.compute(Opcode::asr, builder.compute(Opcode::shl, word, builder.sub(spare_bits, position)),
                           spare_bits);
}

bool MemoryAccess::must_redirect_idle_lanes(const Access& access) const {
    return !access.shape.is_uniform() && mask_.lanes != all_ones &&
           !(mask_.idle_lanes_mirror && access.shape != Shape::varying());
}

Operand MemoryAccess::load_by_tmu(const Access& access, Extension extension) {
    Operand address = access.address;
    if (must_redirect_idle_lanes(access)) {
        address = builder_.select(Test::is_set(mask_.lanes), address,
                                  builder_.uniform({isa::UniformKind::constants_address}));
    }
    return extract(builder_, builder_.compute(Opcode::tmu_load, address), access.address, access.size, extension);
}

Operand MemoryAccess::load_by_dma(const Access& access, Extension extension) {
    const auto load = [&](const Run& run) { load_run(run, access.size); };
    builder_.perform(Opcode::wait_store);
    if (access.shape.is_uniform()) {
        load({zero, Operand::constant(1), access.address});
    } else if (access.size == 4) {
        for_each_strided_run(access, Operand::constant(4), load);
    } else {
        // Narrow elements of one transfer would share words of the VPM, so each lane gets its own.
        for_each_run(builder_, mask_, zero, access.address, load);
    }
    builder_.perform(Opcode::wait_load);
    Operand word = read_row();
    if (access.shape.is_uniform()) word = builder_.compute(Opcode::broadcast, word);
    return extract(builder_, word, zero, access.size, extension);
}

void MemoryAccess::store(const Access& access, std::span<const Operand> values) {
    const std::uint32_t depth = values.size();
    const std::uint32_t bytes = depth * access.size;
    const auto as_columns = [&](const Run& run) { store_run_as_columns(run, access.size, depth); };
    const auto as_row = [&](const Run& run) { store_run_as_row(run, access.size); };
    const Operand stride = usable_stride(access, bytes);
    const bool is_one_row = depth == 1 && stride.is_constant(bytes);

    builder_.perform(Opcode::wait_store);
    if (is_one_row && access.size < 4 && mask_.is_prefix() && access.shape == Shape::affine(bytes)) {
        const isa::VpmSetup packed{.size = access.size == 1 ? isa::VpmSize::bits8 : isa::VpmSize::bits16};
        builder_.perform(Opcode::vpm_write, with_first_row(packed.encode(), access.size == 1 ? 2 : 1), values[0]);
        as_row({zero, mask_.count, access.address});
        return;
    }
    write_rows(pack(builder_, values, access.size));
    if (access.shape.has_known_stride() && access.shape.stride == 0) {
        for_first_lane(builder_, mask_, access.address, as_columns);
    } else if (is_one_row && access.size == 4) {
        for_each_strided_run(access, stride, as_row);
    } else {
        builder_.perform(Opcode::dma_store_gap, builder_.add(stride, isa::VdwStride{}.encode() - bytes));
        for_each_strided_run(access, stride, as_columns);
    }
}

Operand MemoryAccess::update_atomically(Operand address, const std::function<Operand(Operand)>& update) {
    const Operand found = builder_.new_variable(Operand::undefined());
    builder_.perform(Opcode::wait_store);
    builder_.perform(Opcode::mutex_acquire);
    for_each_run(builder_, mask_, zero, address, [&](const Run& run) {
        load_run(run, 4);
        builder_.perform(Opcode::wait_load);
        const Operand row = read_row();
        builder_.assign(found, builder_.select(Test::equal(builder_.lane(), run.first), row, found));
        write_rows(std::array{update(row)});
        store_run_as_row(run, 4);
        builder_.perform(Opcode::wait_store);
    });
    builder_.perform(Opcode::mutex_release);
    return builder_.snapshot(found);
}

/// Visits runs of lanes whose addresses are `stride` apart. Any stride is right; the true one gives the fewest runs.
void MemoryAccess::for_each_strided_run(const Access& access, Operand stride, const RunVisitor& visit) {
    const bool is_known = access.shape.has_known_stride() && stride.is_constant();
    if (is_known && access.shape.stride != stride.number) {
        for_each_run(builder_, mask_, zero, access.address, visit);
        return;
    }
    const Operand count = mask_.is_prefix() ? mask_.count : Operand::constant(isa::lane_count);
    const auto all_at_once = [&] { visit({zero, count, access.address}); };
    if (is_known && mask_.is_prefix()) {
        all_at_once();
        return;
    }
    Operand continues = all_ones;
    if (!is_known) {
        const Operand previous = builder_.compute(Opcode::rotate, access.address, Operand::constant(1));
        continues = builder_.select(Test::equal(builder_.add(previous, stride), access.address), all_ones, zero);
    }
    const auto run_by_run = [&] { for_each_run(builder_, mask_, continues, access.address, visit); };
    if (is_known) {
        builder_.if_any(!Test::is_set(mask_.lanes), run_by_run, all_at_once);
    } else {
        run_by_run();
    }
}

/// The stride between lanes to store with: the true one where it is known and a DMA can make it.
Operand MemoryAccess::usable_stride(const Access& access, std::uint32_t bytes) {
    const Operand dense = Operand::constant(bytes);
    if (access.shape.kind > Shape::Kind::scaled) return dense;
    Operand stride = Operand::constant(access.shape.stride);
    if (!access.shape.has_known_stride()) {
        const Operand next = builder_.compute(Opcode::rotate, access.address, all_ones);
        stride = builder_.compute(Opcode::broadcast, builder_.sub(next, access.address));
    }
    const Test gap_fits = Test::below(builder_.sub(stride, dense), Operand::constant(isa::VdwStride::max_gap + 1));
    return builder_.select(gap_fits, stride, dense);
}

Operand MemoryAccess::with_first_row(std::uint32_t setup, std::uint32_t shift) {
    const Operand first_row = builder_.uniform({isa::UniformKind::vpm_row});
    return builder_.add(builder_.shl(first_row, shift), setup);
}

void MemoryAccess::write_rows(std::span<const Operand> values) {
    const Operand setup = with_first_row(row_setup, 0);
    for (std::uint32_t row = 0; row < values.size(); ++row)
        builder_.perform(Opcode::vpm_write, setup, values[row], row);
    std::uint32_t& rows_used = builder_.function().vpm_rows;
    rows_used = std::max<std::uint32_t>(rows_used, values.size());
}

Operand MemoryAccess::read_row() { return builder_.compute(Opcode::vpm_read, with_first_row(row_setup, 0)); }

void MemoryAccess::load_run(const Run& run, std::uint32_t size) {
    // A length of 16 is written as 0.
    const Operand length = builder_.shl(builder_.bit_and(run.length, 15), isa::VdrSetup::row_length_shift);
    const Operand setup =
        with_first_row(isa::VdrSetup{.width = isa::DmaWidth::of(size)}.encode(), isa::VdrSetup::y_shift);
    builder_.perform(Opcode::dma_load, builder_.add(builder_.add(setup, length), run.first), run.address);
}

void MemoryAccess::store_run_as_row(const Run& run, std::uint32_t size) {
    const VdwSetup fixed{.units = 1, .depth = 0, .width = isa::DmaWidth::of(size)};
    const Operand sized = builder_.add(with_first_row(fixed.encode(), VdwSetup::y_shift),
                                       builder_.shl(run.length, VdwSetup::depth_shift));
    builder_.perform(Opcode::dma_store, builder_.add(sized, builder_.shl(run.first, VdwSetup::x_shift)), run.address);
}

/// Each lane's column of the VPM becomes a row of memory.
void MemoryAccess::store_run_as_columns(const Run& run, std::uint32_t size, std::uint32_t depth) {
    const VdwSetup fixed{.units = 0, .depth = depth, .horizontal = false, .width = isa::DmaWidth::of(size)};
    const Operand sized = builder_.add(with_first_row(fixed.encode(), VdwSetup::y_shift),
                                       builder_.shl(run.length, VdwSetup::units_shift));
    builder_.perform(Opcode::dma_store, builder_.add(sized, builder_.shl(run.first, VdwSetup::x_shift)), run.address);
}

}  // namespace qpulab::select
