#include "compiler/select/vpm_memory.h"

#include <llvm/Support/MathExtras.h>

#include <algorithm>
#include <bit>

#include "compiler/mir/machine.h"

namespace qpulab::select {
namespace {

using namespace mir;
using isa::lane_count;

/// With more, the loop is shorter.
constexpr std::size_t most_parts = 5;
constexpr std::uint32_t all_lane_bits = (1U << lane_count) - 1;
constexpr std::uint32_t row_shift = std::countr_zero(isa::vpm_row_bytes);

/// The lanes from `first` up, as bits.
std::uint32_t lanes_from(std::uint32_t first) { return all_lane_bits << first & all_lane_bits; }

bool is_in_words(const LocalAccess& local) {
    return local.pattern &&
           std::ranges::all_of(local.pattern->offsets, [](std::uint32_t offset) { return offset % 4 == 0; });
}

}  // namespace

std::vector<VpmMemory::Part> VpmMemory::parts_of(const LanePattern& pattern, bool contiguous) const {
    std::vector<Part> parts;
    for (std::uint32_t lane = 0; lane < live_lanes_; ++lane) {
        const std::int32_t word = static_cast<std::int32_t>(pattern.offsets[lane] - (contiguous ? 4 * lane : 0)) / 4;
        const auto known = std::ranges::find(parts, word, &Part::word);
        (known == parts.end() ? parts.emplace_back(word) : *known).lanes |= 1U << lane;
    }
    return parts;
}

bool VpmMemory::is_direct(const LocalAccess& local, bool writes) const {
    if (!is_in_words(local) || (writes && local.access.size != 4)) return false;
    const LanePattern& pattern = local.pattern.value();
    const std::size_t words = parts_of(pattern, false).size();
    return parts_of(pattern, true).size() <= most_parts || words <= (writes ? 1 : most_parts);
}

Test VpmMemory::is_among(std::uint32_t lanes) {
    if (lanes == all_lane_bits) return Test::is_set(all_ones);
    if (const std::uint32_t first = std::countr_zero(lanes); lanes == lanes_from(first))
        return !Test::below(builder_.lane(), Operand::constant(first));
    if (std::has_single_bit(lanes + 1)) return Test::below(builder_.lane(), Operand::constant(std::popcount(lanes)));
    return {Opcode::shl, Operand::constant(llvm::reverseBits(lanes)), builder_.lane(), Condition::ns};
}

// A row that only idle lanes want can be anywhere. Those below local memory may be in use by a DMA.
Operand VpmMemory::row_of(Operand address) {
    const Operand above = builder_.compute(Opcode::max, address, builder_.uniform({isa::UniformKind::local_address}));
    return builder_.shr(builder_.compute(Opcode::min, above, Operand::constant(isa::vpm_rows * isa::vpm_row_bytes - 1)),
                        row_shift);
}

Operand VpmMemory::setup_for(Operand address) { return builder_.add(row_of(address), row_setup); }

/// Counts from the row of the address in lane 0, whose phase must be known.
Operand VpmMemory::read_row(const LocalAccess& local, std::int32_t row) {
    constexpr std::size_t registers_to_spend = 8;
    const auto root_rows =
        static_cast<std::int32_t>(local.offset - local.pattern.value().phase.value() + isa::vpm_row_bytes - 1) >>
        row_shift;
    const std::pair name(local.root, root_rows + row);
    const auto known = std::ranges::find(known_rows_, name, [](const auto& entry) { return entry.first; });
    if (known != known_rows_.end()) return known->second;
    if (known_rows_.size() == registers_to_spend) known_rows_.erase(known_rows_.begin());
    const Operand setup = setup_for(builder_.add(local.access.address, row * isa::vpm_row_bytes));
    return known_rows_.emplace_back(name, builder_.compute(Opcode::vpm_read, setup)).second;
}

Operand VpmMemory::load(const LocalAccess& local, const LaneMask& mask) {
    if (!is_direct(local, false)) return load_scattered(local.access.address, mask);
    const std::vector<Part> runs = parts_of(local.pattern.value(), true);
    const std::vector<Part> words = parts_of(local.pattern.value(), false);
    const bool by_words = words.size() <= runs.size();
    Operand result;
    for (const Part& part : by_words ? words : runs) {
        const Operand value = by_words ? load_one_word(local, part.word) : load_contiguous(local, part);
        const bool is_last = part.lanes == (lanes_from(std::countr_zero(part.lanes)) & ~lanes_from(live_lanes_));
        const std::uint32_t lanes = part.lanes | (is_last ? lanes_from(live_lanes_) : 0);
        result = result.exists() ? builder_.select(is_among(lanes), value, result) : value;
    }
    return result;
}

Operand VpmMemory::load_one_word(const LocalAccess& local, std::int32_t word) {
    if (const std::optional<std::uint32_t> phase = local.pattern.value().phase) {
        const std::int32_t place = static_cast<std::int32_t>(*phase / 4) + word;
        return read_lane(builder_, read_row(local, place >> 4), Operand::constant(place % lane_count));
    }
    const Operand address = builder_.add(local.access.address, 4 * word);
    return read_lane(builder_, builder_.compute(Opcode::vpm_read, setup_for(address)), builder_.shr(address, 2));
}

// The 16 words from a place lie in two rows: in the columns from its own up, and in those below it of the next.
Operand VpmMemory::load_contiguous(const LocalAccess& local, const Part& part) {
    if (const std::optional<std::uint32_t> phase = local.pattern.value().phase) {
        const std::int32_t place = static_cast<std::int32_t>(*phase / 4) + part.word;
        const std::uint32_t column = place % lane_count;
        const std::uint32_t columns = part.lanes << column;
        Operand row = read_row(local, (place >> 4) + ((columns & all_lane_bits) == 0 ? 1 : 0));
        if ((columns & all_lane_bits) != 0 && columns > all_lane_bits) {
            const Operand next = read_row(local, (place >> 4) + 1);
            row = builder_.select(is_among(lanes_from(column)), row, next);
        }
        return move_to_lane_0(builder_, row, Operand::constant(column));
    }
    const Operand address = builder_.compute(Opcode::broadcast, builder_.add(local.access.address, 4 * part.word));
    const Operand column = builder_.bit_and(builder_.shr(address, 2), lane_count - 1);
    const Operand row = builder_.compute(Opcode::vpm_read, setup_for(address));
    const Operand next = builder_.compute(Opcode::vpm_read, setup_for(builder_.add(address, isa::vpm_row_bytes)));
    return move_to_lane_0(builder_, builder_.select(Test::below(builder_.lane(), column), next, row), column);
}

/// Takes a pass for each row that a lane wants.
Operand VpmMemory::load_scattered(Operand address, const LaneMask& mask) {
    const Operand rows = row_of(address);
    const Operand distances = builder_.bit_and(builder_.sub(builder_.lane(), builder_.shr(address, 2)), lane_count - 1);
    const Operand result = builder_.new_variable(zero);
    const Operand wanted =
        builder_.new_variable(builder_.compute(Opcode::bit_or, rows, builder_.compute(Opcode::bit_not, mask.lanes)));
    const Operand row = builder_.new_variable(builder_.compute(Opcode::broadcast, rows));
    const BlockId pass = builder_.new_block();
    const BlockId choose_next = builder_.new_block();
    const BlockId done = builder_.new_block();
    builder_.jump(pass);
    builder_.begin(pass);
    const Operand words = permute(builder_.compute(Opcode::vpm_read, builder_.add(row, row_setup)), distances);
    const Test is_served = Test::equal(rows, row);
    builder_.assign(result, builder_.select(is_served, words, result));
    builder_.assign(wanted, builder_.select(is_served, all_ones, wanted));
    builder_.branch_if_any(!Test::less(wanted, zero), choose_next, done);
    builder_.begin(choose_next);
    builder_.assign(row, across_lanes(builder_, Opcode::max, wanted));
    builder_.jump(pass);
    builder_.begin(done);
    return builder_.snapshot(result);
}

/// Lane i gets the word of lane i - distance. One comparison serves two of the 16 rotations.
Operand VpmMemory::permute(Operand row, Operand distances) {
    Operand result = builder_.compute(Opcode::rotate, row, Operand::constant(lane_count - 1));
    for (std::uint32_t distance = lane_count - 1; distance-- > 0;) {
        const Test wants{Opcode::sub, distances, Operand::constant(distance | 1),
                         distance % 2 == 0 ? Condition::ns : Condition::zs};
        result = builder_.select(wants, builder_.compute(Opcode::rotate, row, Operand::constant(distance)), result);
    }
    return result;
}

void VpmMemory::store(const LocalAccess& local, Operand value, const LaneMask& mask) {
    const Access& access = local.access;
    forget_rows();
    if (!is_direct(local, true)) {
        update(access, mask, [&](Operand word) {
            if (access.size == 4) return value;
            const Operand position = builder_.shl(access.address, 3);
            const Operand field =
                builder_.compute(Opcode::shl, Operand::constant((1U << 8 * access.size) - 1), position);
            const Operand change =
                builder_.compute(Opcode::bit_xor, word, builder_.compute(Opcode::shl, value, position));
            return builder_.compute(Opcode::bit_xor, word, builder_.compute(Opcode::bit_and, change, field));
        });
        return;
    }
    if (parts_of(local.pattern.value(), false).size() > 1) {
        for (const Part& part : parts_of(local.pattern.value(), true)) store_contiguous(local, part, value, mask);
        return;
    }
    const Operand address = builder_.compute(Opcode::broadcast, access.address);
    const Operand column = builder_.bit_and(builder_.shr(address, 2), lane_count - 1);
    const Operand lanes = builder_.select(Test::equal(builder_.lane(), column), all_ones, zero);
    for_first_lane(builder_, mask, value, [&](const Run& run) {
        merge_into_row(setup_for(address), builder_.compute(Opcode::broadcast, run.address), lanes);
    });
}

// A row in which no active lane has a word may belong to another team, and is left alone.
void VpmMemory::store_contiguous(const LocalAccess& local, const Part& part, Operand value, const LaneMask& mask) {
    const std::optional<std::uint32_t> phase = local.pattern.value().phase;
    const Operand address = builder_.add(local.access.address, 4 * part.word);
    const Operand column =
        phase ? Operand::constant((*phase / 4 + part.word) % lane_count)
              : builder_.bit_and(builder_.shr(builder_.compute(Opcode::broadcast, address), 2), lane_count - 1);
    const Operand turned = builder_.compute(Opcode::rotate, value, column);
    const Operand setup = setup_for(address);
    const Operand next_setup = setup_for(builder_.add(address, isa::vpm_row_bytes));
    if (phase && mask.count.is_constant()) {
        const std::uint32_t columns = (part.lanes & ~lanes_from(mask.count.number)) << column.number;
        for (const auto& [row, lanes] :
             {std::pair(setup, columns & all_lane_bits), std::pair(next_setup, columns >> lane_count)}) {
            if (lanes != 0) merge_into_row(row, turned, builder_.select(is_among(lanes), all_ones, zero));
        }
        return;
    }
    const Operand active = builder_.select(is_among(part.lanes | lanes_from(live_lanes_)), mask.lanes, zero);
    const Operand columns = builder_.compute(Opcode::rotate, active, column);
    const auto merge_if_any = [&](Operand row, Operand lanes) {
        builder_.if_any(Test::is_set(lanes), [&] { merge_into_row(row, turned, lanes); });
    };
    const Test wraps = Test::below(builder_.lane(), column);
    merge_if_any(setup, column == zero ? columns : builder_.select(wraps, zero, columns));
    if (!phase || part.lanes << column.number > all_lane_bits)
        merge_if_any(next_setup, builder_.select(wraps, columns, zero));
}

/// Takes a pass for each row and rotation, so lanes with one address take turns.
Operand VpmMemory::update(const Access& access, const LaneMask& mask, const Update& update) {
    forget_rows();
    const Operand words = builder_.bit_and(builder_.shr(access.address, 2), isa::vpm_rows * lane_count - 1);
    const Operand turns = builder_.bit_and(builder_.sub(words, builder_.lane()), lane_count - 1);
    const Operand keys = builder_.compute(Opcode::bit_or, builder_.bit_and(words, ~(lane_count - 1)), turns);
    const Operand waiting =
        builder_.new_variable(builder_.compute(Opcode::bit_or, keys, builder_.compute(Opcode::bit_not, mask.lanes)));
    const Operand found = builder_.new_variable(zero);
    builder_.do_while([&] {
        const Operand key = across_lanes(builder_, Opcode::max, waiting);
        const Operand setup = builder_.add(builder_.shr(key, 4), row_setup);
        const Test is_chosen = Test::equal(waiting, key);
        exclusively([&] {
            const Operand old = move_to_lane_0(builder_, builder_.compute(Opcode::vpm_read, setup), key);
            const Operand changed = update(old);
            builder_.assign(found, builder_.select(is_chosen, old, found));
            write_row(setup, builder_.compute(Opcode::rotate, builder_.select(is_chosen, changed, old), key));
        });
        builder_.assign(waiting, builder_.select(is_chosen, all_ones, waiting));
        return !Test::less(waiting, zero);
    });
    return builder_.snapshot(found);
}

void VpmMemory::merge_into_row(Operand setup, Operand value, Operand lanes) {
    if (lanes == all_ones) {
        write_row(setup, value);
        return;
    }
    exclusively([&] {
        write_row(setup, builder_.select(Test::is_set(lanes), value, builder_.compute(Opcode::vpm_read, setup)));
    });
}

void VpmMemory::write_row(Operand setup, Operand value) {
    builder_.perform(Opcode::vpm_write, setup, value);
    // Neither the mutex nor a semaphore waits for a write to land, but a read does.
    if (is_shared_by_qpus_) builder_.compute(Opcode::vpm_read, setup);
}

void VpmMemory::exclusively(const std::function<void()>& body) {
    if (is_shared_by_qpus_) builder_.perform(Opcode::mutex_acquire);
    body();
    if (is_shared_by_qpus_) builder_.perform(Opcode::mutex_release);
}

}  // namespace qpulab::select
