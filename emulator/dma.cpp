#include "emulator/dma.h"

#include <utility>

namespace qpulab::emulator {
namespace {

constexpr std::size_t dropped_at_once = 32;

bool holds_word(const VpmRun& run, unsigned row, unsigned column) {
    for (unsigned word = 0; word < std::min(run.words, lane_count); ++word) {
        if (run.row(word) == row && run.column(word) == column) return true;
    }
    return false;
}

}  // namespace

DmaEngine::DmaEngine(Direction direction, const Timing& timing, bool timed)
    : timed_(timed),
      setup_time_(duration(direction == Direction::read ? timing.vdr_setup_clocks : timing.vdw_setup_clocks)),
      row_time_(duration(direction == Direction::read ? timing.vdr_row_clocks : timing.vdw_row_clocks)),
      word_time_(duration(direction == Direction::read ? timing.vdr_word_clocks : timing.vdw_word_clocks)) {}

Tick DmaEngine::run_rows(const Transfer& transfer, Tick now, SystemBus& bus) {
    Tick done = now;
    for (unsigned row = 0; row < transfer.rows(); ++row) {
        Address address = transfer.address(row);
        for (unsigned left = transfer.row_bytes(); left != 0;) {
            const unsigned size = std::min(left, line_bytes - address % line_bytes);
            const SystemBus::Times times = bus.transfer(transfer.direction(), address, size, now);
            const Tick own_time = row_time_ + word_time_ * ((size + 3) / 4);
            now = std::max(now + own_time, times.accepted);
            // Nothing waits for a write once the bus has taken it.
            if (transfer.direction() == Direction::read) done = std::max(done, times.done + own_time);
            address += size;
            left -= size;
        }
    }
    free_at_ = std::max(now, done);
    return free_at_;
}

void DmaEngine::note_moves(const Pending& added) {
    for (unsigned row = 0; row < added.transfer.rows(); ++row) {
        const VpmRun run = added.transfer.words(row);
        const Cycle time = added.row_time(row);
        const unsigned words = std::min(run.words, lane_count);
        for (unsigned word = 0; word < (run.vertical ? words : 1); ++word) {
            row_moves_at_[run.row(word)] = std::max(row_moves_at_[run.row(word)], time);
        }
        if (!run.vertical && words == lane_count) {
            word_moves_at_[run.row(0)].fill(time);
            continue;
        }
        for (unsigned word = 0; word < words; ++word) word_moves_at_[run.row(word)][run.column(word)] = time;
    }
}

Cycle DmaEngine::start(const Transfer& transfer, const Site& site, SystemBus& bus) {
    ++transfers;
    bytes += transfer.rows() * transfer.row_bytes();
    Pending added{transfer, site, site.now, site.now};
    if (timed_) {
        const Tick begins = std::max(to_ticks(site.now), free_at_) + setup_time_;
        added.begins = to_clocks(begins);
        added.ends = to_clocks(run_rows(transfer, begins, bus));
        note_moves(added);
    }
    if (next_row_at_ == never) next_row_at_ = added.row_time(0);
    pending_.push_back(added);
    return added.ends;
}

void DmaEngine::move_next_row(Vpm& vpm, Memory& memory) {
    Pending& first = pending_[finished_];
    first.transfer.move_row(first.next_row, vpm, memory);
    if (++first.next_row == first.transfer.rows()) ++finished_;
    if (finished_ == pending_.size() || finished_ == dropped_at_once) {
        pending_.erase(pending_.begin(), pending_.begin() + std::exchange(finished_, 0));
    }
    next_row_at_ = pending_.empty() ? never : pending_[finished_].row_time(pending_[finished_].next_row);
}

std::optional<DmaEngine::Conflict> DmaEngine::conflict(const VpmRun& run, Cycle time) const {
    for (unsigned word = 0; word < std::min(run.words, lane_count); ++word) {
        const unsigned y = run.row(word);
        const unsigned x = run.column(word);
        if (word_moves_at_[y][x] <= time) continue;
        for (const Pending& other : pending()) {
            for (unsigned row = other.next_row; row < other.transfer.rows(); ++row) {
                if (other.row_time(row) > time && holds_word(other.transfer.words(row), y, x)) {
                    return Conflict{y, x, other.site};
                }
            }
        }
    }
    return std::nullopt;
}

}  // namespace qpulab::emulator
