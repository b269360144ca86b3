#include "compiler/passes/live_registers.h"

#include <algorithm>
#include <ranges>
#include <utility>

#include "compiler/emit/hazards.h"
#include "compiler/mir/machine.h"

namespace qpulab::passes {
namespace {

using namespace mir;

std::size_t bit_of(Location location) {
    return (static_cast<std::size_t>(location.kind) - 1) * isa::file_registers + location.index;
}

}  // namespace

bool RegisterSet::contains(Location location) const { return location.is_register() && bits_[bit_of(location)]; }

void RegisterSet::set(Location location, bool is_in) {
    if (location.is_register()) bits_[bit_of(location)] = is_in;
}

void RegisterSet::step_back(const Instruction& operation) {
    set(emit::result_location(operation), false);
    for_each_use(operation, [&](const Operand& operand) { set(operand.location, true); });
}

std::vector<RegisterSet> live_at_starts(const Function& function) {
    std::vector<RegisterSet> at_starts(function.blocks.size());
    for (bool changed = true; changed;) {
        changed = false;
        for (BlockId block = function.blocks.size(); block-- > 0;) {
            RegisterSet live = live_at_end(function.blocks[block], at_starts);
            for (const Instruction& operation : function.blocks[block].instructions | std::views::reverse)
                live.step_back(operation);
            changed |= std::exchange(at_starts[block], live) != live;
        }
    }
    return at_starts;
}

RegisterSet live_at_end(const Block& block, const std::vector<RegisterSet>& at_starts) {
    RegisterSet live;
    for (const BlockId successor : block.successors) live |= at_starts[successor];
    return live;
}

bool is_harmless(std::span<const Instruction> operations, const RegisterSet& live) {
    return std::ranges::none_of(operations, [&](const Instruction& operation) {
        return (!is_alu_operation(operation.opcode) && operation.opcode != Opcode::nop) || operation.sets_flags ||
               emit::reaches_a_unit(operation) || emit::uses_uniforms(operation) ||
               live.contains(operation.result.location);
    });
}

}  // namespace qpulab::passes
