#include "compiler/emit/turns.h"

#include <array>
#include <set>

#include "compiler/emit/bundle.h"
#include "compiler/mir/machine.h"

namespace qpulab::emit {
namespace {

using namespace mir;

/// It holds nothing else during a call, and a branch can read it.
constexpr Location return_address = branch_offset;

/// A register, and where its contents wait for their turn. That is never in its own file, so that one instruction can
/// exchange the two.
struct Parking {
    Location own;
    Location parked;
};

constexpr Parking return_address_parking{return_address, Location::file_b(27)};

std::vector<Parking> parking_of_values() {
    std::vector<Parking> places{{Location::accumulator(0), Location::file_a(27)},
                                {Location::accumulator(1), Location::file_a(28)},
                                {Location::accumulator(2), Location::file_b(28)},
                                {spill_address, Location::file_a(29)}};
    static_assert(file_a_in_a_turn + file_b_in_a_turn == return_address_parking.parked.index);
    for (std::uint32_t index = 0; index < file_a_in_a_turn; ++index)
        places.push_back({Location::file_a(index), Location::file_b(file_b_in_a_turn + index)});
    for (std::uint32_t index = 0; index < file_b_in_a_turn; ++index)
        places.push_back({Location::file_b(index), Location::file_a(file_a_in_a_turn + index)});
    return places;
}

Instruction operation(Opcode opcode, Location result, Location source) {
    return {opcode, Operand::fixed(result), {Operand::fixed(source)}};
}

isa::Instruction exchange(const Parking& place) {
    const std::array moves{operation(Opcode::mov, place.own, place.parked),
                           operation(Opcode::mov, place.parked, place.own)};
    return std::get<isa::Instruction>(encode_bundle(moves));
}

}  // namespace

std::vector<isa::Instruction> start_of_turns() {
    isa::Instruction link = isa::make_branch(isa::BranchCondition::always, 0, 1 + isa::branch_delay_slots);
    link.mul.waddr = return_address_parking.parked.index;
    return {link, isa::make_load(isa::File::b, turn_register.index, 0), {}, {}};
}

isa::Instruction call_to_switch_turns() {
    isa::Instruction call = isa::make_branch(isa::BranchCondition::always, 0, 0);
    call.add.waddr = return_address.index;
    return call;
}

std::vector<isa::Instruction> routine_to_switch_turns(const Function& function) {
    std::set<Location> written;
    for (const Block& block : function.blocks) {
        for (const Instruction& instruction : block.instructions) written.insert(instruction.result.location);
    }
    std::vector code{exchange(return_address_parking)};
    for (const Parking& place : parking_of_values()) {
        if (written.contains(place.own)) code.push_back(exchange(place));
    }
    // The branch must not read its address straight after the exchange, nor the caller what the last slot wrote.
    code.resize(std::max<std::size_t>(code.size(), 1 + isa::branch_delay_slots));
    const Instruction flip = operation(Opcode::bit_not, turn_register, turn_register);
    code.push_back(std::get<isa::Instruction>(encode_bundle({&flip, 1})));
    code.insert(code.end() - isa::branch_delay_slots,
                {.signal = isa::Signal::branch, .raddr_a = return_address.index, .branch_register = true});
    return code;
}

}  // namespace qpulab::emit
