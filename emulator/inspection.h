#pragma once

// What a debugger shows of the units, beyond Machine::qpu().

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "emulator/machine.h"
#include "emulator/transfer.h"

namespace qpulab::emulator {

/// A DMA that has been asked for, and has rows left to move.
struct TransferView {
    Transfer transfer;
    Site started_by;
    unsigned rows_moved = 0;
    Cycle ends = 0;
};

/// A wait that no passing of time will end.
struct Blockage {
    Stall reason = Stall::mutex;
    unsigned semaphore = 0;
    bool acquires = false;
    std::string description;  ///< Follows "QPU 3 ".
};

/// It refers to the machine.
class Inspection {
public:
    explicit Inspection(const Machine& machine) : engine_(*machine.engine_) {}

    /// Whether Machine::qpu() would show it running and not stalled.
    [[nodiscard]] bool is_issuing(unsigned qpu) const;
    /// When each result that the QPU has asked of a TMU, and not yet loaded, arrives or arrived. The oldest is first.
    [[nodiscard]] std::vector<Cycle> lookups(unsigned qpu, unsigned tmu) const;
    /// The loads, then the stores, each in the order that they will end.
    [[nodiscard]] std::vector<TransferView> transfers() const;
    [[nodiscard]] std::optional<Blockage> blockage(unsigned qpu) const;

    /// About how much of the host's memory the machine takes, beyond what it shares with a copy.
    [[nodiscard]] std::size_t bytes_beyond(const Machine& copy) const;

private:
    const Engine& engine_;
};

}  // namespace qpulab::emulator
