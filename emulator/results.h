#pragma once

#include <array>
#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "emulator/types.h"

namespace qpulab::emulator {

/// Why a QPU that has a program did not issue.
enum class Stall : std::uint8_t {
    instruction_cache,
    uniform,
    tmu_result,   ///< A load signal waits for its lookup.
    tmu_request,  ///< The request FIFO is full.
    sfu,          ///< Another QPU of the slice has the SFU.
    vpm_read,
    vpm_write,
    dma_load,   ///< At vr_wait, or at vr_addr behind the QPU's earlier load.
    dma_store,  ///< At vw_wait, or at vw_addr behind the QPU's earlier store.
    mutex,
    semaphore,
};
inline constexpr std::size_t stall_count = static_cast<std::size_t>(Stall::semaphore) + 1;

/// As in reports: `instruction_cache`, `tmu_result`.
[[nodiscard]] std::string_view name(Stall stall);

/// Clocks for each reason.
struct Stalls : std::array<Cycle, stall_count> {
    [[nodiscard]] Cycle& of(Stall stall) { return (*this)[static_cast<std::size_t>(stall)]; }
    [[nodiscard]] Cycle of(Stall stall) const { return (*this)[static_cast<std::size_t>(stall)]; }
    [[nodiscard]] Cycle total() const;
    Stalls& operator+=(const Stalls& other);
};

/// Where one QPU's time went. `issuing + idle + stalls.total()` is Results::cycles.
struct QpuResults {
    Cycle issuing = 0;
    Cycle idle = 0;
    Stalls stalls{};
    std::uint64_t instructions = 0;

    bool operator==(const QpuResults&) const = default;
};

/// One instruction's share, over all QPUs.
struct InstructionResults {
    Address address = 0;  ///< Physical.
    std::uint64_t executed = 0;
    Stalls stalls{};  ///< Spent waiting to issue it.

    bool operator==(const InstructionResults&) const = default;
};

/// One of the hardware's performance counters, by the number that V3D_PCTRS selects it with.
struct Counter {
    unsigned source = 0;
    std::string_view name;
    std::uint64_t value = 0;

    bool operator==(const Counter&) const = default;
};

enum class Severity : std::uint8_t { warning, error };

enum class DiagnosticKind : std::uint8_t {
    deadlock,
    hazard,  ///< A broken restriction, or a unit used in a way that has no dependable result.
    out_of_bounds,
    stale_read,
    race,
    cycle_limit,
    illegal_instruction,
    breakpoint,
    unsupported,  ///< Needs a part of the chip that is not modelled.
    uninitialised,
    divergent_barrier,
};

/// As in reports: `warning`; `out-of-bounds`, `cycle-limit`.
[[nodiscard]] std::string_view name(Severity severity);
[[nodiscard]] std::string_view name(DiagnosticKind kind);

/// A QPU that has a part in a diagnostic: each one in a deadlock, each one still running at the cycle limit, or the
/// other side of a race.
struct Party {
    unsigned qpu = 0;
    Address pc = 0;    ///< Physical.
    std::string what;  ///< Follows "QPU 3 ": "waits for the mutex, which QPU 1 holds".

    bool operator==(const Party&) const = default;
};

/// The first time that something went wrong at an instruction.
struct Diagnostic {
    Severity severity = Severity::error;
    DiagnosticKind kind = DiagnosticKind::hazard;
    std::string message;
    unsigned qpu = 0;
    Address pc = 0;  ///< Physical.
    std::optional<unsigned> lane;
    Cycle cycle = 0;
    std::uint64_t occurrences = 1;  ///< At this instruction, on any QPU.
    std::vector<Party> parties;

    bool operator==(const Diagnostic&) const = default;
};

struct Results {
    Cycle cycles = 0;
    std::array<QpuResults, qpu_count> qpus{};
    /// Every instruction that was executed or waited at, in order of address.
    std::vector<InstructionResults> instructions;

    std::uint64_t add_operations = 0;  ///< Executed on the add ALU, nops apart.
    std::uint64_t mul_operations = 0;
    /// Lanes in which the conditions of those operations held: at most 16 for each.
    std::uint64_t active_lanes = 0;
    std::uint64_t tmu_requests = 0;
    std::uint64_t dma_loads = 0;
    std::uint64_t dma_stores = 0;
    std::uint64_t dma_bytes_loaded = 0;
    std::uint64_t dma_bytes_stored = 0;
    std::vector<Counter> counters;

    /// In order of time.
    std::vector<Diagnostic> diagnostics;
    /// Occurrences that are not in the list, because it already held many of their kind.
    std::uint64_t diagnostics_dropped = 0;

    [[nodiscard]] std::uint64_t instructions_executed() const;
    [[nodiscard]] Stalls stalls() const;
    [[nodiscard]] bool has_errors() const;
    /// 0 for a source that belongs to the 3D pipeline.
    [[nodiscard]] std::uint64_t counter(unsigned source) const;

    bool operator==(const Results&) const = default;
};

}  // namespace qpulab::emulator
