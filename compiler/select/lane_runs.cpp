#include "compiler/select/lane_runs.h"

namespace qpulab::select {
namespace {

using namespace mir;

constexpr std::uint32_t top_bit = 0x80000000;

/// Lane i has bit 31 - i, so that clz finds the first lane.
Operand lane_bits(Builder& builder) { return builder.compute(Opcode::shr, Operand::constant(top_bit), builder.lane()); }

}  // namespace

LaneMask first_lanes(Builder& builder, Operand count) {
    return {builder.compute(Opcode::asr, builder.sub(builder.lane(), count), Operand::constant(31)), count};
}

LaneMask first_lanes(Builder& builder, std::uint32_t count) { return first_lanes(builder, Operand::constant(count)); }

Operand across_lanes(Builder& builder, Opcode opcode, Operand values) {
    for (std::uint32_t distance = 1; distance < isa::lane_count; distance *= 2) {
        values = builder.compute(opcode, values, builder.compute(Opcode::rotate, values, Operand::constant(distance)));
    }
    return values;
}

Operand move_to_lane_0(Builder& builder, Operand values, Operand lane) {
    return builder.compute(Opcode::rotate, values, builder.sub(zero, lane));
}

Operand read_lane(Builder& builder, Operand values, Operand lane) {
    return builder.compute(Opcode::broadcast, move_to_lane_0(builder, values, lane));
}

void for_each_run(Builder& builder, const LaneMask& mask, Operand continues, Operand addresses,
                  const RunVisitor& visit) {
    // One word tells every lane about all of them: who is active in its high half, who continues a run in its low.
    const Operand continuing_bit = builder.compute(Opcode::bit_and, builder.shr(lane_bits(builder), 16), continues);
    const Operand own_bits = builder.compute(Opcode::bit_or, lane_bits(builder), continuing_bit);
    const Operand summary =
        across_lanes(builder, Opcode::bit_or, builder.compute(Opcode::bit_and, own_bits, mask.lanes));
    const Operand next_continues = builder.shl(summary, 17);

    const Operand pending = builder.new_variable(builder.bit_and(summary, 0xffff0000));
    builder.do_while([&] {
        const Operand first = builder.compute(Opcode::clz, pending);
        Operand length = Operand::constant(1);
        if (continues != zero) {
            const Operand breaks =
                builder.compute(Opcode::bit_not, builder.compute(Opcode::shl, next_continues, first));
            length = builder.add(builder.compute(Opcode::clz, breaks), 1);
        }
        visit({first, length, move_to_lane_0(builder, addresses, first)});
        const Operand later_lanes = builder.compute(Opcode::shr, all_ones, builder.add(first, length));
        builder.assign(pending, builder.compute(Opcode::bit_and, pending, later_lanes));
        return Test::is_set(pending);
    });
}

void for_first_lane(Builder& builder, const LaneMask& mask, Operand addresses, const RunVisitor& visit) {
    Operand first = zero;
    if (!mask.is_prefix()) {
        const Operand active =
            across_lanes(builder, Opcode::bit_or, builder.compute(Opcode::bit_and, lane_bits(builder), mask.lanes));
        first = builder.compute(Opcode::clz, active);
    }
    visit({first, Operand::constant(1), move_to_lane_0(builder, addresses, first)});
}

}  // namespace qpulab::select
