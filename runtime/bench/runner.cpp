#include "runtime/bench/runner.h"

#include <fmt/core.h>

#include <algorithm>
#include <mutex>
#include <set>

#include "compiler/compiler.h"
#include "runtime/bench/document.h"
#include "runtime/bench/parallel.h"
#include "runtime/bench/trial.h"

namespace qpulab::bench {
namespace {

std::vector<std::string> optional_passes(const compiler::Options& options) {
    std::vector<std::string> names;
    for (const compiler::PassDescription& pass : compiler::describe_passes(options)) {
        if (pass.optional) names.emplace_back(pass.name);
    }
    return names;
}

std::string conditions_of(const Plan& plan) {
    const auto is_swept = [&](std::string_view key) {
        return std::ranges::count(plan.settings.front(), key, &Settings::value_type::first) != 0;
    };
    const compiler::Options& options = plan.conditions.compilation;
    const runtime::SimulationOptions simulation = plan.conditions.simulation.options();
    std::string text = is_swept("board") ? "several boards"
                                         : fmt::format("{} at {} MHz", simulation.board.name, simulation.board.v3d_mhz);
    if (simulation.qpus && !is_swept("qpus")) text += fmt::format(", --qpus {}", *simulation.qpus);
    if (!simulation.timed) text += ", --untimed";
    for (const std::string& word : options.build_options) {
        if (word.starts_with("-I")) continue;  // shards may run in different folders
        if (!word.starts_with("-O") || !is_swept("O")) text += ", " + word;
    }
    for (const std::string& pass : options.disabled_passes) text += ", --disable " + pass;
    for (const std::string& pass : options.enabled_passes) text += ", --enable " + pass;
    for (const std::filesystem::path plugin : options.plugins) text += ", --plugin " + plugin.filename().string();
    if (options.stop_after) text += ", --stop-after " + *options.stop_after;
    if (options.lanes != compiler::LaneUse::automatic && !is_swept("lanes")) {
        text += ", --lanes " + runtime::lane_use_names.at(static_cast<std::size_t>(options.lanes));
    }
    if (options.loads != compiler::LoadPath::automatic && !is_swept("loads")) {
        text += ", --loads " + runtime::load_path_names.at(static_cast<std::size_t>(options.loads));
    }
    return as_utf8(text);
}

/// FNV-1a, which unlike std::hash is the same on every machine of a cluster.
std::string fingerprint_of(const Plan& plan) {
    std::uint64_t hash = 0xcbf29ce484222325;
    const auto add = [&](const std::string& text) {
        for (const unsigned char byte : text + '\n') hash = (hash ^ byte) * 0x100000001b3;
    };
    for (const NamedLaunch& launch : plan.launches) add(launch.name);
    for (const Settings& settings : plan.settings) add(describe(settings));
    const emulator::Board board = plan.conditions.simulation.options().board;
    for (const auto& [key, value] : emulator::settings(board)) add(fmt::format("{}", value));
    add(fmt::format("{} {} {}", conditions_of(plan), plan.ablates, plan.finds_floors));
    return fmt::format("{:016x}", hash);
}

/// Three rounds, each in parallel: the references of a sweep, the results themselves, and their ablations.
class Runner {
public:
    Runner(const Plan& plan, unsigned jobs, const Listener& listener)
        : plan_(plan), jobs_(jobs), listener_(listener), references_(plan.launches.size()) {
        const std::size_t whole = plan.launches.size() * plan.settings.size();
        for (std::size_t index = plan.shard.index - 1; index < whole; index += plan.shard.count) {
            const std::size_t launch = index / plan.settings.size();
            launch_of_.push_back(launch);
            results_.push_back({plan.launches[launch].name, plan.settings[index % plan.settings.size()]});
        }
        if (is_sweep()) std::ranges::unique_copy(launch_of_, std::back_inserter(swept_));
        if (plan.ablates) passes_ = optional_passes(plan.conditions.compilation);
    }

    std::vector<Result> run() && {
        total_ = swept_.size() + results_.size() * (1 + passes_.size());
        listener_.on_progress(0, total_);
        round(swept_.size(), [&](std::size_t i) { find_reference(swept_[i]); });
        round(results_.size(), [&](std::size_t i) { measure(results_[i], launch_of_[i]); });
        round(results_.size() * passes_.size(), [&](std::size_t i) { ablate(i / passes_.size(), i % passes_.size()); });
        return std::move(results_);
    }

private:
    [[nodiscard]] bool is_sweep() const { return !plan_.settings.front().empty(); }

    void round(std::size_t count, const std::function<void(std::size_t)>& work) {
        in_parallel(count, jobs_, [&](std::size_t index) {
            work(index);
            const std::scoped_lock lock(mutex_);
            listener_.on_progress(++done_, total_);
        });
    }

    [[nodiscard]] Trial trial_of(std::size_t launch, const Settings& settings) const {
        return {plan_.launches[launch].path, settings, plan_.conditions};
    }

    /// A launch may need its sweep to run at all, as when only that defines a macro.
    void find_reference(std::size_t launch) {
        if (states_expectations(plan_.launches[launch].path)) return;
        std::optional<Reference>& reference = references_[launch];
        reference = run_trial(trial_of(launch, {})).as_reference("the launch as written");
        for (auto settings = plan_.settings.begin(); !reference && settings != plan_.settings.end(); ++settings) {
            reference = run_trial(trial_of(launch, *settings)).as_reference("the run with " + describe(*settings));
        }
    }

    void measure(Result& result, std::size_t launch) {
        Trial trial = trial_of(launch, result.settings);
        trial.finds_floor = plan_.finds_floors;
        Outcome outcome = run_trial(trial, references_[launch]);
        result.run = outcome.measurement;
        warn(outcome.warnings);
        if (!plan_.ablates) return;
        result.ablation.emplace();
        if (!outcome.was_compiled || !result.run.figures) return;
        for (const std::string& pass : passes_) result.ablation->emplace_back(pass, without_floor(result.run));
        result.passes_not_run = passes_left_out(trial);
        if (!is_sweep() && !states_expectations(trial.path)) {
            references_[launch] = std::move(outcome).as_reference("the run with every pass");
        }
    }

    void ablate(std::size_t index, std::size_t pass) {
        Result& result = results_[index];
        if (result.ablation->empty() || std::ranges::count(result.passes_not_run, passes_[pass]) != 0) return;
        Trial trial = trial_of(launch_of_[index], result.settings);
        std::erase(trial.conditions.compilation.enabled_passes, passes_[pass]);
        trial.conditions.compilation.disabled_passes.push_back(passes_[pass]);
        // A loop that has become endless should not cost the whole of the usual limit.
        constexpr Cycle patience = 1000;
        std::optional<Cycle>& max_cycles = trial.conditions.simulation.max_cycles;
        max_cycles =
            std::min(max_cycles.value_or(emulator::MachineOptions{}.max_cycles), patience * result.run.figures->cycles);
        result.ablation->at(pass).second = run_trial(trial, references_[launch_of_[index]]).measurement;
    }

    void warn(const std::string& warnings) {
        const std::scoped_lock lock(mutex_);
        if (!warnings.empty() && warnings_.insert(warnings).second) listener_.on_warnings(warnings);
    }

    const Plan& plan_;
    unsigned jobs_;
    const Listener& listener_;
    std::vector<std::string> passes_;
    std::vector<Result> results_;
    std::vector<std::size_t> launch_of_;  ///< Of each result.
    std::vector<std::size_t> swept_;      ///< The launches of a sweep that this shard has a part of.
    std::vector<std::optional<Reference>> references_;

    std::mutex mutex_;
    std::size_t done_ = 0;
    std::size_t total_ = 0;
    std::set<std::string> warnings_;
};

}  // namespace

Results run_plan(const Plan& plan, unsigned jobs, const Listener& listener) {
    // These come first, since they refuse a board that does not exist.
    Results results{.conditions = conditions_of(plan), .shard = plan.shard, .plan = fingerprint_of(plan)};
    results.results = Runner(plan, jobs, listener).run();
    return results;
}

}  // namespace qpulab::bench
