#include "runtime/bench/baseline.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "runtime/words.h"
#include "support/error.h"

namespace qpulab::bench {
namespace {

std::string name_in(const Baseline& baseline, const Result& result, const std::vector<NamedLaunch>& launches) {
    const auto launch = std::ranges::find(launches, result.launch, &NamedLaunch::name);
    if (launch == launches.end()) return result.name();
    for (const std::string& longer : longer_names(*launch)) {
        std::string name = Result{longer, result.settings}.name();
        if (baseline.contains(name)) return name;
    }
    return result.name();
}

/// `b/c` and `c`, for `a/b/c`.
std::vector<std::string> shorter_names(const std::string& name) {
    std::vector<std::string> names;
    for (std::size_t slash = name.find('/'); slash != std::string::npos; slash = name.find('/', slash + 1)) {
        names.push_back(name.substr(slash + 1));
    }
    return names;
}

/// `unclaimed` are the baseline's names that no result has.
std::vector<std::string> doubts_about(const std::set<std::string>& unmatched, const std::set<std::string>& unclaimed,
                                      bool knows_folders) {
    std::vector<std::string> doubts;
    const auto doubt = [&](const std::string& name, const std::string& saved) {
        doubts.push_back(
            fmt::format("'{}' is not compared, since it may or may not be the baseline's '{}'", name, saved));
    };
    for (const std::string& name : unmatched) {
        for (const std::string& shorter : shorter_names(name)) {
            if (unclaimed.contains(shorter)) doubt(name, shorter);
        }
    }
    if (knows_folders) return doubts;
    for (const std::string& saved : unclaimed) {
        for (const std::string& shorter : shorter_names(saved)) {
            if (unmatched.contains(shorter)) doubt(shorter, saved);
        }
    }
    return doubts;
}

}  // namespace

double parse_threshold(const std::string& text) {
    const auto percent = runtime::parse_decimal<double>(text.substr(0, text.size() - (text.ends_with('%') ? 1 : 0)));
    if (!percent || !std::isfinite(*percent) || *percent < 0) {
        throw InputError(fmt::format("--threshold takes a percentage, such as 2 or 0.5%, not '{}'", text));
    }
    return *percent;
}

std::vector<std::string> compare(Results& results, const std::vector<NamedLaunch>& launches, const Baseline& baseline,
                                 double threshold) {
    results.threshold = threshold;
    std::set<std::string> unmatched;
    std::set<std::string> unclaimed;
    for (const auto& [name, cycles] : baseline) unclaimed.insert(name);
    for (Result& result : results.results) {
        const auto saved = baseline.find(name_in(baseline, result, launches));
        if (saved == baseline.end()) {
            unmatched.insert(result.name());
            continue;
        }
        unclaimed.erase(saved->first);
        if (!saved->second) continue;
        const auto before = static_cast<double>(*saved->second);
        const double growth = result.run.figures ? static_cast<double>(result.run.figures->cycles) - before : 0;
        result.baseline = {.cycles = *saved->second, .regressed = 100 * growth > threshold * before};
    }
    return doubts_about(unmatched, unclaimed, !launches.empty());
}

bool compares_nothing(const Results& results, const Baseline& baseline) {
    return results.shard.count == 1 && std::ranges::none_of(results.results, [&](const Result& result) {
               return result.baseline || baseline.contains(result.name());
           });
}

}  // namespace qpulab::bench
