#pragma once

#include "compiler/emit/operation_list.h"
#include "compiler/mir/function.h"

namespace qpulab::emit {

/// The operations that move a value between a register and a spill slot. They leave the flags, r4 and the DMA
/// strides alone, but not the VPM's read and write setups.
class SpillCode {
public:
    SpillCode(mir::Function& function, OperationList& operations) : function_(function), operations_(operations) {}

    /// Fills the reserved registers. It reads uniforms, and must come first in the program.
    void set_up();
    void store(const mir::Operand& slot, const mir::Operand& value);
    void load(const mir::Operand& result, const mir::Operand& slot);

private:
    mir::Instruction& transfer(mir::Port setup_port, std::uint32_t setup, int row_shift, mir::Port address_port,
                               std::uint32_t offset);

    mir::Function& function_;
    OperationList& operations_;
};

}  // namespace qpulab::emit
