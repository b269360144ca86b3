#pragma once

// What a program's debug information says of a QPU that is about to run one of its instructions.

#include <optional>
#include <span>

#include "emulator/machine.h"
#include "runtime/dispatch/dispatch.h"

namespace qpulab::runtime {

/// The accumulator or the register of a file that `storage` names.
[[nodiscard]] const emulator::Lanes& register_in(const emulator::QpuView& qpu, const isa::Storage& storage);

/// It refers to its arguments. Without the machine, it cannot read values that are spilled.
class DebugState {
public:
    DebugState(const emulator::QpuView& qpu, const isa::DebugInfo& debug, const Dispatch& dispatch,
               const emulator::Machine* machine = nullptr);

    [[nodiscard]] std::optional<emulator::Lanes> read(const isa::Storage& storage) const;
    /// What the one of `places` that covers the instruction holds.
    [[nodiscard]] std::optional<emulator::Lanes> read(std::span<const isa::Residence> places) const;

    /// The tiles that the QPU has still to finish, the current one included.
    [[nodiscard]] std::optional<std::uint32_t> tiles_left() const;

    /// 1 while a QPU that takes turns is playing its second member, and otherwise 0.
    [[nodiscard]] std::uint32_t turn() const;

    /// For each lane, the global id of its work-item, if it has one.
    using Items = std::array<std::optional<isa::Extent>, lane_count>;
    [[nodiscard]] std::optional<Items> items() const;
    /// Only those that are running this instruction.
    [[nodiscard]] std::optional<Items> active_items() const;

private:
    const emulator::QpuView& qpu_;
    const isa::DebugInfo& debug_;
    const Dispatch& dispatch_;
    const emulator::Machine* machine_;
    std::uint32_t instruction_;
};

}  // namespace qpulab::runtime
