#include "compiler/mir/machine.h"

#include <algorithm>

namespace qpulab::mir {
namespace {

template <typename Predicate>
bool any_instruction(const Function& function, Predicate&& predicate) {
    return std::ranges::any_of(function.blocks,
                               [&](const Block& block) { return std::ranges::any_of(block.instructions, predicate); });
}

}  // namespace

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
    for (std::uint32_t index = 0; index < isa::file_registers; ++index) registers.push_back(Location::file_a(index));
    for (std::uint32_t index = 0; index < isa::file_registers; ++index) registers.push_back(Location::file_b(index));
    std::erase_if(registers, [&](Location location) {
        const bool serves_spills = location == spill_setup || location == spill_transit || location == spill_address;
        return serves_spills ? with_spills : location == branch_offset && picks_semaphores;
    });
    return registers;
}

isa::Storage storage_of(const Function& function, Location location) {
    using Kind = isa::Storage::Kind;
    if (location.is_accumulator()) return {Kind::accumulator, location.index};
    if (location.is_in_a_file()) {
        return {location.kind == Location::Kind::file_a ? Kind::file_a : Kind::file_b, location.index};
    }
    const std::uint32_t row = function.vpm_rows + location.index;
    if (row < spill_transit_row(function)) return {Kind::vpm_row, row};
    return {Kind::private_memory, function.array_bytes + (row - spill_transit_row(function)) * vector_bytes};
}

}  // namespace qpulab::mir
