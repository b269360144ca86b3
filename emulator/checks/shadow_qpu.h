#pragma once

#include <array>
#include <deque>
#include <optional>

#include "emulator/checks/shadow_alu.h"
#include "emulator/diagnostic_log.h"
#include "emulator/registers.h"

namespace qpulab::emulator {

/// Where bits without a value came into a QPU's work.
struct Doubt {
    Site site;
    const char* what = nullptr;  ///< Follows "QPU 3 "; null while no instruction has touched them.
};

/// The bits of a vector that have no value.
struct Shadow {
    Lanes unknown{};
    Doubt doubt;

    /// The first of the first `lanes` lanes that has any.
    [[nodiscard]] std::optional<unsigned> first_lane(unsigned lanes = lane_count) const;
};

void report_unknown(DiagnosticLog& log, const Site& site, const char* use, unsigned lane, const Doubt& doubt);

/// Follows the bits without a value through one QPU's registers, flags and queues, and reports those that decide a
/// branch, an address or a unit's setup.
class ShadowQpu {
public:
    /// As at the start of a program.
    ShadowQpu();

    /// Call before the instruction has any effect on `registers`.
    void issue(const Site& site, const isa::Instruction& instruction, const Registers& registers, DiagnosticLog& log);

    std::deque<Shadow> vpm_reads;
    std::array<std::deque<Shadow>, 2> lookups;
    Shadow vpm_write;          ///< What the latest instruction sends to the VPM.
    unsigned tmu_written = 0;  ///< The TMU that the latest instruction sends addresses to, before any swapping.

private:
    class Step;

    [[nodiscard]] Shadow& operator[](Slot slot) { return vectors_[static_cast<std::size_t>(slot)]; }
    void check_branch(const Site& site, const isa::Instruction& branch, const Registers& registers, DiagnosticLog& log);

    std::array<Shadow, static_cast<std::size_t>(Slot::none) + 1> vectors_;
    /// r4 takes the SFU's result three instructions after it was asked for, which sound code cannot tell from at once.
    std::optional<Shadow> next_r4_;
};

}  // namespace qpulab::emulator
