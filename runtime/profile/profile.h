#pragma once

// Why a launch takes the time that it does.

#include <cstdint>
#include <string>
#include <vector>

#include "runtime/profile/floor.h"
#include "runtime/profile/what_if.h"

namespace qpulab::profile {

/// Summed over the QPUs.
struct Cost {
    std::uint64_t executed = 0;
    emulator::Stalls stalls{};

    [[nodiscard]] Cycle issuing() const { return executed * emulator::slot_clocks; }
    [[nodiscard]] Cycle clocks() const { return issuing() + stalls.total(); }
    Cost& operator+=(const Cost& other);
};

struct InstructionCost {
    std::uint32_t pc = 0;  ///< As in diagnostics.
    std::uint64_t word = 0;
    isa::SourceLine source;
    Cost cost;
};

/// Line 0 has the code that no line stands for.
struct LineCost {
    std::uint32_t file = 0;
    std::uint32_t line = 0;
    Cost cost;
};

/// `total.clocks() + idle` is every clock of every QPU that ran. Instructions and lines each add up to `total`.
struct Profile {
    Cycle cycles = 0;
    Cost total;
    Cycle idle = 0;
    std::vector<std::string> files;
    std::vector<InstructionCost> instructions;  ///< Those that were reached, in order of address.
    std::vector<LineCost> lines;                ///< In order of file and line.
    /// A launch that did not end has neither of these, and an untimed one has no what-ifs.
    std::optional<Bound> bound;
    std::vector<WhatIf> what_ifs;
};

/// The costs alone, up to wherever a machine that runs the subject has got.
[[nodiscard]] Profile attribute(const Subject& subject, const emulator::Machine& machine);

/// All of it, which takes six runs of the subject. `report` is of an earlier one.
[[nodiscard]] Profile make_profile(const Subject& subject, const runtime::Report& report);

}  // namespace qpulab::profile
