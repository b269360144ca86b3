#pragma once

// From a kernel and its arguments to a report.

#include <optional>
#include <string>
#include <vector>

#include "emulator/machine.h"
#include "runtime/dispatch/dispatch.h"
#include "runtime/launch/arguments.h"
#include "runtime/progress.h"
#include "runtime/report/report.h"

namespace qpulab::runtime {

struct SimulationOptions {
    emulator::Board board = emulator::find_board("pi2");
    /// Overrides the launch file's. Assembly runs as this many programs.
    std::optional<std::uint32_t> qpus;
    bool timed = true;
    emulator::Cycle max_cycles = emulator::MachineOptions{}.max_cycles;
    /// Looks for uninitialised values, races and divergent barriers.
    bool check = false;
    std::optional<std::uint32_t> jitter;
    /// If it stops the run, the report says where each QPU stood.
    ProgressHandler on_progress;

    [[nodiscard]] emulator::MachineOptions machine() const {
        return {.timed = timed, .qpus = qpus.value_or(max_qpus), .max_cycles = max_cycles, .jitter = jitter};
    }
};

/// A launch at cycle 0, with its programs queued.
struct PreparedLaunch {
    emulator::Machine machine;
    bool timed = true;
    bool check = false;
    std::optional<std::uint32_t> jitter;
    ProgressHandler on_progress;
    isa::Kernel kernel;
    Arguments arguments;
    std::vector<emulator::Address> addresses;  ///< Of each of the buffers.
    Dispatch dispatch;

    [[nodiscard]] const isa::Variant& variant() const {
        return kernel.variants.at(dispatch.plan ? dispatch.plan->variant : 0);
    }
};

struct RunResult {
    Report report;
    std::vector<Buffer> buffers;  ///< As they are afterwards.
    std::string warnings;         ///< The compiler's, ready to print.
};

/// `3072 work-items in groups of 16`.
[[nodiscard]] std::string shape_of(const Dispatch& dispatch);

/// Drops the variants that keep local memory in the VPM. They read and rewrite whole rows, so no check could tell their
/// accesses apart.
void keep_checkable_variants(isa::Kernel& kernel);

/// Why a compiled kernel, ours or VC4C's, cannot run over this range on this many QPUs, if it cannot.
[[nodiscard]] std::optional<std::string> why_unlaunchable(const isa::Kernel& kernel, const Range& range,
                                                          std::uint32_t qpus);

/// Assembly has no range, and runs once for each list of uniforms. Throws InputError.
[[nodiscard]] PreparedLaunch prepare_launch(isa::Kernel kernel, Arguments arguments, const std::optional<Range>& range,
                                            std::uint32_t qpus, const SimulationOptions& options);

/// Runs to the end, and checks what is expected of the buffers.
[[nodiscard]] RunResult finish_launch(PreparedLaunch launch);

}  // namespace qpulab::runtime
