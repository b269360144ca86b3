#pragma once

#include <cstddef>
#include <map>
#include <stop_token>

#include "runtime/debug/playback.h"

namespace qpulab::debug {

/// Snapshots of a launch, from which any moment is a short replay. When they outgrow their budget they are thinned,
/// most where they are far from the latest, so that a step back stays quick however long the run.
class History {
public:
    /// Snapshots are taken at multiples of this: at most 100,000 instructions apart.
    static constexpr Cycle interval = 32768;
    static constexpr std::size_t usual_budget = std::size_t{512} << 20;

    explicit History(const Playback& start, std::size_t budget = usual_budget);

    [[nodiscard]] static constexpr Cycle next_snapshot_after(Cycle time) { return (time / interval + 1) * interval; }

    /// Keeps a copy, if one is wanted at its time.
    void offer(const Playback& moment);

    /// The launch at `time`, or at its end; or, if the token is raised, at some time before.
    [[nodiscard]] Playback recall(Cycle time, const std::stop_token& token = {});

    /// The host's memory that the snapshots take, but for the launch's first state.
    [[nodiscard]] std::size_t bytes() const { return bytes_; }

private:
    struct Snapshot {
        Playback moment;
        std::size_t bytes = 0;  ///< Beyond what it shares with the one before.
    };
    using Position = std::map<Cycle, Snapshot>::iterator;

    void weigh(Position snapshot);
    void drop_least_useful(Cycle present);

    std::map<Cycle, Snapshot> snapshots_;
    std::size_t budget_;
    std::size_t bytes_ = 0;
};

}  // namespace qpulab::debug
