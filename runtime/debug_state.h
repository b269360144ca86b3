#pragma once

// What a program's debug information says of a QPU that is about to run one of its instructions.

#include <optional>
#include <span>

#include "emulator/machine.h"
#include "runtime/dispatch/dispatch.h"

namespace qpulab::runtime {

/// It refers to its arguments.
class DebugState {
public:
    DebugState(const emulator::QpuView& qpu, const isa::DebugInfo& debug, const Dispatch& dispatch);

    /// What the one of `places` that covers the instruction holds, if it is a register or a constant.
    [[nodiscard]] std::optional<emulator::Lanes> read(std::span<const isa::Residence> places) const;

    /// The tiles that the QPU has still to finish, the current one included.
    [[nodiscard]] std::optional<std::uint32_t> tiles_left() const;

    /// For each lane, the global id of its work-item, if it has one and that is running this instruction.
    using ActiveItems = std::array<std::optional<isa::Extent>, lane_count>;
    [[nodiscard]] std::optional<ActiveItems> active_items() const;

private:
    const emulator::QpuView& qpu_;
    const isa::DebugInfo& debug_;
    const Dispatch& dispatch_;
    std::uint32_t instruction_;
};

}  // namespace qpulab::runtime
