#include "runtime/bench/trial.h"

#include <fmt/core.h>

#include <algorithm>

#include "compiler/compiler.h"
#include "runtime/bench/document.h"
#include "runtime/capture/replay.h"
#include "runtime/file_kinds.h"
#include "runtime/load_program.h"
#include "runtime/profile/json.h"
#include "runtime/report/json.h"
#include "support/failure.h"

namespace qpulab::bench {
namespace {

/// A pass may fold a constant that the chip would have truncated, which moves a float by its last bits.
constexpr runtime::Tolerance rounding{.ulp = 4, .floats_only = true};

struct Run {
    runtime::RunResult result;
    std::optional<profile::Subject> subject;
    bool was_compiled = false;
};

Run run_capture(const Trial& trial) {
    Conditions conditions = trial.conditions;
    apply_settings(trial.settings, conditions, nullptr);
    runtime::Capture capture = runtime::read_capture(trial.path, conditions.simulation);
    Run run{runtime::replay(capture)};
    if (trial.finds_floor && capture.launch_count() == 1) run.subject = profile::subject_of(std::move(capture), 1);
    return run;
}

Run run_launch_file(const Trial& trial) {
    runtime::LaunchFile launch = runtime::read_launch_file(trial.path);
    Conditions conditions = trial.conditions;
    apply_settings(trial.settings, conditions, &launch);

    Run run;
    run.result =
        runtime::run_launch(launch, conditions.compilation, conditions.simulation.options(), [&](const auto& prepared) {
            if (trial.finds_floor) run.subject = profile::subject_of(prepared, conditions.simulation.qpus);
        });
    run.was_compiled = runtime::read_source(launch.source).has_value();
    return run;
}

std::optional<std::string> difference_from(const Reference& reference, const runtime::Buffer& buffer) {
    const auto expected = std::ranges::find(reference.buffers, buffer.name, &runtime::Buffer::name);
    if (expected == reference.buffers.end() || expected->bytes.size() != buffer.bytes.size()) {
        return fmt::format("the buffer '{}' has another size", buffer.name);
    }
    return runtime::describe_difference(buffer, expected->bytes, rounding);
}

void hold_to(const Reference& reference, runtime::RunResult& result, const std::filesystem::path& path) {
    for (const runtime::Buffer& buffer : result.buffers) {
        if (const auto difference = difference_from(reference, buffer)) {
            result.report.diagnostics.push_back(
                {.kind = "wrong-result",
                 .message = fmt::format("compared with {}, {}", reference.description, *difference),
                 .source = {path.string()}});
        }
    }
}

Outcome failed(std::string_view kind, std::string message) {
    if (message.ends_with('\n')) message.pop_back();
    return {.measurement = measurement_of(runtime::failure_json(kind, message))};
}

}  // namespace

std::optional<Reference> Outcome::as_reference(std::string description) && {
    if (!measurement.figures) return std::nullopt;
    return Reference{std::move(description), std::move(buffers)};
}

Outcome run_trial(const Trial& trial, const std::optional<Reference>& reference) {
    try {
        Run run = runtime::is_capture(trial.path) ? run_capture(trial) : run_launch_file(trial);
        const runtime::Report& report = run.result.report;
        if (reference && !report.failed()) hold_to(*reference, run.result, trial.path);
        const std::string json = run.subject && !report.failed()
                                     ? profile::to_json(report, profile::find_bound(*run.subject, report))
                                     : runtime::to_json(report);
        return {measurement_of(json), std::move(run.result.buffers), std::move(run.result.warnings), run.was_compiled};
    } catch (const std::exception& error) {
        const auto failure = failure_of(error);
        return failed(failure.kind(), failure.message);
    }
}

std::vector<std::string> passes_left_out(const Trial& trial) {
    const compiler::Options options =
        runtime::options_for(runtime::read_launch_file(trial.path), trial.conditions.compilation);
    std::vector<std::string> names;
    for (const compiler::PassDescription& pass : compiler::describe_passes(options)) {
        if (!pass.is_on) names.emplace_back(pass.name);
    }
    return names;
}

bool states_expectations(const std::filesystem::path& path) {
    try {
        return !runtime::is_capture(path) && !runtime::read_launch_file(path).table("expect").items.empty();
    } catch (const InputError&) {
        return false;  // each of its runs will say why
    }
}

}  // namespace qpulab::bench
