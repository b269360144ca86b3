#pragma once

#include <cstdint>
#include <random>
#include <vector>

#include "emulator/registers.h"
#include "isa/instruction.h"

namespace qpulab::emulator {

/// Seeded instructions and operands that favour the corners.
class RandomCode {
public:
    explicit RandomCode(std::uint32_t seed) : random_(seed) {}

    std::uint32_t below(std::uint32_t limit) { return random_() % limit; }
    bool one_in(std::uint32_t chances) { return below(chances) == 0; }

    std::uint32_t operand();
    void fill(Registers& registers);

    /// An ALU instruction or a load, on few enough registers that the ALUs often meet. It uses no unit and no quirk.
    isa::Instruction arithmetic();

    /// A loop of arithmetic, branches and the use of every unit, which heeds no restriction and may never end.
    /// It expects two uniforms: the address of 16 KiB of data, and that of itself.
    std::vector<std::uint64_t> program(unsigned length);

    /// The same, but with few hazards, so that it runs in long chains; and the other ALU is often busy beside a unit.
    std::vector<std::uint64_t> tidy_program(unsigned length);

private:
    std::uint8_t destination();
    void add_mul_operation(isa::Instruction& instruction);
    void add_unit_use(std::vector<isa::Instruction>& code);

    std::mt19937 random_;
};

}  // namespace qpulab::emulator
