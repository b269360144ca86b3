#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "emulator/machine.h"
#include "isa/program.h"
#include "runtime/capture/capture_file.h"
#include "runtime/run.h"

namespace qpulab::profile {

using emulator::Address;
using emulator::Cycle;

/// How to run a subject.
struct Experiment {
    emulator::Observer* observer = nullptr;
    emulator::Ideals ideals;
    Cycle most_cycles = emulator::never;
};

/// One launch, which can be run as often as there are questions about it.
struct Subject {
    /// Gives the machine as the launch leaves it, with the results of that launch alone.
    std::function<emulator::Machine(const Experiment&)> run;
    isa::Variant variant;
    Address code = 0;  ///< Of the variant; physical.
    /// What reports count addresses from: `code`, or 0 for a capture.
    Address origin = 0;
    std::vector<emulator::Region> buffers;
    unsigned qpus = emulator::qpu_count;  ///< How many it was allowed.
    /// The share of the lanes that are given a work-item, where that is known.
    double occupancy = 1;

    /// Line 0 if no line stands for the instruction.
    [[nodiscard]] isa::SourceLine line_at(Address pc) const;
};

[[nodiscard]] Subject subject_of(const runtime::PreparedLaunch& launch, std::optional<std::uint32_t> qpus);

/// `launch` counts from 1, and the capture must have it.
[[nodiscard]] Subject subject_of(runtime::Capture capture, std::size_t launch);

}  // namespace qpulab::profile
