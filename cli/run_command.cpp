#include <fmt/core.h>

#include <atomic>
#include <filesystem>
#include <future>

#include "cli/commands.h"
#include "cli/outputs.h"
#include "cli/progress_line.h"
#include "cli/save.h"
#include "runtime/capture/replay.h"
#include "runtime/file_kinds.h"
#include "runtime/profile/json.h"
#include "runtime/profile/text.h"
#include "runtime/report/json.h"
#include "runtime/report/quantities.h"
#include "runtime/report/text.h"
#include "runtime/run.h"
#include "support/file_names.h"
#include "support/files.h"

namespace qpulab::cli {
namespace {

using namespace std::chrono_literals;

runtime::LaunchFile read_launch(const Request& request) {
    runtime::refuse_program(request.file, "run");
    runtime::LaunchFile launch = runtime::read_launch_file(request.file);
    if (request.source) {
        launch.replaced_source = launch.source;
        launch.source = *request.source;
        std::error_code ignored;
        if (!std::filesystem::exists(launch.source, ignored))
            throw InputError({*request.source}, "there is no such file" + hint_for_missing(launch.source));
    }
    return launch;
}

struct Simulated {
    runtime::RunResult result;
    std::function<profile::Subject()> subject;  ///< If there is to be a profile or a trace. For one call.
    runtime::LaunchFile launch;
};

bool looks_closer(const Request& request) { return request.profile || request.listing || request.trace; }

Simulated replay_capture(const Request& request) {
    if (request.source) throw InputError("--source is for launch files: a capture holds its own code");
    if (request.simulation.check)
        throw InputError("--check is for launch files: a capture does not say which memory has no value");
    runtime::Capture capture = runtime::read_capture(request.file, request.simulation);
    if (looks_closer(request) && !request.launch && capture.launch_count() > 1) {
        throw InputError({request.file},
                         fmt::format("a profile or a trace is of one launch: choose from 1 to {} with --launch",
                                     capture.launch_count()));
    }
    Simulated simulated{runtime::replay(capture, request.launch, ProgressLine().handler())};
    if (looks_closer(request)) {
        simulated.subject = [capture = std::move(capture), launch = request.launch.value_or(1)]() mutable {
            return profile::subject_of(std::move(capture), launch);
        };
    }
    return simulated;
}

Simulated simulate(const Request& request) {
    if (runtime::is_capture(request.file)) return replay_capture(request);
    if (request.launch) throw InputError("--launch is for captures: a launch file has one launch");
    Simulated simulated;
    const auto keep = [&](const runtime::PreparedLaunch& prepared) {
        if (!looks_closer(request)) return;
        simulated.subject = [subject = profile::subject_of(prepared, request.simulation.qpus)]() mutable {
            return std::move(subject);
        };
    };
    ProgressLine progress;
    runtime::SimulationOptions simulation = request.simulation.options();
    simulation.on_progress = progress.handler();
    simulated.launch = read_launch(request);
    simulated.result = runtime::run_launch(simulated.launch, request.compilation.options(), simulation, keep);
    return simulated;
}

void check_save_folder(const std::string& folder) {
    std::error_code ignored;
    if (!has_extension(folder, {".npy", ".png", ".pgm", ".ppm"}) || std::filesystem::is_directory(folder, ignored))
        return;
    throw InputError({folder},
                     "--save names a folder, with a file in it for each buffer; for pictures, add --save-as png");
}

/// What takes more simulations of the launch.
struct Study {
    std::string trace;
    std::optional<std::string> trace_warning;
    std::optional<profile::Profile> profile;
};

Study make_study(const Request& request, const Simulated& simulated, std::atomic<unsigned>& reruns) {
    profile::Subject subject = simulated.subject();
    subject.run = [&reruns, run = std::move(subject.run)](const profile::Experiment& experiment) {
        ++reruns;
        return run(experiment);
    };
    const runtime::Report& report = simulated.result.report;
    Study study;
    if (request.trace) {
        const profile::Timeline timeline = profile::record_timeline(subject);
        study.trace = profile::to_trace(timeline, subject, report);
        if (timeline.recorded != timeline.cycles) {
            study.trace_warning =
                fmt::format("the trace is full after {} of the {} cycles\n", runtime::with_commas(timeline.recorded),
                            runtime::with_commas(timeline.cycles));
        }
    }
    if (request.profile || request.listing) study.profile = profile::make_profile(subject, report);
    return study;
}

/// A blank line parts it from the report.
void print_kernel_output(const Request& request, const std::string& printed) {
    if (!request.json && !printed.empty()) print(printed + (printed.ends_with('\n') ? "\n" : "\n\n"));
}

std::string render_report(const Request& request, const runtime::Report& report,
                          const std::optional<profile::Profile>& costs = std::nullopt) {
    if (request.json) return costs ? profile::to_json(report, *costs) : runtime::to_json(report);
    std::string text = (report.diagnostics.empty() ? "" : "\n") + runtime::to_text(report);
    const auto instructions = request.listing ? profile::Instructions::all : profile::Instructions::costliest;
    if (costs) text += profile::to_text(*costs, report.board, instructions, isa::source_from_disk());
    return text;
}

/// The diagnostics come first, since Ctrl-C also ends a program that reads standard output through a pipe.
[[noreturn]] void report_and_end(const Request& request, const runtime::Report& report) {
    print_message(runtime::to_text(report.diagnostics));
    print_kernel_output(request, report.printed);
    print(render_report(request, report));
    end_as_interrupted();
}

/// A study cannot be stopped, so it has a thread of its own, and Ctrl-C ends the process without waiting for it.
Study await_study(const Request& request, const Simulated& simulated) {
    std::atomic<unsigned> reruns = 0;
    std::future<Study> study = std::async(std::launch::async, [&] { return make_study(request, simulated, reruns); });
    const std::string_view task = request.profile || request.listing ? "Profiling" : "Tracing";
    for (ProgressLine progress; !was_interrupted();) {
        progress.show(fmt::format("{}: rerun {} of the launch", task, std::max(reruns.load(), 1U)));
        if (study.wait_for(20ms) == std::future_status::ready) break;
    }
    if (!was_interrupted()) return study.get();
    print_message("note: interrupted after the launch had ended: the report is whole, but has no profile or trace\n");
    report_and_end(request, simulated.result.report);
}

}  // namespace

int run(const Request& request) {
    if (request.save_folder) check_save_folder(*request.save_folder);
    OutputGuard guard(request);
    if (request.trace || request.save_folder) guard.add_inputs_of(request.file);
    if (request.trace) guard.check(*request.trace);
    const Simulated simulated = simulate(request);
    const auto& [report, buffers, warnings] = simulated.result;
    print_message(warnings);
    if (was_interrupted()) report_and_end(request, report);
    if (request.save_folder) save(request, guard, simulated.launch, buffers);
    const Study study = looks_closer(request) ? await_study(request, simulated) : Study{};
    if (request.trace) write_file(*request.trace, study.trace);
    if (study.trace_warning) print_message(format_message({*request.trace}, "warning", *study.trace_warning));
    print_kernel_output(request, report.printed);
    print_message(runtime::to_text(report.diagnostics));
    print(render_report(request, report, study.profile));
    return report.failed() ? kernel_failed : success;
}

}  // namespace qpulab::cli
