#include "runtime/launch/working_draft.h"

#include <array>
#include <exception>

#include "runtime/run.h"

namespace qpulab::runtime {
namespace {

/// Soon reached, since a wrong guess can make a loop endless.
constexpr emulator::Cycle trial_cycles = 5'000'000;

/// From the most natural to the most cautious.
constexpr std::array guesses{
    Guess{.is_snug = true},
    Guess{},
    Guess{.integer = 4},
    Guess{.room = 64},
    Guess{.integer = 4, .least = 1, .room = 64, .group_side = 4},
    Guess{.side = 1, .integer = 1, .room = 1024, .group_side = 1},
};

int badness(const Report& report) { return report.failed() ? 2 : static_cast<int>(!report.diagnostics.empty()); }

}  // namespace

TriedDraft find_working_draft(const isa::Kernel& kernel, const std::filesystem::path& source,
                              const std::string& options, const std::filesystem::path& path) {
    std::optional<TriedDraft> best;
    std::exception_ptr refusal;
    for (const Guess& guess : guesses) {
        Draft draft = draft_launch(kernel, source, guess);
        draft.options = options;
        try {
            const LaunchFile launch = parse_launch_file(to_launch_file(draft), path);
            if (launch.source != launch.folder / source) {
                throw InputError({source.string()}, "the name is not UTF-8, so a launch file cannot hold it");
            }
            Report report = run_launch(launch, {}, {.max_cycles = trial_cycles}).report;
            if (!best || badness(report) < badness(best->report)) best = {std::move(draft), std::move(report)};
        } catch (const InputError&) {
            if (!refusal) refusal = std::current_exception();
        }
        if (best && badness(best->report) == 0) break;
    }
    if (!best) std::rethrow_exception(refusal);
    return *best;
}

}  // namespace qpulab::runtime
