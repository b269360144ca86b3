#pragma once

#include <array>
#include <span>
#include <vector>

#include "emulator/memory_system.h"
#include "emulator/transfer.h"

namespace qpulab::emulator {

/// The VDR or the VDW. It takes transfers in the order of their requests, and moves each row at its own time, so a
/// program that does not wait sees part of a transfer.
class DmaEngine {
public:
    /// A transfer that is still using a word of the VPM.
    struct Conflict {
        unsigned row;
        unsigned column;
        Site started_by;
    };

    DmaEngine(Direction direction, const Timing& timing, bool timed);

    /// Returns when the transfer will be complete.
    Cycle start(const Transfer& transfer, const Site& site, SystemBus& bus);

    /// Transfers take no time from now on.
    void make_instant() { timed_ = false; }

    /// When the next row is due to move.
    [[nodiscard]] Cycle next_row_at() const { return next_row_at_; }
    void move_next_row(Vpm& vpm, Memory& memory);

    /// Whether a transfer has yet to move one of these words at `time`.
    [[nodiscard]] std::optional<Conflict> conflict(const VpmRun& run, Cycle time) const;
    /// False proves that there is no conflict().
    [[nodiscard]] bool may_conflict(const VpmRun& run, Cycle time) const {
        return next_row_at_ != never && (run.vertical || row_moves_at_[run.row(0)] > time);
    }

    /// When a row of the latest transfer moves.
    [[nodiscard]] Cycle latest_row_time(unsigned row) const { return pending_.back().row_time(row); }

    std::uint64_t transfers = 0;
    std::uint64_t bytes = 0;

private:
    friend class Inspection;

    struct Pending {
        Transfer transfer;
        Site site;
        Cycle begins;
        Cycle ends;
        unsigned next_row = 0;

        [[nodiscard]] Cycle row_time(unsigned row) const {
            return row + 1 == transfer.rows() ? ends : begins + (ends - begins) * (row + 1) / transfer.rows();
        }
    };

    [[nodiscard]] std::span<const Pending> pending() const { return std::span(pending_).subspan(finished_); }
    void note_moves(const Pending& added);
    Tick run_rows(const Transfer& transfer, Tick now, SystemBus& bus);

    bool timed_;
    Tick setup_time_;
    Tick row_time_;
    Tick word_time_;

    Tick free_at_ = 0;
    /// The first few may be finished. They are dropped in batches, which needs no allocation.
    std::vector<Pending> pending_;
    std::size_t finished_ = 0;
    Cycle next_row_at_ = never;
    /// When the latest transfer of any word in each row of the VPM moves it, and of each word.
    std::array<Cycle, vpm_rows> row_moves_at_{};
    std::array<std::array<Cycle, lane_count>, vpm_rows> word_moves_at_{};
};

/// One QPU's setup of the two engines. It outlives the program that wrote it.
struct DmaSetup {
    std::optional<isa::VdrSetup> load;
    isa::VdrPitch load_pitch;
    std::optional<isa::VdwSetup> store;
    isa::VdwStride store_stride;
    /// When the QPU's latest transfers end.
    Cycle load_done = 0;
    Cycle store_done = 0;
};

}  // namespace qpulab::emulator
