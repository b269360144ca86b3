#pragma once

#include <bitset>
#include <span>
#include <vector>

#include "compiler/mir/function.h"

namespace qpulab::passes {

/// A set of accumulators and registers of the two files.
class RegisterSet {
public:
    [[nodiscard]] bool contains(mir::Location location) const;
    void set(mir::Location location, bool is_in);
    void operator|=(const RegisterSet& other) { bits_ |= other.bits_; }

    /// Turns the registers that are live after a lowered operation into those that are live before it.
    void step_back(const mir::Instruction& operation);

    bool operator==(const RegisterSet&) const = default;

private:
    std::bitset<96> bits_;
};

/// For each block of a lowered function, the registers that are live at its start.
[[nodiscard]] std::vector<RegisterSet> live_at_starts(const mir::Function& function);

[[nodiscard]] RegisterSet live_at_end(const mir::Block& block, const std::vector<RegisterSet>& at_starts);

/// Whether running these on the way to a block that does not expect them changes nothing that matters there.
[[nodiscard]] bool is_harmless(std::span<const mir::Instruction> operations, const RegisterSet& live);

}  // namespace qpulab::passes
