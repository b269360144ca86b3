#include "runtime/debug/history.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

#include "emulator/inspection.h"

namespace qpulab::debug {

History::History(const Playback& start, std::size_t budget) : budget_(budget) {
    snapshots_.emplace(0, Snapshot{start});
}

void History::offer(const Playback& moment) {
    const Cycle time = moment.now();
    if (time % interval != 0 || moment.has_ended() || snapshots_.contains(time)) return;
    const auto added = snapshots_.emplace(time, Snapshot{moment}).first;
    weigh(added);
    weigh(std::next(added));
    while (bytes_ > budget_ && snapshots_.size() > 2) drop_least_useful(time);
}

void History::weigh(Position snapshot) {
    if (snapshot == snapshots_.end()) return;
    auto& [moment, bytes] = snapshot->second;
    const emulator::Machine& before = std::prev(snapshot)->second.moment.machine();
    bytes_ -= std::exchange(bytes, emulator::Inspection(moment.machine()).bytes_beyond(before));
    bytes_ += bytes;
}

/// The gaps that are left grow with the root of their distance, which also keeps a jump to a far time short.
void History::drop_least_useful(Cycle present) {
    auto victim = snapshots_.end();
    double least = std::numeric_limits<double>::infinity();
    for (auto at = std::next(snapshots_.begin()); at != snapshots_.end(); ++at) {
        if (at->first == present) continue;
        const auto next = std::next(at);
        const Cycle gap = (next == snapshots_.end() ? at->first + interval : next->first) - std::prev(at)->first;
        const Cycle distance = std::max(at->first, present) - std::min(at->first, present);
        const double loss = static_cast<double>(gap) / std::sqrt(static_cast<double>(distance));
        if (loss < least) {
            least = loss;
            victim = at;
        }
    }
    bytes_ -= victim->second.bytes;
    weigh(snapshots_.erase(victim));
}

Playback History::recall(Cycle time, const std::stop_token& token) {
    Playback moment = std::prev(snapshots_.upper_bound(time))->second.moment;
    while (moment.now() < time && !moment.has_ended() && !token.stop_requested()) {
        moment.advance_to(std::min(time, next_snapshot_after(moment.now())));
        offer(moment);
    }
    return moment;
}

}  // namespace qpulab::debug
