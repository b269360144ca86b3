#include "compiler/select/atomic_operations.h"

namespace qpulab::select {

using namespace mir;
using llvm::AtomicRMWInst;

AtomicOperation::AtomicOperation(AtomicRMWInst::BinOp kind)
    : kind_(kind == AtomicRMWInst::Sub ? AtomicRMWInst::Add : kind) {}

Operand AtomicOperation::prepare(Builder& builder, const AtomicRMWInst& atomic, Operand operand) {
    return atomic.getOperation() == AtomicRMWInst::Sub ? builder.sub(zero, operand) : operand;
}

Operand AtomicOperation::apply(Builder& builder, Operand old, Operand operand) const {
    switch (kind_) {
        case AtomicRMWInst::Add:
            return builder.add(old, operand);
        case AtomicRMWInst::And:
            return builder.compute(Opcode::bit_and, old, operand);
        case AtomicRMWInst::Or:
            return builder.compute(Opcode::bit_or, old, operand);
        case AtomicRMWInst::Xor:
            return builder.compute(Opcode::bit_xor, old, operand);
        case AtomicRMWInst::Min:
            return builder.compute(Opcode::min, old, operand);
        case AtomicRMWInst::Max:
            return builder.compute(Opcode::max, old, operand);
        case AtomicRMWInst::UMin:
            return builder.select(Test::below(old, operand), old, operand);
        case AtomicRMWInst::UMax:
            return builder.select(Test::below(old, operand), operand, old);
        default:
            return operand;
    }
}

Operand AtomicOperation::identity() const {
    switch (kind_) {
        case AtomicRMWInst::And:
        case AtomicRMWInst::UMin:
            return all_ones;
        case AtomicRMWInst::Min:
            return Operand::constant(0x7fffffff);
        case AtomicRMWInst::Max:
            return Operand::constant(0x80000000);
        default:
            return zero;
    }
}

Operand AtomicOperation::only_active(Builder& builder, Operand operands, const LaneMask& mask) const {
    return builder.select(Test::is_set(mask.lanes), operands, identity());
}

Operand AtomicOperation::total(Builder& builder, Operand operands) const {
    for (std::uint32_t distance = 1; distance < isa::lane_count; distance *= 2)
        operands = apply(builder, operands, builder.compute(Opcode::rotate, operands, Operand::constant(distance)));
    return operands;
}

Operand AtomicOperation::running_total(Builder& builder, Operand operands) const {
    const auto from_below = [&](Operand values, std::uint32_t distance) {
        const Operand count = Operand::constant(distance);
        const Operand moved = builder.compute(Opcode::rotate, values, count);
        return builder.select(Test::below(builder.lane(), count), identity(), moved);
    };
    operands = from_below(operands, 1);
    for (std::uint32_t distance = 1; distance < isa::lane_count; distance *= 2)
        operands = apply(builder, operands, from_below(operands, distance));
    return operands;
}

// Every lane meets every other in turn. Those that have come round the end are the higher ones.
AtomicOperation::Sharing AtomicOperation::find_sharing(Builder& builder, Operand addresses, Operand operands,
                                                       const LaneMask& mask) const {
    const Operand one = Operand::constant(1);
    const Operand other_addresses = builder.new_variable(builder.compute(Opcode::bit_and, addresses, mask.lanes));
    const Operand other_operands = builder.new_variable(operands);
    const Operand before = builder.new_variable(identity());
    const Operand last = builder.new_variable(mask.lanes);
    const Operand other_lane = builder.new_variable(builder.lane());
    builder.do_while([&] {
        builder.assign(other_addresses, builder.compute(Opcode::rotate, other_addresses, one));
        builder.assign(other_operands, builder.compute(Opcode::rotate, other_operands, one));
        builder.assign(other_lane, builder.sub(other_lane, one));
        const Operand differs = builder.compute(Opcode::bit_xor, other_addresses, addresses);
        const Operand is_higher = builder.compute(Opcode::asr, other_lane, Operand::constant(31));
        const Operand joined = apply(builder, before, other_operands);
        builder.assign(before, builder.select({Opcode::bit_or, differs, is_higher}, before, joined));
        const Operand is_lower = builder.compute(Opcode::bit_not, is_higher);
        builder.assign(last, builder.select({Opcode::bit_or, differs, is_lower}, last, zero));
        return !Test::less(builder.sub(other_lane, one), zero);
    });
    return {builder.snapshot(before), {builder.snapshot(last)}};
}

}  // namespace qpulab::select
