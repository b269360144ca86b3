#pragma once

// What the QPUs and the units did over a stretch of a launch, at any scale.

#include <array>
#include <optional>
#include <stop_token>
#include <string>
#include <vector>

#include "runtime/debug/history.h"
#include "runtime/profile/timeline.h"

namespace qpulab::debug {

/// The parts of some time that went on issuing and on each stall; the rest was idle. A unit's work counts as the stall
/// that it can cause.
struct Shares {
    float issuing = 0;
    std::array<float, emulator::stall_count> stalls{};
};

class Activity {
public:
    /// A stretch that is longer than this is summarised.
    static constexpr Cycle most_in_detail = 1 << 19;

    /// Nothing, if it is interrupted.
    [[nodiscard]] static std::optional<Activity> record(History& history, Cycle begin, Cycle end,
                                                        const std::stop_token& token = {});

    [[nodiscard]] Cycle begin() const { return begin_; }
    [[nodiscard]] Cycle end() const { return end_; }
    [[nodiscard]] bool is_summary() const { return !summaries_.empty(); }

    /// The QPUs, then the units. Those of a summary have no spans.
    [[nodiscard]] const std::vector<profile::Track>& tracks() const { return tracks_; }

    /// A track from one time to another, in `count` equal parts.
    [[nodiscard]] std::vector<Shares> columns(std::size_t track, double from, double to, std::size_t count) const;
    [[nodiscard]] const profile::Span* span_at(std::size_t track, Cycle time) const;

private:
    Cycle begin_ = 0;
    Cycle end_ = 0;
    std::vector<profile::Track> tracks_;
    std::vector<std::vector<Shares>> summaries_;
};

}  // namespace qpulab::debug
