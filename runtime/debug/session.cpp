#include "runtime/debug/session.h"

// A search replays a stretch of time on a copy, with an observer that lists the moments worth a look. QPUs run ahead of
// each other there, so a condition is tested afterwards, on a second copy that is brought to that very cycle.

#include <fmt/core.h>

#include <algorithm>

#include "runtime/report/quantities.h"
#include "runtime/report/text.h"
#include "support/error.h"

namespace qpulab::debug {
namespace {

using emulator::DiagnosticKind;
using emulator::slot_clocks;
using emulator::Status;
using Reason = Stop::Reason;

/// These are not passed on the way: they are how a launch ends.
bool ends_launch(std::string_view kind) {
    return kind == name(DiagnosticKind::deadlock) || kind == name(DiagnosticKind::cycle_limit);
}

Stop stop_for(const runtime::Diagnostic& diagnostic) {
    return {Reason::diagnostic, diagnostic.message, diagnostic.lane, diagnostic};
}

}  // namespace

Session::Session(std::shared_ptr<const Build> build, std::size_t history_budget)
    : build_(std::move(build)), history_(build_->start, history_budget), present_(build_->start) {}

void Session::set_stops(const std::vector<Breakpoint>& breakpoints, const std::vector<Watchpoint>& watchpoints) {
    stops_.clear();
    const auto add = [&](const auto& wanted) {
        try {
            stops_.push_back(trigger_for(wanted, *build_));
        } catch (const InputError&) {
            return;
        }
    };
    for (const Breakpoint& breakpoint : breakpoints) {
        if (breakpoint.is_enabled) add(breakpoint);
    }
    for (const Watchpoint& watchpoint : watchpoints) {
        if (watchpoint.is_enabled) add(watchpoint.place);
    }
}

Stop Session::run(Heading heading, const std::stop_token& token) { return search({stops_}, heading, token); }

Stop Session::step_instruction(Heading heading, const std::stop_token& token) { return step({}, heading, token); }

Stop Session::step_line(Heading heading, const std::stop_token& token) {
    if (build_->variant.debug.lines.empty()) return step_instruction(heading, token);
    return step({.instructions = build_->code.beginnings(),
                 .wants_active_lane = true,
                 .turn = Frame(*build_, present_.machine(), focus_).turn()},
                heading, token);
}

Stop Session::step(Trigger arrival, Heading heading, const std::stop_token& token) {
    if (heading == Heading::forwards) {
        focus_on_running_qpu();
        // It may still be waiting to issue the instruction that it is to step over.
        Stop issue = search_forwards({{{.qpu = focus_, .fires_at_present = true}}}, token);
        if (issue.reason != Reason::step) return issue;
    }
    arrival.qpu = focus_;
    arrival.fires_at_thread_end = heading == Heading::forwards;
    stopped_on_ = focus_;
    return search({{std::move(arrival)}}, heading, token);
}

/// One that has ended can go no further, and has nothing to show.
void Session::focus_on_running_qpu() {
    for (unsigned qpu = 0; qpu < emulator::qpu_count && !present_.machine().qpu(focus_).running; ++qpu) {
        if (present_.machine().qpu(qpu).running) focus_ = qpu;
    }
}

Stop Session::step_cycle(Heading heading) {
    if (heading == Heading::backwards) return seek(present_.now() - std::min(present_.now(), slot_clocks));
    return seek(present_.now() + slot_clocks);
}

Stop Session::run_to(const CodePlace& place, Heading heading, const std::stop_token& token) {
    Search wanted{stops_};
    Trigger& arrival = wanted.triggers.emplace_back(trigger_for(Breakpoint{place}, *build_));
    arrival.reason = Reason::step;
    arrival.qpu = focus_;
    const auto origin = std::tuple(present_, focus_, stopped_on_);
    Stop stop = search(wanted, heading, token);
    if (stop.reason != Reason::start && !(present_.has_ended() && heading == Heading::forwards)) return stop;
    std::tie(present_, focus_, stopped_on_) = origin;
    arrival.qpu.reset();
    return search(wanted, heading, token);
}

Stop Session::seek(Cycle time, const std::stop_token& token) {
    time -= time % slot_clocks;
    const bool is_just_ahead = time >= present_.now() && time < History::next_snapshot_after(present_.now());
    if (is_just_ahead) {
        present_.advance_to(time);
    } else {
        present_ = history_.recall(time, token);
    }
    if (present_.now() < time && !present_.has_ended()) return stop_here(Reason::paused);
    return stop_here(Reason::step);
}

Stop Session::go_to(const runtime::Diagnostic& diagnostic, const std::stop_token& token) {
    const bool is_at_end = diagnostic.place ? ends_launch(diagnostic.kind) : diagnostic.cycle == 0;
    if (Stop stop = seek(is_at_end ? emulator::never : diagnostic.cycle, token); stop.reason == Reason::paused)
        return stop;
    if (diagnostic.place) stopped_on_ = focus_ = diagnostic.place->qpu;
    return stop_for(diagnostic);
}

Stop Session::find_last_write(const DataPlace& place, const std::stop_token& token) {
    const auto origin = std::tuple(present_, focus_, stopped_on_);
    stopped_on_ = 0;  // nothing of this cycle has been written yet
    Stop stop = search_backwards({{trigger_for(place, *build_)}, false}, token);
    if (stop.reason != Reason::start) return stop;
    std::tie(present_, focus_, stopped_on_) = origin;
    return {Reason::nothing_found,
            fmt::format("No QPU has written {} since the launch began", describe(place, *build_))};
}

Stop Session::search(const Search& wanted, Heading heading, const std::stop_token& token) {
    return heading == Heading::forwards ? search_forwards(wanted, token) : search_backwards(wanted, token);
}

Stop Session::search_forwards(const Search& wanted, const std::stop_token& token) {
    const Moment origin{present_.now(), stopped_on_.value_or(0)};
    // Most searches end within a few instructions.
    for (Cycle reach = 16 * slot_clocks; !present_.has_ended(); reach = std::min(8 * reach, History::interval)) {
        if (token.stop_requested()) return stop_here(Reason::paused);
        Playback probe = present_;
        const Cycle until = std::min(present_.now() + reach, History::next_snapshot_after(present_.now()));
        for (const Event& event : events_until(until, probe, wanted)) {
            const bool is_behind = stopped_on_ && event.moment <= origin;
            if (is_behind && (event.trigger == nullptr || !event.trigger->fires_at_present)) continue;
            const auto hit = confirm(event, present_);
            if (!hit) continue;
            present_.advance_to(event.moment.cycle);
            history_.offer(present_);
            return stop_at(*hit);
        }
        present_ = std::move(probe);
        history_.offer(present_);
        on_progress(present_.now());
    }
    return stop_here(Reason::end);
}

Stop Session::search_backwards(const Search& wanted, const std::stop_token& token) {
    for (Moment origin{present_.now(), stopped_on_.value_or(0)}; origin != Moment{};) {
        const Cycle latest = origin.qpu == 0 ? origin.cycle - slot_clocks : origin.cycle;
        const Playback first = history_.recall(latest - latest % History::interval, token);
        if (token.stop_requested()) return stop_here(Reason::paused);
        Playback probe = first;
        Playback walker = first;
        std::optional<Hit> last;
        for (const Event& event : events_until(latest + slot_clocks, probe, wanted)) {
            if (const auto hit = event.moment < origin ? confirm(event, walker) : std::nullopt) last = hit;
        }
        present_ = first;
        stopped_on_ = 0;
        if (last) {
            present_.advance_to(last->event.moment.cycle);
            return stop_at(*last);
        }
        origin = {first.now(), 0};
        on_progress(first.now());
    }
    return stop_here(Reason::start);
}

std::vector<Event> Session::events_until(Cycle until, Playback& playback, const Search& wanted) const {
    const Cycle from = playback.now();
    std::vector<Event> events = collect_events(playback, until, wanted.triggers, *build_);
    const auto add_diagnostic = [&](std::string_view kind, Moment moment) {
        if (!wanted.heeds_diagnostics || ends_launch(kind) || moment.cycle < from || moment.cycle > until) return;
        if (moment.cycle < until || playback.has_ended()) events.insert(events.begin(), {moment});
    };
    for (const emulator::Diagnostic& found : playback.diagnostics()) {
        add_diagnostic(name(found.kind), {playback.since_start(found.cycle), found.qpu});
    }
    for (const runtime::Diagnostic& found : known_) {
        if (found.place) add_diagnostic(found.kind, {found.cycle, found.place->qpu});
    }
    std::ranges::stable_sort(events, {}, &Event::moment);
    return events;
}

std::optional<Session::Hit> Session::confirm(const Event& event, Playback& playback) const {
    const Trigger* trigger = event.trigger;
    if (trigger == nullptr || event.is_thread_end || (!trigger->condition && !trigger->wants_active_lane)) {
        return Hit{event};
    }
    playback.advance_to(event.moment.cycle);
    const auto [cycle, qpu] = event.moment;
    const Frame frame(*build_, playback.machine(), qpu);
    if (trigger->turn && frame.turn() != trigger->turn) return std::nullopt;
    const Condition always("", *build_);
    const auto lane =
        (trigger->condition ? *trigger->condition : always).first_lane(frame, qpu, cycle, trigger->wants_active_lane);
    if (!lane) return std::nullopt;
    return Hit{event, trigger->reason == Reason::breakpoint ? lane : std::nullopt};
}

runtime::Diagnostic Session::diagnostic_at(const Moment& moment) const {
    Playback after = present_;
    after.advance_to(moment.cycle + slot_clocks);
    std::vector<runtime::Diagnostic> all = build_->report_at(after).diagnostics;
    all.insert(all.end(), known_.begin(), known_.end());
    std::erase_if(all, [&](const runtime::Diagnostic& found) {
        return !found.place || ends_launch(found.kind) || Moment{found.cycle, found.place->qpu} != moment;
    });
    return std::ranges::max(all, {}, &runtime::Diagnostic::severity);
}

Stop Session::stop_at(const Hit& hit) {
    const auto& [moment, trigger, is_thread_end] = hit.event;
    stopped_on_ = focus_ = moment.qpu;
    const auto name_work_item = [&](Stop& stop) {
        const auto item =
            stop.lane ? Frame(*build_, present_.machine(), focus_).lanes().at(*stop.lane).item : std::nullopt;
        if (item)
            stop.message += fmt::format(", with work-item {} in lane {}", format_item(*build_, *item), *stop.lane);
    };
    if (trigger == nullptr) {
        Stop stop = stop_for(diagnostic_at(moment));
        name_work_item(stop);
        return stop;
    }
    if (is_thread_end && present_.has_ended()) return stop_here(Reason::end);
    Stop stop{.reason = trigger->reason, .lane = hit.lane};
    if (is_thread_end) stop.message = fmt::format("The program on QPU {} has ended", focus_);
    if (stop.reason == Reason::write) stop.message = fmt::format("QPU {} writes {} here", focus_, trigger->subject);
    if (stop.reason == Reason::breakpoint) {
        stop.message = fmt::format("QPU {} is at the breakpoint at {}", focus_, trigger->subject);
        name_work_item(stop);
        if (trigger->wants_active_lane && !build_->passes.empty() && build_->level > 0) {
            stop.message += ". Optimised code can run a line ahead of its turn, or of its condition";
        }
    }
    return stop;
}

Stop Session::stop_here(Reason reason) {
    focus_on_running_qpu();
    stopped_on_ = focus_;
    if (!present_.has_ended()) {
        if (present_.now() != 0) return {reason, reason == Reason::paused ? "Paused" : ""};
        stopped_on_.reset();
        return {Reason::start, "At the start of the launch"};
    }
    const Status status = present_.machine().status();
    if (status == Status::running) return {Reason::end, "The host stopped waiting before the programs had ended"};
    for (const runtime::Diagnostic& found : build_->report_at(present_).diagnostics) {
        if (!ends_launch(found.kind)) continue;
        stopped_on_ = focus_ = found.place->qpu;
        return stop_for(found);
    }
    return {Reason::end, fmt::format("{} after {}", status == Status::finished ? "Finished" : "Stopped by a fault",
                                     runtime::count_of(present_.now(), "cycle"))};
}

}  // namespace qpulab::debug
