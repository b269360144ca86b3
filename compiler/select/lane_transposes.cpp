#include "compiler/select/lane_transposes.h"

namespace qpulab::select {
namespace {

using namespace mir;

Operand rotated(Builder& builder, Operand values, std::uint32_t distance) {
    return builder.compute(Opcode::rotate, values, Operand::constant(distance % isa::lane_count));
}

Test has_lane_bit(Builder& builder, std::uint32_t bit) {
    return {Opcode::bit_and, builder.lane(), Operand::constant(bit)};
}

/// Moves each word, so that one bit of its value's number and one bit of its lane's number change places.
void swap_bits(Builder& builder, std::vector<Operand>& values, std::uint32_t value_bit, std::uint32_t lane_bit) {
    const Test is_upper = has_lane_bit(builder, lane_bit);
    for (std::uint32_t low = 0; low < values.size(); ++low) {
        if ((low & value_bit) != 0) continue;
        const Operand moved_up = rotated(builder, values[low | value_bit], lane_bit);
        const Operand moved_down = rotated(builder, values[low], -lane_bit);
        values[low] = builder.select(is_upper, moved_up, values[low]);
        values[low | value_bit] = builder.select(is_upper, values[low | value_bit], moved_down);
    }
}

// Word k of lane i belongs in lane (3i + k) % 16, and no two of one k want the same lane.
std::vector<Operand> interleave_three_words(Builder& builder, std::vector<Operand> words) {
    for (const std::uint32_t bit : {4, 2, 1}) {
        for (Operand& word : words) {
            const Operand moved = rotated(builder, word, 2 * bit);
            word = builder.select(has_lane_bit(builder, bit), moved, word);
        }
    }
    words[1] = rotated(builder, words[1], 1);
    words[2] = rotated(builder, words[2], 2);
    const auto leaves = [&](std::uint32_t remainder) {
        return Test{Opcode::shl, Operand::constant(0x92492492U >> remainder), builder.lane(), Condition::ns};
    };
    std::vector<Operand> rows(3);
    for (std::uint32_t row = 0; row < 3; ++row) rows[row] = builder.select(leaves(1), words[(row + 1) % 3], words[row]);
    for (std::uint32_t row = 0; row < 3; ++row) rows[row] = builder.select(leaves(2), words[(row + 2) % 3], rows[row]);
    return rows;
}

// Each quad of lanes makes three words, and the gaps between quads are then closed.
Operand interleave_three_bytes(Builder& builder, Operand triples) {
    const Operand skipped = builder.shl(builder.bit_and(builder.lane(), 3), 3);
    const Operand own = builder.compute(Opcode::shr, builder.bit_and(triples, 0xffffff), skipped);
    const Operand next =
        builder.compute(Opcode::shl, rotated(builder, triples, -1), builder.sub(Operand::constant(24), skipped));
    const Operand words = builder.compute(Opcode::bit_or, own, next);
    Operand row = words;
    for (std::uint32_t quad = 1; quad < 4; ++quad) {
        const Operand moved = rotated(builder, words, -quad);
        row = builder.select(Test::below(builder.lane(), Operand::constant(3 * quad)), row, moved);
    }
    return row;
}

}  // namespace

std::vector<Operand> transpose_neighbours(Builder& builder, std::vector<Operand> values) {
    for (std::uint32_t bit = 1; bit < values.size(); bit *= 2) swap_bits(builder, values, bit, bit);
    return values;
}

std::vector<Operand> interleave(Builder& builder, std::vector<Operand> words, std::uint32_t bytes) {
    if (bytes == 3) return {interleave_three_bytes(builder, words.front())};
    if (words.size() == 3) return interleave_three_words(builder, std::move(words));
    // Each bit of the lane's number in turn passes through the value's, and so moves up.
    for (std::uint32_t bit = 0; bit < 4 && words.size() > 1; ++bit)
        swap_bits(builder, words, words.size() == 4 ? 1U << bit % 2 : 1, 1U << bit);
    return words;
}

}  // namespace qpulab::select
