#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "emulator/machine.h"
#include "isa/program.h"
#include "isa/statistics.h"
#include "support/error.h"

namespace qpulab::runtime {

/// An instruction, and the QPU that was at it.
struct Place {
    unsigned qpu = 0;
    std::uint32_t pc = 0;  ///< In bytes from the program's start; the physical address where there is no program.
    std::string instruction;
    SourcePosition source;
};

struct Diagnostic {
    struct Note {
        Place place;
        std::string what;  ///< Follows "QPU 3 ".
    };

    emulator::Severity severity = emulator::Severity::error;
    std::string kind;
    std::string message;
    SourcePosition source;
    std::optional<Place> place;  ///< A wrong result has none.
    std::optional<unsigned> lane;
    emulator::Cycle cycle = 0;
    std::uint64_t occurrences = 1;
    std::vector<Note> notes;
};

/// All that is known of a run. Only the two host times differ from one run to the next.
struct Report {
    std::string kernel;
    std::string shape;  ///< "3072 work-items in groups of 16".
    emulator::Board board;
    bool timed = true;
    std::optional<std::uint32_t> jitter;  ///< Its seed.
    double launch_seconds = 0;
    /// Without its diagnostics, which are below.
    emulator::Results results;
    isa::InstructionCounts code;
    isa::InstructionCounts executed;
    std::optional<isa::RegisterCounts> peak_registers;
    /// The mean share of lanes inside the lane mask as an instruction issues, where the code says where its mask is.
    std::optional<double> lanes_in_mask;
    std::vector<Diagnostic> diagnostics;
    std::vector<std::string> matched;  ///< The buffers that were as expected.
    std::string printed;               ///< By the kernel's calls of `printf`.
    /// For a host program or a capture: the cycles of each launch.
    std::vector<emulator::Cycle> launches;
    double compile_seconds = 0;
    double simulate_seconds = 0;

    [[nodiscard]] double seconds() const { return board.seconds(results.cycles); }
    [[nodiscard]] unsigned qpus_used() const;
    /// The share of lanes in which the conditions of ALU operations held.
    [[nodiscard]] double lanes_enabled() const;
    [[nodiscard]] bool failed() const;
};

/// What a machine has done since its results were cleared, running `variant` from the address `code`.
[[nodiscard]] Report make_report(const emulator::Machine& machine, const isa::Variant& variant, emulator::Address code);

/// The same for code that is known only by being in memory. `code` then counts the instructions that were reached.
[[nodiscard]] Report make_report(const emulator::Machine& machine);

/// Says that the run was stopped, and where each QPU stood. `debug` is of the program at `code`, if that is known.
void add_interruption(Report& report, const emulator::Machine& machine, const isa::DebugInfo& debug = {},
                      emulator::Address code = 0);

/// One that the report has already, at the same instruction, is only counted.
void add_diagnostic(Report& report, const Diagnostic& added);

/// Adds a launch to the total of several, whose `code` is that of the largest.
void add_launch(Report& total, const Report& launch);

}  // namespace qpulab::runtime
