#pragma once

// How compiled code shares out a QPU's registers and its rows of the VPM.

#include <array>
#include <cstdint>
#include <vector>

#include "compiler/mir/function.h"
#include "isa/setup_words.h"

namespace qpulab::mir {

/// Holds an operand that has no free read port. With it, any value may live in any register.
inline constexpr Location scratch = Location::accumulator(3);
/// Receives from the TMU and the SFU.
inline constexpr Location r4 = Location::accumulator(4);
/// Holds a constant that is no small immediate, a rotation count or a broadcast. A write copies lane 0 to all.
inline constexpr Location r5 = Location::accumulator(5);

/// What Function::wishes may hold.
inline constexpr std::array wishes{
    Location::accumulator(0), Location::accumulator(1), Location::accumulator(2), scratch, r5,
    Location::file_a(0),      Location::file_b(0)};

/// Reserved when a semaphore's number is a value, since a branch can only add a register of file A.
/// A branch on an odd one would set the flags.
inline constexpr Location branch_offset = Location::file_a(30);

// Reserved when something is spilled.
inline constexpr Location spill_setup = Location::file_a(31);
inline constexpr Location spill_transit = Location::file_b(30);
inline constexpr Location spill_address = Location::file_b(31);

/// Where a QPU takes turns, values have only the first so many registers of each file. The others hold what belongs to
/// the member that is waiting.
inline constexpr std::uint32_t file_a_in_a_turn = 14;
inline constexpr std::uint32_t file_b_in_a_turn = 13;

/// The last of a program's VPM rows, through which spills go to memory. Loads and stores use rows from the first.
[[nodiscard]] inline std::uint32_t spill_transit_row(const Function& function) { return function.variant.vpm_rows - 1; }

/// Reads or writes whole rows, once the first is added. A write ignores the count, so one word serves both.
inline constexpr std::uint32_t row_setup = isa::VpmSetup{.count = 1}.encode();

inline constexpr std::uint32_t vector_bytes = 4 * isa::lane_count;

[[nodiscard]] constexpr bool writes_r4(Opcode opcode) {
    return is_special_function(opcode) || opcode == Opcode::tmu_load || opcode == Opcode::tmu_receive;
}

/// Whether `lower` may use r3 and r5 for this operation wherever its operands are.
[[nodiscard]] constexpr bool stages_operands(Opcode opcode) {
    return opcode == Opcode::broadcast || opcode == Opcode::vpm_read || opcode == Opcode::vpm_write ||
           opcode == Opcode::arrive || is_semaphore(opcode) || opcode == Opcode::switch_turn ||
           opcode == Opcode::spill || opcode == Opcode::reload;
}

/// Whether `lower` may use r3 or r5 for an instruction whose operands have their locations. Between such instructions,
/// those two can hold values.
[[nodiscard]] bool needs_staging(const Instruction& instruction);

/// Whether the result is plainly the same in all lanes, so that r5 can hold it.
[[nodiscard]] inline bool is_same_in_all_lanes(const Instruction& instruction) {
    return instruction.opcode == Opcode::stream_read || instruction.opcode == Opcode::broadcast ||
           (instruction.is_plain_move() && instruction.operands[0].is_constant());
}

/// Whether both operands would need the same read port.
[[nodiscard]] bool share_read_port(const Operand& a, const Operand& b);

[[nodiscard]] bool has_spills(const Function& function);

/// The registers that are left for values: accumulators, then file A, then file B.
[[nodiscard]] std::vector<Location> allocatable_registers(const Function& function, bool with_spills);

/// A budget of registers that suits a whole QPU, cut in proportion where it takes turns.
[[nodiscard]] std::size_t share_of_registers(const Function& function, std::size_t count);

/// The first spill slots are the VPM rows that loads and stores leave free; the rest follow the private arrays.
[[nodiscard]] isa::Storage storage_of(const Function& function, Location location);

/// Whether an ALU can take this operand through the file B read port, with no load immediate.
[[nodiscard]] constexpr bool is_small_immediate(const Operand& operand) {
    return operand.is_constant() && isa::small_immediate_code(operand.number).has_value();
}

}  // namespace qpulab::mir
