#pragma once

// From a launch file to a report.

#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "compiler/options.h"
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

[[nodiscard]] PreparedLaunch prepare_launch(const LaunchFile& launch, const isa::Program& program,
                                            const SimulationOptions& options);

/// Runs to the end, and checks what the launch file expects.
[[nodiscard]] RunResult finish_launch(PreparedLaunch launch);

/// Loads the launch's source, prepares and finishes. Throws InputError; a kernel's failure is in the report.
[[nodiscard]] RunResult run_launch(const LaunchFile& launch, const compiler::Options& compilation = {},
                                   const SimulationOptions& simulation = {},
                                   const std::function<void(const PreparedLaunch&)>& on_prepared = {});

/// `folder/<name>.npy`.
[[nodiscard]] std::filesystem::path saved_path(const Buffer& buffer, const std::filesystem::path& folder);

/// Writes each buffer to its saved_path().
void save_buffers(const std::vector<Buffer>& buffers, const std::filesystem::path& folder);

}  // namespace qpulab::runtime
