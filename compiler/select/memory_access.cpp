#include "compiler/select/memory_access.h"

#include <algorithm>

#include "compiler/select/lane_transposes.h"

namespace qpulab::select {
namespace {

using namespace mir;

constexpr Operand a_single = Operand::constant(1);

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

Operand MemoryAccess::safe_address(const Access& access) {
    if (!must_redirect_idle_lanes(access)) return access.address;
    return builder_.select(Test::is_set(mask_.lanes), access.address,
                           builder_.uniform({isa::UniformKind::constants_address}));
}

Operand MemoryAccess::load_by_tmu(const Access& access, Extension extension) {
    return extract(builder_, builder_.compute(Opcode::tmu_load, safe_address(access)), access.address, access.size,
                   extension);
}

std::vector<Operand> MemoryAccess::load_transposed_by_tmu(const Access& access, std::uint32_t count) {
    std::vector<Operand> values(count);
    for (std::uint32_t word = 0; word < count; ++word)
        values[word] = safe_address({builder_.add(access.address, 4 * word), access.shape});
    values = transpose_neighbours(builder_, values);
    for (Operand& value : values) value = builder_.compute(Opcode::tmu_load, value);
    return transpose_neighbours(builder_, values);
}

Operand MemoryAccess::load(const Access& access) {
    if (access.shape == Shape::affine(access.size)) return load(Rows{access}).front();
    const auto load_run = [&](const Run& run) { rows_.load_rows(run, access.size); };
    builder_.perform(Opcode::wait_store);
    if (access.shape.is_uniform()) {
        load_run({zero, a_single, access.address});
    } else if (access.size == 4) {
        for_each_strided_run(access, Operand::constant(4), load_run);
    } else {
        // Narrow elements of one transfer would share words of the VPM, so each lane gets its own.
        for_each_run(builder_, mask_, zero, access.address, load_run);
    }
    builder_.perform(Opcode::wait_load);
    const Operand word = rows_.read(0);
    return access.shape.is_uniform() ? builder_.compute(Opcode::broadcast, word) : word;
}

std::vector<Operand> MemoryAccess::load(const Rows& rows) {
    const std::uint32_t size = rows.first.size;
    const std::uint32_t count = rows.order.size();
    const auto load_each = [&](const Run& run) {
        for (const std::uint32_t row : rows.order) rows_.load_rows(row_of(run, rows, row), size, row);
    };
    builder_.perform(Opcode::wait_store);
    choose(
        Test::below(rows.pitch, Operand::constant(max_load_pitch + 1)),
        [&] {
            if (count > 1) rows_.set_load_pitch(rows.pitch);
            rows_.load_rows(whole_run(rows.first.address), rows.first.size, 0, count);
        },
        [&] {
            if (mask_.is_prefix()) {
                load_each(whole_run(rows.first.address));
            } else if (rows.first.size == 4) {
                for_each_run(builder_, mask_, all_ones, rows.first.address, load_each);
            } else {
                rows_.write(load_narrow_in_parts(rows), rows.first.size);
            }
        });
    builder_.perform(Opcode::wait_load);
    std::vector<Operand> values(count);
    for (std::uint32_t row = 0; row < count; ++row) values[row] = rows_.read(row, size);
    return values;
}

// A transfer cannot start within a word of the VPM, so each run is loaded to the first lanes and then moved.
std::vector<Operand> MemoryAccess::load_narrow_in_parts(const Rows& rows) {
    std::vector<Operand> values(rows.order.size());
    for (Operand& value : values) value = builder_.new_variable(zero);
    for_each_run(builder_, mask_, all_ones, rows.first.address, [&](const Run& run) {
        for (const std::uint32_t row : rows.order)
            rows_.load_rows(row_of({zero, run.length, run.address}, rows, row), rows.first.size, row);
        builder_.perform(Opcode::wait_load);
        for (const std::uint32_t row : rows.order) {
            const Operand moved = builder_.compute(Opcode::rotate, rows_.read(row, rows.first.size), run.first);
            builder_.assign(values[row], builder_.select(Test::below(builder_.lane(), run.first), values[row], moved));
        }
    });
    return values;
}

std::vector<Operand> MemoryAccess::load_adjacent(const Access& access, std::uint32_t count) {
    std::vector<Operand> values(count);
    if (access.shape.is_uniform()) {
        rows_.acquire();
        rows_.load_rows({zero, Operand::constant(count), access.address}, 4);
        builder_.perform(Opcode::wait_load);
        const Operand row = rows_.read(0);
        for (std::uint32_t word = 0; word < count; ++word)
            values[word] = read_lane(builder_, row, Operand::constant(word));
        return values;
    }
    const Operand stride = usable_stride(access, 4 * count, max_load_pitch);
    rows_.set_load_pitch(stride);
    rows_.acquire();
    for_each_strided_run(access, stride, [&](const Run& run) { rows_.load_row_for_each_lane(run, count); });
    builder_.perform(Opcode::wait_load);
    for (std::uint32_t word = 0; word < count; ++word) values[word] = rows_.read_column(word);
    rows_.release();
    return values;
}

void MemoryAccess::store(const Access& access, std::span<const Operand> values) {
    const std::uint32_t depth = values.size();
    const std::uint32_t bytes = depth * access.size;
    if (depth == 1 && access.shape == Shape::affine(bytes)) {
        store(Rows{access}, values);
        return;
    }
    const auto as_columns = [&](const Run& run) { rows_.store_columns(run, access.size, depth); };
    const Operand stride = usable_stride(access, bytes, bytes + isa::VdwStride::max_gap);
    const std::vector<Operand> words = pack(builder_, values, access.size);
    rows_.acquire();
    rows_.write(words);
    if (access.shape.has_known_stride() && access.shape.stride == 0) {
        for_first_lane(builder_, mask_, access.address, as_columns);
    } else if (depth == 1 && stride.is_constant(4) && access.size == 4) {
        for_each_strided_run(access, stride, [&](const Run& run) { rows_.store_rows(run, 4); });
    } else {
        rows_.set_store_gap(builder_.add(stride, -bytes));
        for_each_strided_run(access, stride, as_columns);
    }
    rows_.release();
}

void MemoryAccess::store_interleaved(const Access& access, std::span<const Operand> values) {
    const std::uint32_t bytes = values.size() * access.size;
    const Operand idle = builder_.compute(Opcode::bit_not, mask_.lanes);
    builder_.if_rarely_any(
        {Opcode::bit_or, breaks_in(access, Operand::constant(bytes)), idle}, [&] { store(access, values); },
        [&] {
            const std::vector<Operand> rows = interleave(builder_, pack(builder_, values, access.size), bytes);
            builder_.perform(Opcode::wait_store);
            rows_.write(rows);
            if (rows.size() > 1) rows_.set_store_gap(zero);
            const Operand length = Operand::constant(isa::lane_count * values.size() / rows.size());
            rows_.store_rows({zero, length, access.address}, access.size, 0, Operand::constant(rows.size()));
        });
}

void MemoryAccess::store(const Rows& rows, std::span<const Operand> values) {
    const std::uint32_t size = rows.first.size;
    const Run whole = whole_run(rows.first.address);
    const Operand gap = values.size() == 1 ? zero : builder_.sub(rows.pitch, builder_.shl(whole.length, size / 2));
    const auto store_each = [&](const Run& run) {
        for (const std::uint32_t row : rows.order) rows_.store_rows(row_of(run, rows, row), size, row);
    };
    // A transfer cannot start within a word of the VPM, so each run is moved to the first lanes.
    const auto store_narrow = [&](const Run& run) {
        std::vector<Operand> moved(values.begin(), values.end());
        for (Operand& value : moved) value = move_to_lane_0(builder_, value, run.first);
        builder_.perform(Opcode::wait_store);
        rows_.write(moved, size);
        store_each({zero, run.length, run.address});
    };
    builder_.perform(Opcode::wait_store);
    rows_.write(values, size);
    choose(
        Test::below(gap, Operand::constant(isa::VdwStride::max_gap + 1)),
        [&] {
            if (values.size() > 1) rows_.set_store_gap(gap);
            rows_.store_rows(whole, size, 0, Operand::constant(values.size()));
        },
        [&] {
            if (mask_.is_prefix()) {
                store_each(whole);
            } else {
                for_each_run(builder_, mask_, all_ones, rows.first.address,
                             size == 4 ? RunVisitor(store_each) : store_narrow);
            }
        });
}

Operand MemoryAccess::update_in_turn(Operand address, const Update& update) {
    const Operand found = builder_.new_variable(Operand::undefined());
    builder_.perform(Opcode::wait_store);
    builder_.perform(Opcode::mutex_acquire);
    for_each_run(builder_, mask_, zero, address, [&](const Run& run) {
        rows_.load_rows(run, 4);
        builder_.perform(Opcode::wait_load);
        const Operand row = rows_.read(0);
        builder_.assign(found, builder_.select(Test::equal(builder_.lane(), run.first), row, found));
        rows_.write(std::array{update(row)});
        rows_.store_rows(run, 4);
        builder_.perform(Opcode::wait_store);
    });
    builder_.perform(Opcode::mutex_release);
    return builder_.snapshot(found);
}

Operand MemoryAccess::update_together(const Access& access, const LaneMask& writers, const Update& update) {
    builder_.perform(Opcode::wait_store);
    builder_.perform(Opcode::mutex_acquire);
    const Operand found = load(access);
    MemoryAccess(builder_, writers, rows_).store(access, std::array{update(found)});
    builder_.perform(Opcode::wait_store);
    builder_.perform(Opcode::mutex_release);
    return found;
}

Run MemoryAccess::whole_run(Operand address) const {
    return {zero, mask_.is_prefix() ? mask_.count : Operand::constant(isa::lane_count), address};
}

Run MemoryAccess::row_of(const Run& run, const Rows& rows, std::uint32_t row) const {
    Operand address = run.address;
    for (; row > 0; --row) address = builder_.add(address, rows.pitch);
    return {run.first, run.length, address};
}

void MemoryAccess::choose(const Test& fits, const std::function<void()>& at_once,
                          const std::function<void()>& in_parts) {
    const Operand can_go = builder_.select(fits, mask_.is_prefix() ? all_ones : mask_.lanes, zero);
    if (can_go.is_constant()) {
        (can_go == zero ? in_parts : at_once)();
    } else {
        builder_.if_rarely_any(!Test::is_set(can_go), in_parts, at_once);
    }
}

Operand MemoryAccess::breaks_in(const Access& access, Operand stride) {
    if (access.shape.has_known_stride() && stride.is_constant(access.shape.stride)) return zero;
    const Operand previous = builder_.compute(Opcode::rotate, access.address, a_single);
    const Operand breaks = builder_.compute(Opcode::bit_xor, builder_.add(previous, stride), access.address);
    return builder_.select(Test::is_set(builder_.lane()), breaks, zero);
}

/// Visits runs of lanes whose addresses are `stride` apart. Any stride is right; the true one gives the fewest runs.
void MemoryAccess::for_each_strided_run(const Access& access, Operand stride, const RunVisitor& visit) {
    const bool is_known = access.shape.has_known_stride() && stride.is_constant();
    if (is_known && access.shape.stride != stride.number) {
        for_each_run(builder_, mask_, zero, access.address, visit);
        return;
    }
    const Operand breaks = breaks_in(access, stride);
    const auto run_by_run = [&] {
        for_each_run(builder_, mask_, builder_.select(Test::is_set(breaks), zero, all_ones), access.address, visit);
    };
    // Addresses that come from data are seldom all in step.
    if (access.shape == Shape::varying()) {
        run_by_run();
        return;
    }
    const Operand inner_breaks = builder_.compute(Opcode::bit_and, breaks, mask_.lanes);
    choose(!Test::is_set(inner_breaks), [&] { visit(whole_run(access.address)); }, run_by_run);
}

Operand MemoryAccess::usable_stride(const Access& access, std::uint32_t least, std::uint32_t most) {
    const Operand dense = Operand::constant(least);
    if (access.shape.kind > Shape::Kind::scaled) return dense;
    Operand stride = Operand::constant(access.shape.stride);
    if (!access.shape.has_known_stride()) {
        const Operand next = builder_.compute(Opcode::rotate, access.address, all_ones);
        stride = builder_.compute(Opcode::broadcast, builder_.sub(next, access.address));
    }
    return builder_.select(Test::below(builder_.sub(stride, dense), Operand::constant(most - least + 1)), stride,
                           dense);
}

}  // namespace qpulab::select
