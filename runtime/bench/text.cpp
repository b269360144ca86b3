#include <fmt/core.h>

#include <map>
#include <sstream>

#include "runtime/bench/output.h"
#include "runtime/bench/tables.h"
#include "runtime/report/quantities.h"
#include "runtime/report/text.h"

namespace qpulab::bench {
namespace {

using runtime::printable;

std::string ablations_text(const Results& results) {
    std::string text;
    std::size_t ablated = 0;
    for (const Result& result : results.results) {
        if (!result.ablation || result.ablation->empty() || !result.run.figures) continue;
        const runtime::Table table = ablation_table(result);
        const std::size_t not_run = result.passes_not_run.size();
        const std::size_t idle = result.ablation->size() + 1 - table.rows.size() - not_run;
        text += fmt::format("\n{}, with each pass off in turn{}{}\n{}", printable(result.name()),
                            idle == 0 ? "" : fmt::format("; {} of them made no difference", idle),
                            not_run == 0 ? "" : fmt::format("; these options leave {} off already", not_run),
                            to_text(table));
        ++ablated;
    }
    const std::vector<PassWorth> worths = pass_worths(results);
    if (ablated < 2 || worths.empty()) return text;
    return text + "\nWhat each pass is worth: geometric means\n" + to_text(worth_table(worths));
}

std::string indented(const std::string& message) {
    std::string text;
    std::istringstream lines(message);
    for (std::string line; std::getline(lines, line);) text += "  " + printable(line) + '\n';
    return text;
}

}  // namespace

std::string to_text(const Results& results) {
    std::string verdicts;
    for (const SweptLaunch& launch : swept_launches(results)) verdicts += printable(sweep_verdict(launch)) + '\n';
    if (results.threshold) verdicts += baseline_verdict(results) + '\n';
    if (const std::size_t failed = failures(results).size())
        verdicts += runtime::count_of(failed, "run") + " failed.\n";
    return fmt::format("{}\n\n{}{}{}{}", printable(heading_of(results)), to_text(results_table(results)),
                       ablations_text(results), verdicts.empty() ? "" : "\n", verdicts);
}

std::string failures_text(const Results& results) {
    const std::vector<Failure> failed = failures(results);
    std::map<std::string, std::size_t> counts;
    for (const Failure& failure : failed) ++counts[failure.measurement->failure];
    std::string text;
    for (const Failure& failure : failed) {
        const auto count = counts.extract(failure.measurement->failure);
        if (count.empty()) continue;
        text += fmt::format("{} failed{}:\n{}", printable(failure.run),
                            count.mapped() == 1 ? "" : fmt::format(", as did {} more", count.mapped() - 1),
                            indented(count.key()));
    }
    return text;
}

}  // namespace qpulab::bench
