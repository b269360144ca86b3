#include "runtime/bench/results.h"

#include <algorithm>
#include <cmath>
#include <map>

namespace qpulab::bench {
namespace {

double ratio(std::uint64_t part, std::uint64_t whole) {
    return static_cast<double>(std::max<std::uint64_t>(part, 1)) /
           static_cast<double>(std::max<std::uint64_t>(whole, 1));
}

std::uint64_t registers_of(const Figures& figures) {
    const isa::RegisterCounts peak = figures.peak_registers.value_or(isa::RegisterCounts{});
    return peak.a + peak.b + peak.accumulators;
}

/// A result, and its figures without some pass.
using Ablated = std::vector<std::pair<const Result*, const Figures*>>;

PassWorth worth_of(const std::string& pass, const Ablated& runs) {
    const auto mean = [&](auto figure) {
        std::vector<double> ratios;
        for (const auto& [result, without] : runs)
            ratios.push_back(ratio(figure(*without), figure(*result->run.figures)));
        return geometric_mean(ratios);
    };
    PassWorth worth{.pass = pass,
                    .cycles = mean([](const Figures& figures) { return figures.cycles; }),
                    .executed = mean([](const Figures& figures) { return figures.executed; }),
                    .code = mean([](const Figures& figures) { return figures.code; }),
                    .registers = mean(registers_of)};
    for (const auto& [result, without] : runs) {
        const double cycles = ratio(without->cycles, result->run.figures->cycles);
        if (cycles <= worth.most_cycles) continue;
        worth.most_cycles = cycles;
        worth.most_helped = result;
    }
    return worth;
}

}  // namespace

std::string Result::name() const { return settings.empty() ? launch : launch + '[' + describe(settings) + ']'; }

std::string describe(const Settings& settings) {
    std::string text;
    for (const auto& [key, value] : settings)
        text.append(text.empty() ? "" : ",").append(key).append("=").append(value);
    return text;
}

std::vector<Failure> failures(const Results& results) {
    std::vector<Failure> found;
    for (const Result& result : results.results) {
        if (!result.run.figures) found.push_back({result.name(), &result.run});
        if (!result.ablation) continue;
        for (const auto& [pass, run] : *result.ablation) {
            if (!run.figures) found.push_back({result.name() + " without " + pass, &run});
        }
    }
    return found;
}

std::vector<const Result*> regressions(const Results& results) {
    std::vector<const Result*> found;
    for (const Result& result : results.results) {
        if (result.baseline && result.baseline->regressed) found.push_back(&result);
    }
    return found;
}

bool has_unusable_launch(const Results& results) {
    std::map<std::string, bool> is_usable;
    for (const Result& result : results.results) is_usable[result.launch] |= result.run.failure_kind != "input";
    return std::ranges::any_of(is_usable, [](const auto& launch) { return !launch.second; });
}

std::vector<SweptLaunch> swept_launches(const Results& results) {
    std::vector<SweptLaunch> launches;
    for (const Result& result : results.results) {
        if (result.settings.empty()) continue;
        auto launch = std::ranges::find(launches, result.launch, &SweptLaunch::launch);
        if (launch == launches.end()) launch = launches.insert(launch, {.launch = result.launch});
        if (result.run.figures) {
            launch->ranking.push_back(&result);
        } else {
            ++launch->failed;
        }
    }
    for (SweptLaunch& launch : launches) {
        std::ranges::stable_sort(launch.ranking, {}, [](const Result* result) { return result->run.figures->seconds; });
    }
    return launches;
}

std::vector<PassWorth> pass_worths(const Results& results) {
    std::map<std::string, Ablated> by_pass;
    for (const Result& result : results.results) {
        if (!result.ablation || !result.run.figures) continue;
        for (const auto& [pass, run] : *result.ablation) {
            if (std::ranges::count(result.passes_not_run, pass) != 0) continue;
            if (run.figures) by_pass[pass].emplace_back(&result, &*run.figures);
        }
    }
    std::vector<PassWorth> worths;
    worths.reserve(by_pass.size());
    for (const auto& [pass, runs] : by_pass) worths.push_back(worth_of(pass, runs));
    std::ranges::stable_sort(worths, std::greater{}, &PassWorth::cycles);
    return worths;
}

double geometric_mean(const std::vector<double>& values) {
    double sum = 0;
    for (const double value : values) sum += std::log(value);
    return values.empty() ? 1 : std::exp(sum / static_cast<double>(values.size()));
}

}  // namespace qpulab::bench
