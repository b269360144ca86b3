#pragma once

#include <memory>
#include <optional>
#include <span>

#include "emulator/board.h"
#include "emulator/memory.h"
#include "emulator/results.h"
#include "emulator/types.h"

namespace qpulab::emulator {

struct MachineOptions {
    /// Untimed, no unit has any latency: only the mutex and the semaphores make a QPU wait.
    bool timed = true;
    /// Programs run on the first this many QPUs.
    unsigned qpus = qpu_count;
    /// Counted like Results::cycles. The default is ten seconds of a Pi 2.
    Cycle max_cycles = 2'500'000'000;
    /// Computes with the scalar definition of the ALUs instead of SIMD: the same bits, slowly.
    bool scalar = false;
    /// Seeds delays to every shared access, lookup and transfer, so that a program meets other orders of events.
    std::optional<std::uint32_t> jitter;
};

/// Costs that a what-if run takes away. No chip is like this: it shows the most that removing one could gain.
struct Ideals {
    bool caches = false;  ///< A miss of an instruction, uniform or TMU cache costs no more than a hit.
    bool dma = false;     ///< A transfer is complete as it starts.
    bool mutex = false;   ///< Any number of QPUs can hold it, so results may be wrong.
};

enum class Status : std::uint8_t {
    finished,  ///< No program is running or queued.
    running,
    deadlock,
    cycle_limit,
    fault,  ///< A QPU met an instruction that it cannot run, and the others have gone as far as they can.
};

/// The caches to empty, with one bit for each slice as in V3D_SLCACTL. The default is all of them.
struct CacheSelection {
    bool l2c = true;
    unsigned instruction = 7;
    unsigned uniform = 7;
    std::array<unsigned, 2> tmu = {7, 7};
};

/// One QPU, as a debugger shows it.
struct QpuView {
    bool running = false;
    std::uint64_t program = 0;  ///< How many programs were queued before this one.
    Address pc = 0;             ///< Of the next instruction to issue; physical.
    std::optional<Stall> stall;
    Address uniforms = 0;  ///< Of the next uniform that it will read.
    std::array<Lanes, 32> ra{};
    std::array<Lanes, 32> rb{};
    std::array<Lanes, 6> accumulators{};
    /// The flags, with lane i in bit i.
    std::uint16_t zero = 0;
    std::uint16_t negative = 0;
    std::uint16_t carry = 0;

    bool operator==(const QpuView&) const = default;
};

class DiagnosticLog;
class Engine;
class Observer;

/// A V3D with its memory. A machine is a value: a copy is cheap, is independent, and goes on to the same results.
/// However a run is cut into steps, it gives the same cycles and the same bits.
class Machine {
public:
    explicit Machine(const Board& board, const MachineOptions& options = {});
    Machine(const Board& board, const MachineOptions& options, Memory memory);
    Machine(const Machine& other);
    Machine(Machine&& other) noexcept;
    Machine& operator=(const Machine& other);
    Machine& operator=(Machine&& other) noexcept;
    ~Machine();

    [[nodiscard]] const Board& board() const;

    /// The host's view. As on a board, the caches do not see what the host writes until it clears them.
    [[nodiscard]] Memory& memory();
    [[nodiscard]] const Memory& memory() const;
    void clear_caches(const CacheSelection& caches = {});

    /// Starts a program on the lowest free QPU, now or when there is one. Its code must be in memory already.
    void queue(Address code, Address uniforms);

    /// Runs until the status is no longer `running`.
    Status run();
    /// The same, but issues nothing at or after `horizon`. The clock stops early if the last program ends.
    Status run_until(Cycle horizon);
    /// Runs for one instruction's time.
    Status step();
    /// As run_until(), but the clock reaches `time` even when there is nothing to run. Programs that are all
    /// blocked are no deadlock yet, since the host may queue the one that they wait for.
    Status pass_time_until(Cycle time);
    /// Drops every program and frees the mutex and the semaphores, as a reset of the V3D does.
    void abort();

    /// The observer must last while the machine runs, or until it is replaced. A copy of the machine has none.
    void observe(Observer* observer);
    /// For good. Only while no QPU has issued anything of its program.
    void idealise(const Ideals& ideals);

    [[nodiscard]] Status status() const;
    /// Clocks since the machine was made; always a multiple of slot_clocks.
    [[nodiscard]] Cycle now() const;

    /// Since the machine was made, or since clear_results().
    [[nodiscard]] Results results() const;
    /// For an observer to add findings of its own to the results.
    [[nodiscard]] DiagnosticLog& log();
    /// Only while no program runs.
    void clear_results();
    /// The total of one performance counter's source since the machine was made.
    [[nodiscard]] std::uint64_t counter(unsigned source) const;

    [[nodiscard]] std::size_t programs_waiting() const;
    void drop_waiting_programs();
    [[nodiscard]] std::uint64_t programs_completed() const;
    /// A bit for each QPU that has interrupted the host.
    [[nodiscard]] std::uint32_t interrupts() const;
    void clear_interrupts(std::uint32_t qpus);
    /// Keeps new programs off the QPUs whose bits are set.
    void reserve_qpus(std::uint32_t qpus);
    /// Writes to the VPM beyond this many rows are dropped.
    void set_user_vpm_rows(unsigned rows);

    [[nodiscard]] QpuView qpu(unsigned index) const;
    [[nodiscard]] std::span<const Lanes, vpm_rows> vpm() const;
    [[nodiscard]] unsigned semaphore(unsigned index) const;
    [[nodiscard]] std::optional<unsigned> mutex_holder() const;

private:
    friend class Inspection;

    std::unique_ptr<Engine> engine_;
};

}  // namespace qpulab::emulator
