#include <fmt/core.h>

#include <filesystem>
#include <set>

#include "cli/commands.h"
#include "cli/outputs.h"
#include "cli/progress_line.h"
#include "runtime/bench/document.h"
#include "runtime/bench/output.h"
#include "runtime/bench/parallel.h"
#include "runtime/bench/runner.h"
#include "runtime/bench/shards.h"
#include "runtime/report/table.h"
#include "support/files.h"

namespace qpulab::cli {
namespace {

/// Before a long run, not after it.
void check_outputs(const Request& request, const std::vector<bench::NamedLaunch>& launches) {
    namespace fs = std::filesystem;
    const BenchFlags& flags = request.bench;
    if (flags.new_baseline && flags.shard && bench::parse_shard(*flags.shard).count > 1) {
        throw InputError(
            "a shard is only a part of a baseline: save each with --json, and then run "
            "'qpulab bench --merge PARTS... --save-baseline FILE'");
    }
    OutputGuard guard(request);
    for (const bench::NamedLaunch& launch : launches) guard.add_inputs_of(launch.path);
    // Only a new baseline may replace the old.
    if (flags.new_baseline) guard.check(*flags.new_baseline);
    if (flags.baseline) guard.add_input(*flags.baseline);
    if (flags.csv) guard.check(*flags.csv);
    if (flags.html) guard.check(*flags.html);

    std::set<fs::path> taken;
    std::error_code ignored;
    for (const auto& output : {flags.csv, flags.html, flags.new_baseline}) {
        if (!output || fs::is_other(*output, ignored)) continue;
        const fs::path path = fs::absolute(*output, ignored);
        if (!fs::is_directory(path.parent_path(), ignored) || fs::is_directory(path, ignored)) {
            throw InputError({*output}, "cannot write: it must name a file in a folder that exists");
        }
        if (!taken.insert(fs::weakly_canonical(path, ignored)).second)
            throw InputError({*output}, "two outputs have this name");
    }
}

bench::Results measure(const Request& request, const std::vector<bench::NamedLaunch>& launches) {
    const BenchFlags& flags = request.bench;
    const bench::Plan plan{.launches = launches,
                           .settings = bench::expand_sweeps(flags.sweeps),
                           .conditions = {request.compilation.options(), request.simulation},
                           .ablates = flags.ablate,
                           .finds_floors = flags.floor,
                           .shard = flags.shard ? bench::parse_shard(*flags.shard) : bench::Shard{}};
    const ProgressBar bar;
    return bench::run_plan(plan, flags.jobs.value_or(bench::processors_allowed()),
                           {.on_progress = [&](std::size_t done, std::size_t total) { bar.show(done, total); },
                            .on_warnings =
                                [&](const std::string& warnings) {
                                    bar.clear();
                                    print_message(warnings);
                                }});
}

void save_baseline(const bench::Results& results, const std::string& path) {
    if (bench::failures(results).empty()) return write_file(path, bench::to_baseline_json(results));
    print_message(format_message({path}, "note", "the baseline is not written, since a run failed\n"));
}

}  // namespace

int benchmark(const Request& request) {
    const BenchFlags& flags = request.bench;
    const auto launches = flags.merge ? std::vector<bench::NamedLaunch>{} : bench::find_launches(flags.inputs);
    check_outputs(request, launches);
    const double threshold = flags.threshold ? bench::parse_threshold(*flags.threshold) : bench::default_threshold;
    const auto baseline = flags.baseline ? std::optional(bench::read_baseline(*flags.baseline)) : std::nullopt;

    bench::Results results = flags.merge ? bench::merge_files(flags.inputs) : measure(request, launches);
    const auto doubts = baseline ? bench::compare(results, launches, *baseline, threshold) : std::vector<std::string>{};

    const std::string failures = bench::failures_text(results);
    print_message(failures);
    if (flags.csv) write_file(*flags.csv, bench::to_csv(results));
    if (flags.html) write_file(*flags.html, bench::to_html(results));
    if (flags.new_baseline) save_baseline(results, *flags.new_baseline);
    print(request.json ? bench::to_json(results) : (failures.empty() ? "" : "\n") + bench::to_text(results));
    for (const bench::Result* result :
         request.json ? bench::regressions(results) : std::vector<const bench::Result*>{}) {
        print_message(fmt::format("{} has regressed from {} cycles to {}\n", runtime::printable(result->name()),
                                  result->baseline->cycles, result->run.figures->cycles));
    }

    for (const std::string& doubt : doubts) {
        print_message(
            format_message({*flags.baseline}, "error", runtime::printable(doubt) + "; save the baseline again\n"));
    }
    if (!doubts.empty()) return unusable_input;
    if (baseline && bench::compares_nothing(results, *baseline)) {
        print_message(format_message({*flags.baseline}, "error", "the baseline names none of these results\n"));
        return unusable_input;
    }
    if (bench::has_unusable_launch(results)) return unusable_input;
    return failures.empty() && bench::regressions(results).empty() ? success : kernel_failed;
}

}  // namespace qpulab::cli
