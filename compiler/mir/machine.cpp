#include "compiler/mir/machine.h"

#include <algorithm>

#include "compiler/mir/ports.h"

namespace qpulab::mir {
namespace {

template <typename Predicate>
bool any_instruction(const Function& function, Predicate&& predicate) {
    return std::ranges::any_of(function.blocks,
                               [&](const Block& block) { return std::ranges::any_of(block.instructions, predicate); });
}

}  // namespace

bool share_read_port(const Operand& a, const Operand& b) {
    const auto port_of = [](const Operand& operand) {
        return operand.is_constant() ? isa::File::b : file_of(operand.location);
    };
    const bool is_same_source = a.is_constant() ? a == b : a.location == b.location;
    return port_of(a) && port_of(a) == port_of(b) && !is_same_source;
}

bool needs_staging(const Instruction& instruction) {
    const Opcode opcode = instruction.opcode;
    const auto& [a, b] = instruction.operands;
    if (opcode == Opcode::rotate) return !a.location.is_accumulator() || a.location > scratch || !b.is_constant();
    if (opcode == Opcode::copy) return instruction.result.location.is_slot();
    if (!is_lanewise(opcode)) return stages_operands(opcode);
    if (opcode == Opcode::mov && !instruction.sets_flags) return false;
    return share_read_port(a, b) || std::ranges::any_of(instruction.operands, [](const Operand& operand) {
               return operand.is_undefined() || (operand.is_constant() && !is_small_immediate(operand));
           });
}

bool has_spills(const Function& function) {
    return any_instruction(function,
                           [](const Instruction& instruction) {
                               return instruction.result.kind == Operand::Kind::spilled ||
                                      instruction.operands[0].kind == Operand::Kind::spilled;
                           }) ||
           std::ranges::any_of(function.blocks, [](const Block& block) {
               return std::ranges::any_of(block.phis, [](const Phi& phi) { return !phi.result.is_word(); });
           });
}

std::vector<Location> allocatable_registers(const Function& function, bool with_spills) {
    const bool picks_semaphores = any_instruction(function, [](const Instruction& instruction) {
        return is_semaphore(instruction.opcode) && !instruction.operands[0].is_constant();
    });
    std::vector<Location> registers;
    registers.reserve(scratch.index + 2 * isa::file_registers);
    for (std::uint32_t index = 0; index < scratch.index; ++index) registers.push_back(Location::accumulator(index));
    const std::uint32_t in_a = function.variant.takes_turns ? file_a_in_a_turn : isa::file_registers;
    const std::uint32_t in_b = function.variant.takes_turns ? file_b_in_a_turn : isa::file_registers;
    for (std::uint32_t index = 0; index < in_a; ++index) registers.push_back(Location::file_a(index));
    for (std::uint32_t index = 0; index < in_b; ++index) registers.push_back(Location::file_b(index));
    std::erase_if(registers, [&](Location location) {
        const bool serves_spills = location == spill_setup || location == spill_transit || location == spill_address;
        return serves_spills ? with_spills : location == branch_offset && picks_semaphores;
    });
    return registers;
}

std::size_t share_of_registers(const Function& function, std::size_t count) {
    if (!function.variant.takes_turns) return count;
    return count * (file_a_in_a_turn + file_b_in_a_turn) / (2 * isa::file_registers);
}

isa::Storage storage_of(const Function& function, Location location) {
    using Kind = isa::Storage::Kind;
    if (location.is_accumulator()) return {Kind::accumulator, location.index};
    if (location.is_in_a_file()) {
        return {location.kind == Location::Kind::file_a ? Kind::file_a : Kind::file_b, location.index};
    }
    // Members that take turns have the same rows, so they spill to none.
    const std::uint32_t first_row = function.variant.takes_turns ? spill_transit_row(function) : function.vpm_rows;
    const std::uint32_t row = first_row + location.index;
    if (row < spill_transit_row(function)) return {Kind::vpm_row, row};
    return {Kind::private_memory, function.array_bytes + (row - spill_transit_row(function)) * vector_bytes};
}

}  // namespace qpulab::mir
