#include "runtime/debug/survey.h"

#include <algorithm>
#include <numeric>

#include "support/error.h"

namespace qpulab::debug {
namespace {

/// Returns whether it got there.
bool play_to_end(Playback& playback, const std::stop_token& token, const std::function<bool()>& after_stretch = {}) {
    while (!playback.has_ended() && !token.stop_requested()) {
        playback.advance_to(History::next_snapshot_after(playback.now()));
        if (after_stretch && !after_stretch()) break;
    }
    return playback.has_ended();
}

/// The checks have to watch from the start, so with them the launch runs again.
runtime::Report final_report(const Build& build, const Playback& end, const std::stop_token& token) {
    if (!build.launch) return build.report_at(end);
    runtime::PreparedLaunch launch = *build.launch;
    launch.on_progress = [&](const runtime::Progress&) { return !token.stop_requested(); };
    if (!launch.check) {
        launch.machine = end.machine();
        launch.dispatch.programs_per_round.reset();
    }
    return runtime::finish_launch(std::move(launch)).report;
}

}  // namespace

Cycle Survey::longest_instruction() const {
    Cycle longest = 0;
    for (const profile::Cost& cost : instructions) longest = std::max(longest, cost.clocks());
    return longest;
}

Cycle Survey::longest_line() const {
    Cycle longest = 0;
    for (const auto& [line, cost] : lines) longest = std::max(longest, cost.clocks());
    return longest;
}

std::vector<std::uint32_t> Survey::hottest_first() const {
    std::vector<std::uint32_t> order(instructions.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_sort(order, std::greater(), [&](std::uint32_t at) { return instructions[at].clocks(); });
    return order;
}

std::optional<Survey> survey(const Build& build, History& history, const std::stop_token& token,
                             const std::function<bool(Cycle)>& goes_on) {
    Playback playback = build.start;
    const bool has_ended = play_to_end(playback, token, [&] {
        history.offer(playback);
        return !goes_on || goes_on(playback.now());
    });
    Survey found{has_ended ? final_report(build, playback, token) : build.report_at(playback), has_ended};
    if (token.stop_requested()) return std::nullopt;
    if (!has_ended) {
        found.report.diagnostics.push_back({.kind = "interrupted",
                                            .message = "measuring was stopped before the launch had ended",
                                            .cycle = playback.now()});
    }
    found.instructions.resize(build.variant.code.size());
    for (const auto& [address, executed, stalls] : found.report.results.instructions) {
        const profile::Cost cost{executed, stalls};
        found.total += cost;
        if (const auto instruction = build.instruction_at(address)) found.instructions[*instruction] = cost;
        if (const auto line = build.line_at(address)) found.lines[*line] += cost;
    }
    return found;
}

void weigh_passes(const Build& build, const std::function<void(const PassWorth&)>& on_weighed,
                  const std::stop_token& token) {
    for (const compiler::PassDescription& pass : build.passes) {
        if (!pass.optional) continue;
        PassWorth worth{std::string(pass.name), pass.is_on};
        Request request = build.request;
        request.switch_pass(worth.pass, !pass.is_on);
        try {
            Playback playback = make_build(request)->start;
            if (!play_to_end(playback, token)) return;
            if (playback.machine().status() == emulator::Status::finished) worth.cycles = playback.now();
        } catch (const InputError&) {
            worth.cycles.reset();
        }
        on_weighed(worth);
    }
}

}  // namespace qpulab::debug
