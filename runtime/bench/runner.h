#pragma once

#include <functional>
#include <string>
#include <vector>

#include "runtime/bench/launches.h"
#include "runtime/bench/results.h"
#include "runtime/bench/sweep.h"

namespace qpulab::bench {

struct Plan {
    std::vector<NamedLaunch> launches;
    std::vector<Settings> settings{{}};  ///< Each launch runs at each of them.
    Conditions conditions;
    bool ablates = false;
    bool finds_floors = false;
    Shard shard;
};

/// Each is called on any of the threads, but by one at a time.
struct Listener {
    std::function<void(std::size_t done, std::size_t total)> on_progress = [](std::size_t, std::size_t) {};
    /// Once for each text that a compiler gives.
    std::function<void(const std::string&)> on_warnings = [](const std::string&) {};
};

/// Runs the plan's shard on `jobs` threads. The results do not depend on how many. Throws InputError if there is no
/// such board.
///
/// A launch that cannot be used is a failure of the kind `input`. One without `[expect]` must leave the same buffers
/// at every setting and without every pass as it does when it is run as written.
[[nodiscard]] Results run_plan(const Plan& plan, unsigned jobs, const Listener& listener = {});

}  // namespace qpulab::bench
