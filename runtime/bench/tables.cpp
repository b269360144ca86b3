#include "runtime/bench/tables.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "runtime/profile/limit.h"
#include "runtime/report/quantities.h"
#include "runtime/report/text.h"

namespace qpulab::bench {
namespace {

using runtime::count_of;
using runtime::format_change;
using runtime::Table;
using runtime::with_commas;
using Row = std::vector<std::string>;

constexpr auto left = Table::Align::left;

std::string registers_text(const Figures& figures) {
    const auto& peak = figures.peak_registers;
    if (!peak) return "-";
    return fmt::format("{}+{}+{}{}", peak->a, peak->b, peak->accumulators,
                       figures.spills == 0 ? "" : ", " + count_of(figures.spills, "spill"));
}

std::string note_on(const Measurement& run) {
    if (!run.figures) return run.failure_kind == "input" ? "cannot start" : run.failure_kind;
    return run.warnings == 0 ? "" : count_of(run.warnings, "warning");
}

std::string times(double ratio) { return fmt::format("{:.1f}x", ratio); }

/// One column, with what it shows for a result that passed, and below them all.
struct Measure {
    Table::Column column;
    std::string (*cell)(const Result&, const Figures&);
    /// Its geometric mean stands below, over the results for which it is positive.
    double (*value)(const Result&, const Figures&) = nullptr;
    std::string (*mean)(double) = nullptr;
};

double over_floor(const Result& /*result*/, const Figures& figures) {
    const Cycle floor = figures.bound ? figures.bound->floor : 0;
    return floor == 0 ? 0 : static_cast<double>(figures.cycles) / static_cast<double>(floor);
}

double over_baseline(const Result& result, const Figures& figures) {
    const Cycle before = result.baseline ? result.baseline->cycles : 0;
    return before == 0 ? 0 : static_cast<double>(figures.cycles) / static_cast<double>(before);
}

std::vector<Measure> measures_for(const Results& results) {
    using R = const Result&;
    using F = const Figures&;
    std::vector<Measure> measures{
        {{"Cycles"},
         [](R, F run) { return with_commas(run.cycles); },
         [](R, F run) { return static_cast<double>(run.cycles); },
         [](double mean) { return with_commas(std::llround(mean)); }},
        {{"Time"}, [](R, F run) { return runtime::format_seconds(run.seconds); }},
        {{"Executed"}, [](R, F run) { return with_commas(run.executed); }},
        {{"Code"}, [](R, F run) { return with_commas(run.code); }},
        {{"Registers"}, [](R, F run) { return registers_text(run); }},
        {{"Issuing"}, [](R, F run) { return runtime::format_share(run.issuing, run.clocks()); }},
    };
    if (std::ranges::any_of(results.results,
                            [](R result) { return result.run.figures && result.run.figures->bound; })) {
        measures.push_back({{"Limit", left}, [](R, F run) {
                                return run.bound ? std::string(describe(profile::limit_of(run.issuing, run.stalls)))
                                                 : "";
                            }});
        measures.push_back({{"Floor"}, [](R, F run) { return run.bound ? with_commas(run.bound->floor) : ""; }});
        measures.push_back(
            {{"Distance"},
             [](R result, F run) { return over_floor(result, run) == 0 ? "" : times(over_floor(result, run)); },
             over_floor,
             times});
    }
    if (results.threshold) {
        measures.push_back({{"Baseline"}, [](R result, F) {
                                return result.baseline ? with_commas(result.baseline->cycles) : "none";
                            }});
        measures.push_back(
            {{"Change"},
             [](R result, F run) { return result.baseline ? format_change(result.baseline->cycles, run.cycles) : ""; },
             over_baseline,
             [](double mean) { return format_change(1, mean); }});
    }
    return measures;
}

Row means_row(const Results& results, const std::vector<Measure>& measures) {
    Row row{"geometric mean"};
    for (const Measure& measure : measures) {
        std::vector<double> values;
        for (const Result& result : results.results) {
            const double value = measure.value != nullptr ? measure.value(result, *result.run.figures) : 0;
            if (value > 0) values.push_back(value);
        }
        row.push_back(values.empty() ? "" : measure.mean(geometric_mean(values)));
    }
    return row;
}

bool differs(const Figures& with, const Figures& without) {
    return with.cycles != without.cycles || with.executed != without.executed || with.code != without.code ||
           with.spills != without.spills || with.peak_registers != without.peak_registers;
}

}  // namespace

Table results_table(const Results& results) {
    const std::vector<Measure> measures = measures_for(results);
    Table table{.columns = {{"Launch", left}}};
    for (const Measure& measure : measures) table.columns.push_back(measure.column);
    table.columns.push_back({"", left});

    bool has_means = results.results.size() > 1;
    for (const Result& result : results.results) {
        Row& row = table.rows.emplace_back(Row{result.name()});
        const auto& figures = result.run.figures;
        for (const Measure& measure : measures) row.push_back(figures ? measure.cell(result, *figures) : "");
        if (!figures) row[1] = "FAILED";
        row.push_back(result.baseline && result.baseline->regressed ? "REGRESSED" : note_on(result.run));
        // A mean that left out a failure would look like a gain.
        has_means &= figures && result.settings.empty();
    }
    if (has_means) table.rows.push_back(means_row(results, measures));
    return table;
}

Table ablation_table(const Result& result) {
    const Figures& with = result.run.figures.value();
    std::vector<const std::pair<std::string, Measurement>*> ablations;
    for (const auto& ablation : result.ablation.value()) {
        if (!ablation.second.figures || differs(with, *ablation.second.figures)) ablations.push_back(&ablation);
    }
    std::ranges::stable_sort(ablations, std::greater{}, [](const auto* ablation) {
        return ablation->second.figures ? ablation->second.figures->cycles : emulator::never;
    });

    Table table{{{"Without", left}, {"Cycles"}, {""}, {"Executed"}, {""}, {"Code"}, {""}, {"Registers"}, {"", left}},
                {{"nothing", with_commas(with.cycles), "", with_commas(with.executed), "", with_commas(with.code), "",
                  registers_text(with)}}};
    for (const auto* ablation : ablations) {
        const auto& [pass, run] = *ablation;
        Row& row = table.rows.emplace_back(Row{pass});
        for (const auto figure : {&Figures::cycles, &Figures::executed, &Figures::code}) {
            row.push_back(run.figures ? with_commas(*run.figures.*figure) : "");
            row.push_back(run.figures ? format_change(with.*figure, *run.figures.*figure) : "");
        }
        if (!run.figures) row[1] = "FAILED";
        row.push_back(run.figures ? registers_text(*run.figures) : "");
        row.push_back(note_on(run));
    }
    return table;
}

Table worth_table(const std::vector<PassWorth>& worths) {
    Table table{
        .columns = {{"Without", left}, {"Cycles"}, {"Executed"}, {"Code"}, {"Registers"}, {"Matters most to", left}}};
    for (const PassWorth& worth : worths) {
        const Result* most = worth.most_helped;
        table.rows.push_back(
            {worth.pass, format_change(1, worth.cycles), format_change(1, worth.executed), format_change(1, worth.code),
             format_change(1, worth.registers),
             most == nullptr ? "" : fmt::format("{} ({})", most->name(), format_change(1, worth.most_cycles))});
    }
    return table;
}

std::string sweep_verdict(const SweptLaunch& launch) {
    if (launch.ranking.empty()) return launch.launch + ": no setting works.";
    const Figures& best = *launch.ranking.front()->run.figures;
    const Figures& worst = *launch.ranking.back()->run.figures;
    std::string text =
        fmt::format("{}: the best of {} is {}, at {} ({}).", launch.launch, count_of(launch.ranking.size(), "setting"),
                    describe(launch.ranking.front()->settings), count_of(best.cycles, "cycle"),
                    runtime::format_seconds(best.seconds));
    if (worst.seconds > best.seconds) {
        text += fmt::format(" The worst takes {:.2f} times as long.", worst.seconds / best.seconds);
    } else if (launch.ranking.size() > 1 && launch.failed == 0) {
        text += " They all take as long: does the launch use what is swept?";
    }
    return launch.failed == 0 ? text : fmt::format("{} {} more failed.", text, with_commas(launch.failed));
}

std::string baseline_verdict(const Results& results) {
    const std::size_t regressed = regressions(results).size();
    const auto unmatched =
        std::ranges::count_if(results.results, [](const Result& result) { return !result.baseline; });
    const std::string text =
        fmt::format("{} beyond {}% of the baseline.",
                    regressed == 0 ? "No regression" : count_of(regressed, "regression"), results.threshold.value());
    return unmatched == 0 ? text : fmt::format("{} It has no figure for {}.", text, count_of(unmatched, "result"));
}

std::string heading_of(const Results& results) {
    const Shard& shard = results.shard;
    return fmt::format("{}{}; {}", count_of(results.results.size(), "result"),
                       shard.count > 1 ? fmt::format(" in shard {}/{}", shard.index, shard.count) : "",
                       results.conditions);
}

}  // namespace qpulab::bench
