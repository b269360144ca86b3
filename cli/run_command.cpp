#include <filesystem>

#include "cli/commands.h"
#include "runtime/capture/replay.h"
#include "runtime/report/json.h"
#include "runtime/report/text.h"
#include "runtime/run.h"
#include "support/files.h"

namespace qpulab::cli {
namespace {

runtime::LaunchFile read_launch(const Request& request) {
    const std::filesystem::path extension = std::filesystem::path(request.file).extension();
    if (extension == ".cl" || extension == ".qasm") {
        throw InputError({request.file}, "this is a program; 'run' takes the launch file (.toml) that names it");
    }
    runtime::LaunchFile launch = runtime::read_launch_file(request.file);
    if (request.source) {
        launch.replaced_source = launch.source;
        launch.source = *request.source;
        std::error_code ignored;
        if (!std::filesystem::exists(launch.source, ignored))
            throw InputError({*request.source}, "there is no such file");
    }
    return launch;
}

runtime::RunResult replay_capture(const Request& request) {
    if (request.source) throw InputError("--source is for launch files: a capture holds its own code");
    runtime::Capture capture = runtime::parse_capture_file(read_file(request.file), request.file);
    const SimulationFlags& flags = request.simulation;
    if (flags.check) throw InputError("--check is for launch files: a capture does not say which memory has no value");
    capture.options.jitter = flags.jitter;
    if (flags.board) capture.board = flags.options().board;
    if (flags.untimed) capture.options.timed = false;
    capture.options.qpus = flags.qpus.value_or(capture.options.qpus);
    capture.options.max_cycles = flags.max_cycles.value_or(capture.options.max_cycles);
    return runtime::replay(capture, request.launch);
}

runtime::RunResult simulate(const Request& request) {
    if (request.file.ends_with(runtime::capture_extension)) return replay_capture(request);
    if (request.launch) throw InputError("--launch is for captures: a launch file has one launch");
    return runtime::run_launch(read_launch(request), request.compilation.options(), request.simulation.options());
}

int print_report(const runtime::Report& report, bool json) {
    print_message(runtime::to_text(report.diagnostics));
    print(json ? runtime::to_json(report) : (report.diagnostics.empty() ? "" : "\n") + runtime::to_text(report));
    return report.failed() ? kernel_failed : success;
}

}  // namespace

int run(const Request& request) {
    const runtime::RunResult result = simulate(request);
    print_message(result.warnings);
    if (request.save_folder) runtime::save_buffers(result.buffers, *request.save_folder);
    return print_report(result.report, request.json);
}

}  // namespace qpulab::cli
