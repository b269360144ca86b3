#pragma once

#include <optional>

#include "isa/program.h"
#include "runtime/dispatch/dispatch.h"
#include "runtime/progress.h"

namespace qpulab::runtime {

/// Runs to the end, and gives the mean share of lanes inside the lane mask as an instruction issues.
///
/// The mask is an ordinary register, which only the debug information knows for what it is. Looking at it on every
/// instruction would slow the simulator, so this samples it, at the same clocks on every run.
[[nodiscard]] std::optional<double> run_sampling_lanes(WatchedRun& run, const isa::Variant& variant,
                                                       const Dispatch& dispatch);

}  // namespace qpulab::runtime
