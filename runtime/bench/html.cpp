#include <fmt/core.h>

#include <algorithm>

#include "runtime/bench/chart.h"
#include "runtime/bench/output.h"
#include "runtime/bench/tables.h"
#include "runtime/profile/limit.h"
#include "runtime/report/quantities.h"
#include "runtime/report/text.h"

namespace qpulab::bench {
namespace {

/// Past this a chart is no longer read at a glance. The table has every result.
constexpr std::size_t most_bars = 60;

double percent(Cycle part, Cycle whole) { return 100 * runtime::share_of(part, whole); }

/// Those that passed; of a sweep, only the best.
std::vector<const Result*> charted(const Results& results) {
    std::vector<const Result*> chosen;
    for (const Result& result : results.results) {
        if (result.run.figures && result.settings.empty()) chosen.push_back(&result);
    }
    for (const SweptLaunch& launch : swept_launches(results)) {
        if (!launch.ranking.empty()) chosen.push_back(launch.ranking.front());
    }
    return chosen;
}

std::string failures_section(const Results& results) {
    const std::vector<Failure> failed = failures(results);
    if (failed.empty()) return "";
    return element("strong", runtime::count_of(failed.size(), "run") + " failed.") +
           element("pre", failures_text(results));
}

std::string label_of(const Result& result) { return result.launch + (result.settings.empty() ? "" : ", at its best"); }

/// Launches differ by orders of magnitude; and on a logarithmic axis, the length above the floor is the distance.
std::string cycles_section(const std::vector<const Result*>& results) {
    const bool has_floors =
        std::ranges::any_of(results, [](const Result* result) { return result->run.figures->bound.has_value(); });
    if (results.size() < 2 && !has_floors) return "";
    BarChart chart{.axis = "V3D clock cycles, on a logarithmic scale", .series = {{"cycles"}}, .is_logarithmic = true};
    if (has_floors) chart.series = {{"floor", Colour::grey}, {"above the floor"}};
    for (const Result* result : results) {
        const Figures& figures = *result->run.figures;
        const auto floor = static_cast<double>(figures.bound ? std::min(figures.bound->floor, figures.cycles) : 0);
        BarChart::Bar bar{
            label_of(*result), {static_cast<double>(figures.cycles) - floor}, runtime::with_commas(figures.cycles)};
        if (has_floors) bar.parts.insert(bar.parts.begin(), floor);
        chart.bars.push_back(std::move(bar));
    }
    return element("h2", "Cycles") + to_html(chart);
}

std::string clocks_section(const std::vector<const Result*>& results) {
    BarChart chart{.axis = "share of the clocks of the QPUs that ran", .unit = "%"};
    for (std::size_t i = 0; i < profile::limit_count; ++i) {
        chart.series.push_back({std::string(describe(static_cast<profile::Limit>(i))), static_cast<Colour>(i)});
    }
    chart.series.push_back({"semaphores", Colour::yellow});
    chart.series.push_back({"idle", Colour::grey});
    for (const Result* result : results) {
        const Figures& figures = *result->run.figures;
        BarChart::Bar& bar = chart.bars.emplace_back(BarChart::Bar{.label = label_of(*result)});
        for (const Cycle clocks : profile::clocks_by_limit(figures.issuing, figures.stalls)) {
            bar.parts.push_back(percent(clocks, figures.clocks()));
        }
        bar.parts.push_back(percent(figures.stalls.of(emulator::Stall::semaphore), figures.clocks()));
        bar.parts.push_back(percent(figures.idle, figures.clocks()));
        bar.figure = describe(profile::limit_of(figures.issuing, figures.stalls));
    }
    return element("h2", "Where the clocks went") + element("p", "Beside each bar is its limit.") + to_html(chart);
}

std::string baseline_section(const Results& results) {
    BarChart chart{
        .axis = "change in cycles",
        .unit = "%",
        .series = {{"faster"}, {"slower, within the threshold", Colour::grey}, {"regressed", Colour::vermilion}}};
    for (const Result& result : results.results) {
        if (!result.baseline || !result.run.figures || result.baseline->cycles == result.run.figures->cycles) continue;
        const Cycle before = result.baseline->cycles;
        const Cycle after = result.run.figures->cycles;
        const double change = percent(after, before) - percent(before, before);
        BarChart::Bar bar{result.name(), {0, 0, 0}, runtime::format_change(before, after)};
        bar.parts[result.baseline->regressed ? 2 : change > 0 ? 1 : 0] = change;
        chart.bars.push_back(std::move(bar));
    }
    return element("h2", "Against the baseline") +
           element(regressions(results).empty() ? "p" : "strong", baseline_verdict(results)) +
           (chart.bars.empty() ? element("p", "No figure has changed.") : to_html(chart));
}

std::string sweep_section(const SweptLaunch& launch) {
    BarChart chart{.axis = "time on the QPUs, in microseconds",
                   .series = {{"best", Colour::green}, {"other settings"}}};
    // In the sweep's own order, which shows the trend.
    std::vector<const Result*> shown(launch.ranking.begin(),
                                     launch.ranking.begin() + std::min(launch.ranking.size(), most_bars));
    std::ranges::sort(shown);
    for (const Result* result : shown) {
        BarChart::Bar bar{describe(result->settings), {0, 0}, runtime::count_of(result->run.figures->cycles, "cycle")};
        bar.parts[result == launch.ranking.front() ? 0 : 1] = result->run.figures->seconds * 1e6;
        chart.bars.push_back(std::move(bar));
    }
    const std::string cut =
        shown.size() < launch.ranking.size() ? fmt::format(" The best {} are drawn.", most_bars) : "";
    return element("p", sweep_verdict(launch) + cut) + (shown.empty() ? "" : to_html(chart));
}

std::string ablation_section(const Results& results) {
    const std::vector<PassWorth> worths = pass_worths(results);
    if (worths.empty()) return "";
    BarChart chart{.axis = "change in cycles without the pass: geometric mean",
                   .unit = "%",
                   .series = {{"saves cycles"}, {"costs cycles", Colour::vermilion}}};
    for (const PassWorth& worth : worths) {
        BarChart::Bar bar{worth.pass, {0, 0}, runtime::format_change(1, worth.cycles)};
        bar.parts[worth.cycles < 1 ? 1 : 0] = 100 * (worth.cycles - 1);
        chart.bars.push_back(std::move(bar));
    }
    std::string html = element("h2", "What each pass is worth") + to_html(chart) + to_html(worth_table(worths)) +
                       element("h3", "Each launch, with the passes that make a difference to it");
    for (const Result& result : results.results) {
        if (!result.ablation || result.ablation->empty() || !result.run.figures) continue;
        html += "<details>" + element("summary", result.name()) + to_html(ablation_table(result)) + "</details>\n";
    }
    return html;
}

}  // namespace

std::string to_html(const Results& results) {
    std::string body = element("p", heading_of(results)) + failures_section(results);
    if (results.threshold) body += baseline_section(results);
    const std::vector<SweptLaunch> sweeps = swept_launches(results);
    if (!sweeps.empty()) body += element("h2", "Sweeps");
    for (const SweptLaunch& launch : sweeps) body += sweep_section(launch);
    if (const std::vector<const Result*> passed = charted(results); !passed.empty()) {
        body += cycles_section(passed) + clocks_section(passed);
    }
    body += ablation_section(results) + element("h2", "All results") +
            element("p",
                    "Executed and Code count instructions. Registers is the most that are live at once in file A, "
                    "in file B and in the accumulators.") +
            to_html(results_table(results));
    return page("qpulab benchmarks", body);
}

}  // namespace qpulab::bench
