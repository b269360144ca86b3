#pragma once

// What only a run of the whole launch can tell.

#include <functional>
#include <map>
#include <optional>
#include <stop_token>
#include <string>
#include <vector>

#include "runtime/debug/build.h"
#include "runtime/debug/history.h"
#include "runtime/profile/profile.h"

namespace qpulab::debug {

struct Survey {
    runtime::Report report;  ///< As `qpulab run` gives it, but for the share of lanes in the mask.
    bool is_whole = true;
    profile::Cost total;
    std::vector<profile::Cost> instructions;
    std::map<FileLine, profile::Cost> lines;

    /// The most clocks that any one took.
    [[nodiscard]] Cycle longest_instruction() const;
    [[nodiscard]] Cycle longest_line() const;
    /// The numbers of the instructions, from that which took the most clocks.
    [[nodiscard]] std::vector<std::uint32_t> hottest_first() const;
};

/// Nothing, if it is interrupted. It leaves snapshots of the whole launch in `history`.
/// If `goes_on` says no at some cycle, it is of the launch so far, which then counts as failed.
[[nodiscard]] std::optional<Survey> survey(const Build& build, History& history, const std::stop_token& token = {},
                                           const std::function<bool(Cycle)>& goes_on = {});

/// The launch with one optional pass switched the other way.
struct PassWorth {
    std::string pass;
    bool is_on = true;
    std::optional<Cycle> cycles;  ///< None if it could not be compiled or did not finish.
};

/// Tells of each optional pass in turn, until it is interrupted.
void weigh_passes(const Build& build, const std::function<void(const PassWorth&)>& on_weighed,
                  const std::stop_token& token = {});

}  // namespace qpulab::debug
