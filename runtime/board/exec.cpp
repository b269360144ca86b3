#include "runtime/board/exec.h"

#include <fmt/core.h>
#include <poll.h>

#include <array>
#include <cstdlib>

#include "runtime/board/channel.h"
#include "runtime/board/devices.h"
#include "runtime/board/host_process.h"
#include "runtime/cpu_timer.h"
#include "runtime/report/quantities.h"
#include "support/files.h"

namespace qpulab::board {
namespace {

/// A program may start the QPUs through the registers and then watch memory, which tells us nothing. Once it has spent
/// this long without a call, on the CPU or on the wall clock, it is taken to be waiting for them.
constexpr double silent_cpu_seconds = 0.05;
constexpr int silent_milliseconds = 2000;
constexpr int look_every_milliseconds = 10;

std::map<std::string, std::string> environment_for(const emulator::Board& board, const Channel& channel) {
    const char* others = std::getenv("LD_PRELOAD");
    return {{"LD_PRELOAD", channel.preload_list() + (others != nullptr ? fmt::format(":{}", others) : "")},
            {"QPULAB_PERIPHERAL_ADDRESS", fmt::format("{:#x}", board.peripheral_base)},
            {"QPULAB_PERIPHERAL_SIZE", fmt::format("{:#x}", BOARD_PERIPHERAL_BYTES)},
            {"QPULAB_SDRAM_ADDRESS", fmt::format("{:#x}", board.alias)},
            {"QPULAB_BOARD_REVISION", fmt::format("{:#x}", revision_code(board))}};
}

/// Answers the program's calls until it ends, and returns its status.
int serve(HostProcess& process, const Channel& channel, Devices& devices, VirtualPi& pi) {
    int silence = 0;
    double cpu_at_last_call = 0;
    for (;;) {
        std::array<pollfd, 2> sources{{{process.events(), POLLIN, 0}, {channel.listener(), POLLIN, 0}}};
        poll(sources.data(), sources.size(), pi.is_launching() ? look_every_milliseconds : -1);
        if (sources[1].revents != 0) {
            channel.serve([&](BoardMessage& message) { return devices.answer(message); });
            silence = 0;
            cpu_at_last_call = process.cpu_seconds();
        } else if (pi.is_launching()) {
            silence += look_every_milliseconds;
            if (silence > silent_milliseconds || process.cpu_seconds() - cpu_at_last_call > silent_cpu_seconds)
                pi.poll();
        }
        if (const auto status = process.exit_status()) return *status;
        if (pi.is_hung()) {
            process.kill();
            return EXIT_FAILURE;
        }
    }
}

}  // namespace

ExecResult exec(const ExecOptions& options) {
    const Executable executable = find_interceptable(options.words.at(0));
    const std::string name = executable.path.filename().string();
    const emulator::Board& board = options.simulation.board;
    std::optional<runtime::Recorder> recorder;
    if (options.capture_folder) {
        create_folder(*options.capture_folder);
        checked(access(options.capture_folder->c_str(), W_OK),
                fmt::format("write in '{}'", options.capture_folder->string()));
        recorder.emplace(name, board, options.simulation.machine(), max_file_bytes);
    }

    const runtime::CpuTimer timer;
    const Identity identity = unprivileged_identity();
    const DeviceFiles files;
    const Channel channel(options.libraries, identity);
    std::optional<HostProcess> process;
    const auto was_killed = [&] { return process->exit_status().value_or(0) > 128; };
    VirtualPi pi(board, options.simulation.machine(), files.memory(), recorder ? &*recorder : nullptr,
                 {options.on_diagnostic, was_killed});
    Devices devices(pi, files);
    process.emplace(executable, HostProcess::Setup{options.words, environment_for(board, channel), identity,
                                                   options.output_to_standard_error});
    ExecResult result{.status = serve(*process, channel, devices, pi)};
    pi.shut_down();

    if (recorder && recorder->is_full()) {
        pi.warn("capture-limit", fmt::format("a capture may have {} bytes, so this one stops after {}", max_file_bytes,
                                             runtime::count_of(recorder->capture().launch_count(), "launch")));
    }
    if (recorder && recorder->capture().launch_count() != 0) {
        result.capture = *options.capture_folder / (name + std::string(runtime::capture_extension));
        write_file(*result.capture, to_capture_file(recorder->capture()));
    }
    result.report = pi.report();
    result.report.kernel = name;
    result.report.shape = runtime::count_of(result.report.launches.size(), "launch");
    result.report.simulate_seconds = timer.seconds();
    return result;
}

}  // namespace qpulab::board
