#include "emulator/registers.h"

namespace qpulab::emulator {

Registers::Registers(unsigned qpu) {
    Registers& self = *this;
    for (unsigned lane = 0; lane < lane_count; ++lane) {
        self[Slot::elem_num][lane] = lane;
        self[Slot::x_coord][lane] = lane & 1;
        self[Slot::y_coord][lane] = lane >> 1 & 1;
    }
    self[Slot::qpu_num] = broadcast(qpu);
    for (std::uint8_t code = 0; code < isa::rotate_by_r5; ++code) {
        self[Slot::small_immediates + code] = broadcast(isa::small_immediate_value(code));
    }
}

void Registers::scramble(std::uint32_t seed) {
    const auto garbage = [&](Slot slot, unsigned lane) {
        const std::uint32_t mixed = (seed << 12 | static_cast<unsigned>(slot) << 4 | lane) * 0x9e3779b1 + 0xdeadbeef;
        return mixed ^ mixed >> 15;
    };
    Registers& self = *this;
    for (Slot slot = Slot::ra0; slot < Slot::r5; slot = slot + 1) {
        for (unsigned lane = 0; lane < lane_count; ++lane) self[slot][lane] = garbage(slot, lane);
    }
    for (unsigned lane = 0; lane < lane_count; ++lane) {
        self[Slot::r5][lane] = garbage(Slot::r5, lane / 4);
        for (const Slot which : {Slot::zero, Slot::negative, Slot::carry}) {
            self[which][lane] = -(garbage(which, lane) & 1);
        }
    }
}

LaneMask Registers::flag(Slot which) const {
    unsigned mask = 0;
    for (unsigned lane = 0; lane < lane_count; ++lane) mask |= (*this)[which][lane] & 1U << lane;
    return static_cast<LaneMask>(mask);
}

LaneMask Registers::lanes_where(isa::Condition condition) const {
    if (!tests_flag(condition)) return condition == isa::Condition::always ? all_lanes : 0;
    return flag(flag_tested(condition)) ^ (wants_flag_clear(condition) ? all_lanes : 0);
}

bool Registers::holds(isa::BranchCondition condition) const {
    if (condition == isa::BranchCondition::always) return true;
    const auto code = static_cast<unsigned>(condition);
    // All lanes match unless any differs.
    const bool wants_any = (code & 2) != 0;
    const std::uint32_t ignored = ((code & 1) != 0) == wants_any ? ~0U : 0;
    const Lanes& flag = (*this)[Slot::zero + code / 4];
    std::uint32_t found = 0;
#pragma GCC unroll 4
    for (unsigned lane = 0; lane < lane_count; ++lane) found |= flag[lane] ^ ignored;
    return (found != 0) == wants_any;
}

Slot port_source(const isa::Instruction& instruction, isa::File port) {
    const bool is_a = port == isa::File::a;
    const std::uint8_t address = is_a ? instruction.raddr_a : instruction.raddr_b;
    if (!is_a && instruction.has_small_immediate()) {
        // The rotation codes repeat the constants -16 to -1.
        return Slot::small_immediates + (address >= isa::rotate_by_r5 ? address - 32U : address);
    }
    if (address < isa::file_registers) return (is_a ? Slot::ra0 : Slot::rb0) + address;
    switch (address) {
        case isa::raddr::unif:
        case isa::raddr::vpm:
        case isa::raddr::vr_busy:
            return is_a ? Slot::input_a : Slot::input_b;
        case isa::raddr::elem_num:
        case isa::raddr::mutex:
            return is_a ? Slot::elem_num : Slot::qpu_num;
        case isa::raddr::x_coord:
            return is_a ? Slot::x_coord : Slot::y_coord;
        case isa::raddr::ms_flags:
            return is_a ? Slot::ms_flags : Slot::rev_flag;
        default:
            return Slot::none;
    }
}

Slot operand_source(const isa::Instruction& instruction, isa::Mux mux) {
    if (mux < isa::Mux::a) return Slot::r0 + static_cast<unsigned>(mux);
    return port_source(instruction, mux == isa::Mux::a ? isa::File::a : isa::File::b);
}

Slot write_target(isa::File file, std::uint8_t address) {
    const bool is_a = file == isa::File::a;
    if (address < isa::file_registers) return (is_a ? Slot::ra0 : Slot::rb0) + address;
    if (isa::waddr::is_accumulator(address)) return Slot::r0 + (address - isa::waddr::r0);
    switch (address) {
        case isa::waddr::r5quad:
            return Slot::r5;
        case isa::waddr::ms_flags:
            return is_a ? Slot::ms_flags : Slot::rev_flag;
        case isa::waddr::nop:
        case isa::waddr::x_coord:
            return Slot::discard;
        default:
            return Slot::none;
    }
}

}  // namespace qpulab::emulator
