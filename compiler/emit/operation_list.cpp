#include "compiler/emit/operation_list.h"

#include <utility>

#include "compiler/mir/machine.h"

namespace qpulab::emit {

using namespace mir;

Instruction& OperationList::append(Instruction operation) {
    for (Operand& operand : operation.operands) {
        if (operand.is_undefined()) operand = zero;
    }
    const bool can_load_immediate = operation.opcode == Opcode::mov && !operation.sets_flags;
    if (is_lanewise(operation.opcode) && !can_load_immediate) fit_read_ports(operation);
    operation.origin = origin_;
    return operations_.emplace_back(operation);
}

void OperationList::fit_read_ports(Instruction& operation) {
    auto& [a, b] = operation.operands;
    Location spare = r5;
    for (Operand& operand : operation.operands) {
        if (operand.is_constant() && !is_small_immediate(operand))
            operand = stage(operand, std::exchange(spare, scratch));
    }
    if (share_read_port(a, b)) {
        Operand& moved = a.is_constant() ? a : b;
        moved = stage(moved, moved.is_constant() ? r5 : scratch);
    }
}

Instruction& OperationList::append(Opcode opcode, Operand result, Operand a, Operand b) {
    return append({opcode, result, {a, b}});
}

Instruction& OperationList::move(Operand result, Operand source) { return append({Opcode::mov, result, {source}}); }

Instruction& OperationList::add(Operand result, Operand source, std::uint32_t offset) {
    if (source.is_constant()) return move(result, Operand::constant(source.number + offset));
    return offset == 0 ? move(result, source) : append(Opcode::add, result, source, Operand::constant(offset));
}

Operand OperationList::stage(Operand source, Location accumulator) {
    return move(Operand::fixed(accumulator), source).result;
}

}  // namespace qpulab::emit
