#pragma once

// Which addresses an instruction reads and writes, whatever its format.

#include <array>
#include <cstdint>

#include "isa/instruction.h"

namespace qpulab::isa {

struct Write {
    File file = File::a;
    std::uint8_t address = waddr::nop;  ///< waddr::nop if the ALU writes nothing.
    Condition condition = Condition::never;
};

/// The add ALU's write, then the mul ALU's. A branch's link counts as unconditional.
[[nodiscard]] constexpr std::array<Write, 2> writes_of(const Instruction& instruction) {
    const auto write = [&](File file, const auto& alu) {
        const Condition condition = instruction.is_branch() ? Condition::always : alu.condition;
        return Write{file, condition == Condition::never ? waddr::nop : alu.waddr, condition};
    };
    return {write(instruction.add_file(), instruction.add), write(instruction.mul_file(), instruction.mul)};
}

/// The address on a read port, or raddr::nop. A read has its side effect even if no operand selects the port.
[[nodiscard]] constexpr std::uint8_t read_address(const Instruction& instruction, File file) {
    if (file == File::b) return instruction.signal < Signal::small_immediate ? instruction.raddr_b : raddr::nop;
    return instruction.is_alu() || (instruction.is_branch() && instruction.branch_register) ? instruction.raddr_a
                                                                                            : raddr::nop;
}

[[nodiscard]] constexpr bool reads_address(const Instruction& instruction, std::uint8_t address) {
    return read_address(instruction, File::a) == address || read_address(instruction, File::b) == address;
}

/// How many of the two ALUs write an address that `matches`.
template <typename Predicate>
[[nodiscard]] constexpr int count_writes(const Instruction& instruction, Predicate matches) {
    const auto [add, mul] = writes_of(instruction);
    return (matches(add.address) ? 1 : 0) + (matches(mul.address) ? 1 : 0);
}

[[nodiscard]] constexpr bool writes_address(const Instruction& instruction, std::uint8_t address) {
    return count_writes(instruction, [address](std::uint8_t written) { return written == address; }) != 0;
}

[[nodiscard]] constexpr bool loads_tmu(const Instruction& instruction) {
    return instruction.signal == Signal::ldtmu0 || instruction.signal == Signal::ldtmu1;
}

/// Whether a signal loads r4, from a TMU or the tile buffer.
[[nodiscard]] constexpr bool loads_r4(const Instruction& instruction) {
    return instruction.signal >= Signal::loadcv && instruction.signal <= Signal::loadam;
}

}  // namespace qpulab::isa
