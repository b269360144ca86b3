#pragma once

// What `qpulab bench` finds. Every form of output is made from these, whether they were just measured or read back.

#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "emulator/results.h"
#include "isa/program.h"

namespace qpulab::bench {

using emulator::Cycle;

/// The parts of a report that tables and charts show.
struct Figures {
    struct Bound {
        std::string limit;
        Cycle floor = 0;
    };

    Cycle cycles = 0;
    double seconds = 0;
    std::uint64_t executed = 0;
    std::uint64_t code = 0;
    std::uint64_t spills = 0;
    std::optional<isa::RegisterCounts> peak_registers;
    /// These three are summed over the QPUs that ran a program.
    Cycle issuing = 0;
    Cycle idle = 0;
    emulator::Stalls stalls{};
    std::optional<Bound> bound;

    [[nodiscard]] Cycle clocks() const { return issuing + idle + stalls.total(); }
};

/// One run.
struct Measurement {
    std::optional<Figures> figures;  ///< A run that failed has none.
    std::string failure_kind;        ///< Of its first error.
    std::string failure;
    std::size_t warnings = 0;
    std::string json;  ///< The whole report.
};

/// The values that a sweep gives to its keys for one run, in the order of the command line.
using Settings = std::vector<std::pair<std::string, std::string>>;

struct Comparison {
    Cycle cycles = 0;  ///< In the baseline.
    bool regressed = false;
};

/// One launch at one setting.
struct Result {
    std::string launch;
    Settings settings;
    Measurement run;
    /// The run without each optional pass, if they were asked for.
    std::optional<std::vector<std::pair<std::string, Measurement>>> ablation;
    std::vector<std::string> passes_not_run;  ///< Those of the ablation that were off already.
    std::optional<Comparison> baseline;

    /// `saxpy`, or `sgemm[TILE=8,qpus=4]`.
    [[nodiscard]] std::string name() const;
};

/// Part `index` of `count`, counted from 1. It has every `count`th result of the whole.
struct Shard {
    std::uint32_t index = 1;
    std::uint32_t count = 1;
};

struct Results {
    std::vector<Result> results;
    std::string conditions;  ///< The board and the options, in words.
    Shard shard;
    /// The same for the parts of one whole, and for no others.
    std::string plan;
    /// Set once they have been compared with a baseline; in percent.
    std::optional<double> threshold;
};

/// `TILE=8,qpus=4`.
[[nodiscard]] std::string describe(const Settings& settings);

struct Failure {
    std::string run;  ///< `saxpy`, or `saxpy without coalesce`.
    const Measurement* measurement = nullptr;
};

[[nodiscard]] std::vector<Failure> failures(const Results& results);
[[nodiscard]] std::vector<const Result*> regressions(const Results& results);

/// A setting that a launch cannot take is a failure of that setting. A launch that can take none is bad input.
[[nodiscard]] bool has_unusable_launch(const Results& results);

/// The results of one swept launch.
struct SweptLaunch {
    std::string launch;
    /// Those that passed, quickest first. Seconds decide, since boards differ in their clocks.
    std::vector<const Result*> ranking;
    std::size_t failed = 0;
};

[[nodiscard]] std::vector<SweptLaunch> swept_launches(const Results& results);

/// What one pass is worth over all results: each ratio is a geometric mean of the figure without it to that with it.
struct PassWorth {
    std::string pass;
    double cycles = 1;
    double executed = 1;
    double code = 1;
    double registers = 1;
    const Result* most_helped = nullptr;
    double most_cycles = 1;
};

/// The most valuable first.
[[nodiscard]] std::vector<PassWorth> pass_worths(const Results& results);

[[nodiscard]] double geometric_mean(const std::vector<double>& values);

}  // namespace qpulab::bench
