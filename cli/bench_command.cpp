#include <fmt/core.h>
#include <sched.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <map>

#include "cli/commands.h"
#include "runtime/bench/document.h"
#include "runtime/bench/output.h"
#include "runtime/bench/runner.h"
#include "runtime/bench/shards.h"
#include "runtime/report/table.h"
#include "support/files.h"

namespace qpulab::cli {
namespace {

/// One line of standard error, if that is a terminal.
class ProgressBar {
public:
    ProgressBar() = default;
    ProgressBar(const ProgressBar&) = delete;
    ProgressBar& operator=(const ProgressBar&) = delete;
    ~ProgressBar() { clear(); }

    void show(std::size_t done, std::size_t total) const {
        constexpr std::size_t width = 30;
        if (!is_terminal_ || total == 0) return;
        std::string bar;
        for (std::size_t i = 0; i < width; ++i) bar += i < done * width / total ? "█" : "░";
        print_message(fmt::format("\r{} {}/{} runs", bar, done, total));
    }

    void clear() const {
        if (is_terminal_) print_message("\r\x1b[K");
    }

private:
    bool is_terminal_ = isatty(STDERR_FILENO) != 0;
};

/// A cluster's scheduler gives a job fewer than the machine has.
unsigned processors_allowed() {
    cpu_set_t set;
    return sched_getaffinity(0, sizeof set, &set) == 0 ? CPU_COUNT(&set) : 1;
}

/// Before a long run, not after it.
void check_outputs(const BenchFlags& flags) {
    namespace fs = std::filesystem;
    std::error_code ignored;
    for (const auto& output : {flags.csv, flags.html, flags.new_baseline}) {
        if (!output) continue;
        if (!fs::is_directory(fs::absolute(*output, ignored).parent_path(), ignored) ||
            fs::is_directory(*output, ignored)) {
            throw InputError({*output}, "cannot write: it must name a file in a folder that exists");
        }
        const auto is_output = [&](const std::string& input) { return fs::equivalent(input, *output, ignored); };
        if (std::ranges::any_of(flags.inputs, is_output) ||
            (output != flags.new_baseline && flags.baseline && is_output(*flags.baseline))) {
            throw InputError({*output}, "the output would replace an input");
        }
    }
}

bench::Results measure(const Request& request) {
    const BenchFlags& flags = request.bench;
    const bench::Plan plan{.launches = bench::find_launches(flags.inputs),
                           .settings = bench::expand_sweeps(flags.sweeps),
                           .conditions = {request.compilation.options(), request.simulation.options(),
                                          request.simulation.board.has_value()},
                           .ablates = flags.ablate,
                           .finds_floors = flags.floor,
                           .shard = flags.shard ? bench::parse_shard(*flags.shard) : bench::Shard{}};
    const ProgressBar bar;
    return bench::run_plan(plan, flags.jobs.value_or(processors_allowed()),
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

/// A setting that a launch cannot take is a failure of that setting. A launch that can take none is bad input.
bool has_unusable_launch(const bench::Results& results) {
    std::map<std::string, bool> is_usable;
    for (const bench::Result& result : results.results) is_usable[result.launch] |= result.run.failure_kind != "input";
    return std::ranges::any_of(is_usable, [](const auto& launch) { return !launch.second; });
}

/// A shard may hold none but new launches. A whole run that matches nothing has the wrong file, and would always pass.
bool compares_nothing(const bench::Results& results, const bench::Baseline& baseline) {
    return results.shard.count == 1 && std::ranges::none_of(results.results, [&](const bench::Result& result) {
               return baseline.contains(result.name());
           });
}

}  // namespace

int benchmark(const Request& request) {
    const BenchFlags& flags = request.bench;
    check_outputs(flags);
    const double threshold = flags.threshold ? bench::parse_threshold(*flags.threshold) : bench::default_threshold;
    const auto baseline = flags.baseline ? std::optional(bench::read_baseline(*flags.baseline)) : std::nullopt;

    bench::Results results = flags.merge ? bench::merge_files(flags.inputs) : measure(request);
    if (baseline) bench::compare(results, *baseline, threshold);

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

    if (baseline && compares_nothing(results, *baseline)) {
        print_message(format_message({*flags.baseline}, "error", "the baseline names none of these results\n"));
        return unusable_input;
    }
    if (has_unusable_launch(results)) return unusable_input;
    return failures.empty() && bench::regressions(results).empty() ? success : kernel_failed;
}

}  // namespace qpulab::cli
