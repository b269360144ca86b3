#pragma once

#include <optional>
#include <vector>

#include "emulator/operation.h"
#include "emulator/steps.h"

namespace qpulab::emulator {

/// One instruction's part of a chain.
struct Link {
    /// Work out what a unit is to be given. They change no register, and so can be run again.
    std::vector<Step> feeders;
    /// Does all of the instruction's business with a unit.
    std::optional<Step> control;
    std::uint32_t word = 0;  ///< For Segment::word.
    std::vector<Step> steps;
    /// Its delayed effect is due when this many instructions have issued, counting itself.
    std::optional<unsigned> delay;
};

/// Nothing, for an instruction that only Engine::issue() can run.
[[nodiscard]] std::optional<Link> make_link(const Operation& operation, const Routines& routines);

}  // namespace qpulab::emulator
