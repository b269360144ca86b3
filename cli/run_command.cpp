#include <fmt/core.h>

#include <filesystem>

#include "cli/commands.h"
#include "cli/outputs.h"
#include "cli/progress_line.h"
#include "runtime/capture/replay.h"
#include "runtime/profile/json.h"
#include "runtime/profile/text.h"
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

struct Simulated {
    runtime::RunResult result;
    std::optional<profile::Subject> subject;  ///< If there is to be a profile or a trace.
};

bool looks_closer(const Request& request) { return request.profile || request.listing || request.trace; }

Simulated replay_capture(const Request& request) {
    if (request.source) throw InputError("--source is for launch files: a capture holds its own code");
    runtime::Capture capture = runtime::parse_capture_file(read_file(request.file), request.file);
    const SimulationFlags& flags = request.simulation;
    if (flags.check) throw InputError("--check is for launch files: a capture does not say which memory has no value");
    capture.options.jitter = flags.jitter;
    if (flags.board) capture.board = flags.options().board;
    if (flags.untimed) capture.options.timed = false;
    capture.options.qpus = flags.qpus.value_or(capture.options.qpus);
    capture.options.max_cycles = flags.max_cycles.value_or(capture.options.max_cycles);
    if (looks_closer(request) && !request.launch && capture.launch_count() > 1) {
        throw InputError({request.file},
                         fmt::format("a profile or a trace is of one launch: choose from 1 to {} with --launch",
                                     capture.launch_count()));
    }
    Simulated simulated{runtime::replay(capture, request.launch, ProgressLine().handler())};
    if (looks_closer(request) && !was_interrupted())
        simulated.subject = profile::subject_of(std::move(capture), request.launch.value_or(1));
    return simulated;
}

Simulated simulate(const Request& request) {
    if (request.file.ends_with(runtime::capture_extension)) return replay_capture(request);
    if (request.launch) throw InputError("--launch is for captures: a launch file has one launch");
    Simulated simulated;
    const auto keep = [&](const runtime::PreparedLaunch& prepared) {
        if (looks_closer(request)) simulated.subject = profile::subject_of(prepared, request.simulation.qpus);
    };
    ProgressLine progress;
    runtime::SimulationOptions simulation = request.simulation.options();
    simulation.on_progress = progress.handler();
    simulated.result = runtime::run_launch(read_launch(request), request.compilation.options(), simulation, keep);
    return simulated;
}

void write_trace(const profile::Subject& subject, const runtime::Report& report, const std::string& path) {
    const profile::Timeline timeline = profile::record_timeline(subject);
    write_file(path, profile::to_trace(timeline, subject, report));
    if (timeline.recorded == timeline.cycles) return;
    print_message(
        format_message({path}, "warning",
                       fmt::format("the trace is full after {} of the {} cycles\n",
                                   runtime::with_commas(timeline.recorded), runtime::with_commas(timeline.cycles))));
}

/// A blank line parts it from the report.
void print_kernel_output(const std::string& printed) {
    if (!printed.empty()) print(printed + (printed.ends_with('\n') ? "\n" : "\n\n"));
}

std::string render_report(const Request& request, const Simulated& simulated) {
    const runtime::Report& report = simulated.result.report;
    const std::string text = (report.diagnostics.empty() ? "" : "\n") + runtime::to_text(report);
    if (was_interrupted() || (!request.profile && !request.listing))
        return request.json ? runtime::to_json(report) : text;

    const profile::Profile costs = profile::make_profile(*simulated.subject, report);
    if (request.json) return profile::to_json(report, costs);
    const auto instructions = request.listing ? profile::Instructions::all : profile::Instructions::costliest;
    return text + profile::to_text(costs, report.board, instructions, isa::source_from_disk());
}

}  // namespace

int run(const Request& request) {
    OutputGuard guard(request);
    if (request.trace || request.save_folder) guard.add_inputs_of(request.file);
    if (request.trace) guard.check(*request.trace);
    const Simulated simulated = simulate(request);
    const auto& [report, buffers, warnings] = simulated.result;
    print_message(warnings);
    if (request.save_folder && !was_interrupted()) {
        for (const runtime::Buffer& buffer : buffers) guard.check(runtime::saved_path(buffer, *request.save_folder));
        runtime::save_buffers(buffers, *request.save_folder);
    }
    if (request.trace && !was_interrupted()) write_trace(*simulated.subject, report, *request.trace);
    if (!request.json) print_kernel_output(report.printed);
    print_message(runtime::to_text(report.diagnostics));
    print(render_report(request, simulated));
    if (was_interrupted()) end_as_interrupted();
    return report.failed() ? kernel_failed : success;
}

}  // namespace qpulab::cli
