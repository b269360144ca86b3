#include "emulator/checks/tile_lifetimes.h"

#include "emulator/memory.h"

namespace qpulab::emulator {

void TileLifetimes::move_to(unsigned qpu, const TilePosition& position) {
    Progress& progress = qpus_[qpu];
    progress.position = position;
    if (!position.tiles_left) return;
    progress.last_known = position.tiles_left;
    for (const Address word : progress.written_since) tiles_left_when_written_.try_emplace(word, *position.tiles_left);
    progress.written_since.clear();
}

void TileLifetimes::wrote(unsigned qpu, Address word) {
    Progress& progress = qpus_[qpu];
    tiles_left_when_written_.erase(physical(word));
    if (progress.position.spills) return;
    if (progress.position.tiles_left) {
        tiles_left_when_written_[physical(word)] = *progress.position.tiles_left;
    } else if (progress.last_known) {
        progress.written_since.push_back(physical(word));
    }
}

bool TileLifetimes::has_expired(unsigned qpu, Address word) const {
    const auto written = tiles_left_when_written_.find(physical(word));
    const std::optional<std::uint32_t>& now = qpus_[qpu].last_known;
    return now && written != tiles_left_when_written_.end() && written->second > *now;
}

}  // namespace qpulab::emulator
