#pragma once

#include <vector>

#include "compiler/mir/instruction.h"

namespace qpulab::emit {

/// Collects a block's operations, and makes each fit one machine instruction with the help of r3 and r5.
class OperationList {
public:
    void set_origin(const mir::Origin& origin) { origin_ = origin; }

    /// Returns the operation itself, which comes after any that prepare its operands.
    mir::Instruction& append(mir::Instruction operation);
    mir::Instruction& append(mir::Opcode opcode, mir::Operand result, mir::Operand a, mir::Operand b);
    mir::Instruction& move(mir::Operand result, mir::Operand source);
    /// A move if `offset` is 0.
    mir::Instruction& add(mir::Operand result, mir::Operand source, std::uint32_t offset);

    /// Copies `source` to a scratch accumulator, and returns that.
    mir::Operand stage(mir::Operand source, mir::Location accumulator);

    [[nodiscard]] std::vector<mir::Instruction> take() && { return std::move(operations_); }

private:
    void fit_read_ports(mir::Instruction& operation);

    std::vector<mir::Instruction> operations_;
    mir::Origin origin_;
};

}  // namespace qpulab::emit
