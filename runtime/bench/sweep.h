#pragma once

#include <string>
#include <vector>

#include "compiler/options.h"
#include "runtime/bench/results.h"
#include "runtime/flags.h"
#include "runtime/launch/launch_file.h"
#include "runtime/run.h"

namespace qpulab::bench {

inline constexpr std::size_t max_sweep_settings = 100'000;

/// Every combination of the sweeps, the last changing fastest; one with no keys if there is no sweep.
///
/// A sweep is `KEY=VALUE,VALUE...`, where the key is `local`, an option or a macro, and a value may be a range:
/// `1..12`, `16..64+16`, `1..256*2`. Keys that change together are joined by colons, as are their values. Throws
/// InputError.
[[nodiscard]] std::vector<Settings> expand_sweeps(const std::vector<std::string>& sweeps);

struct Conditions {
    compiler::Options compilation;
    runtime::SimulationFlags simulation;
};

/// A capture has no `launch`. Throws InputError if a setting does not suit what is to run.
void apply_settings(const Settings& settings, Conditions& conditions, runtime::LaunchFile* launch);

}  // namespace qpulab::bench
