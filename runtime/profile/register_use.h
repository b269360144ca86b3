#pragma once

// Which of a QPU's registers an instruction reads and writes.

#include <array>
#include <bitset>
#include <optional>
#include <string>
#include <vector>

#include "isa/accesses.h"
#include "isa/debug_info.h"
#include "isa/operations.h"

namespace qpulab::profile {

/// Registers are numbered r0 to r5, then file A, then file B.
inline constexpr unsigned r4_number = 4;
inline constexpr unsigned r5_number = 5;
inline constexpr unsigned first_of_file_a = 6;
inline constexpr unsigned first_of_file_b = first_of_file_a + isa::file_registers;
inline constexpr unsigned register_count = first_of_file_b + isa::file_registers;

using RegisterSet = std::bitset<register_count>;

[[nodiscard]] constexpr unsigned register_number(isa::File file, std::uint8_t address) {
    return (file == isa::File::a ? first_of_file_a : first_of_file_b) + address;
}

[[nodiscard]] constexpr std::optional<unsigned> register_number(const isa::Storage& storage) {
    if (storage.kind == isa::Storage::Kind::accumulator) return storage.index;
    if (storage.kind == isa::Storage::Kind::file_a) return first_of_file_a + storage.index;
    if (storage.kind == isa::Storage::Kind::file_b) return first_of_file_b + storage.index;
    return std::nullopt;
}

[[nodiscard]] constexpr isa::Storage register_numbered(unsigned number) {
    if (number < first_of_file_a) return {isa::Storage::Kind::accumulator, number};
    if (number < first_of_file_b) return {isa::Storage::Kind::file_a, number - first_of_file_a};
    return {isa::Storage::Kind::file_b, number - first_of_file_b};
}

/// `ra3`, `vpm1`.
[[nodiscard]] inline std::string name_of(const isa::Storage& storage) {
    constexpr std::array prefixes{"r", "ra", "rb", "vpm", "mem", "const"};
    return prefixes.at(static_cast<std::size_t>(storage.kind)) + std::to_string(storage.index);
}

/// What is written to the SFU comes back in r4.
[[nodiscard]] inline RegisterSet written_by(const isa::Write& write) {
    RegisterSet written;
    if (write.address < isa::file_registers) written.set(register_number(write.file, write.address));
    if (isa::waddr::is_accumulator(write.address)) written.set(write.address - isa::waddr::r0);
    if (write.address == isa::waddr::r5rep) written.set(r5_number);
    if (isa::waddr::is_sfu(write.address)) written.set(r4_number);
    return written;
}

/// The operands of one of the instruction's two ALUs.
template <typename Op>
[[nodiscard]] RegisterSet read_by(const isa::Instruction& instruction, const isa::AluFields<Op>& alu) {
    RegisterSet read;
    for (unsigned number = 0; number < first_of_file_a; ++number) {
        read[number] = isa::selects(alu, static_cast<isa::Mux>(number));
    }
    for (const isa::File file : {isa::File::a, isa::File::b}) {
        const std::uint8_t address = isa::read_address(instruction, file);
        if (address < isa::file_registers && isa::selects(alu, file == isa::File::a ? isa::Mux::a : isa::Mux::b)) {
            read.set(register_number(file, address));
        }
    }
    return read;
}

struct RegisterUse {
    RegisterSet read;
    RegisterSet written;
};

[[nodiscard]] inline RegisterUse registers_used(const isa::Instruction& instruction) {
    const auto [add, mul] = isa::writes_of(instruction);
    RegisterUse use{read_by(instruction, instruction.add) | read_by(instruction, instruction.mul),
                    written_by(add) | written_by(mul)};
    if (isa::loads_r4(instruction)) use.written.set(r4_number);
    return use;
}

/// For each instruction.
[[nodiscard]] inline std::vector<RegisterUse> registers_used(const std::vector<std::uint64_t>& code) {
    std::vector<RegisterUse> uses;
    uses.reserve(code.size());
    for (const std::uint64_t word : code) uses.push_back(registers_used(isa::decode(word)));
    return uses;
}

}  // namespace qpulab::profile
