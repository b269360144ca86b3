#pragma once

#include <array>
#include <optional>
#include <span>

#include "emulator/calendar.h"
#include "emulator/timing.h"
#include "emulator/types.h"
#include "isa/setup_words.h"

namespace qpulab::emulator {

/// Words of the VPM along a row or down a column. They wrap after 16, and from the last row to the first.
struct VpmRun {
    unsigned y = 0;
    unsigned x = 0;
    bool vertical = false;
    unsigned words = lane_count;

    [[nodiscard]] constexpr unsigned row(unsigned word) const { return (y + (vertical ? word % 16 : 0)) % vpm_rows; }
    [[nodiscard]] constexpr unsigned column(unsigned word) const { return (x + (vertical ? 0 : word)) % lane_count; }
    /// Whether its words follow each other along a row, without wrapping.
    [[nodiscard]] constexpr bool lies_in_row() const { return (!vertical || words == 1) && x + words <= lane_count; }
};

/// The words that the next read or write through a setup touches.
[[nodiscard]] VpmRun words_of(const isa::VpmSetup& setup);

/// The 64 rows of the vertex pipe memory that user programs share, and the one port that QPUs reach them through.
class Vpm {
public:
    explicit Vpm(const Timing& timing);

    [[nodiscard]] std::span<const Lanes, vpm_rows> rows() const { return rows_; }

    /// These two move `setup` on to the next vector.
    [[nodiscard]] Lanes read_vector(isa::VpmSetup& setup) const;
    void write_vector(isa::VpmSetup& setup, const Lanes& lanes);

    /// For DMA: the bytes of a run. A read starts `offset` bytes into it.
    void read_bytes(const VpmRun& run, unsigned offset, std::span<std::byte> bytes) const;
    void write_bytes(const VpmRun& run, std::span<const std::byte> bytes);

    /// Of a run that lies in a row. The caller must heed `user_rows`.
    [[nodiscard]] std::span<std::uint32_t> words_in_row(const VpmRun& run) {
        return {&rows_[run.row(0)][run.x], run.words};
    }

    /// Takes the port for one vector, and returns when that has passed.
    Cycle use_port(Cycle now) {
        port_free_at_ = std::max(port_free_at_, to_ticks(now)) + port_time_;
        return to_clocks(port_free_at_);
    }

    /// V3D_VPMBASE: writes to later rows are dropped.
    unsigned user_rows = vpm_rows;

private:
    [[nodiscard]] Lanes read_parts(const isa::VpmSetup& setup) const;
    void write_parts(const isa::VpmSetup& setup, const Lanes& lanes);
    [[nodiscard]] Lanes gather(const VpmRun& run) const;
    void scatter(const VpmRun& run, const Lanes& words);

    std::array<Lanes, vpm_rows> rows_{};
    Tick port_time_;
    Tick port_free_at_ = 0;
};

/// One QPU's side of the VPM.
struct VpmAccess {
    /// A read setup starts to fetch at once, and stays one vector ahead of the program.
    isa::VpmSetup read_setup;
    unsigned unfetched = 0;
    bool has_vector = false;
    Lanes vector{};
    Cycle vector_ready = 0;
    Cycle setup_ready = 0;

    std::optional<isa::VpmSetup> write_setup;
    /// When each of the last two writes leaves the FIFO.
    std::array<Cycle, 2> writes_done{};
    /// An instruction that both reads and writes loses a slot. This is the QPU's count of instructions at the last.
    std::optional<std::uint64_t> copy_waited_at;

    [[nodiscard]] unsigned unread() const { return unfetched + (has_vector ? 1 : 0); }
};

}  // namespace qpulab::emulator
