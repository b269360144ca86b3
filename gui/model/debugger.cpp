#include "gui/model/debugger.h"

#include <algorithm>

#include "gui/model/text.h"

namespace qpulab::gui {

using debug::Heading;
using debug::Stop;

Debugger::Debugger(Project& project) : project_(project) {
    connect(&project, &Project::opened, this, [this] { set_stops({}, {}); });
    connect(&project, &Project::built, this, &Debugger::start_session);
    connect(&project, &Project::surveyed, this, [this] {
        configure([found = project_.findings().survey](debug::Session& session) {
            session.set_known_diagnostics(found->report.diagnostics);
        });
    });
}

void Debugger::start_session() {
    pause();
    const auto& build = project_.build();
    if (build && present_ && present_->build->variant.code != build->variant.code) {
        // An address now holds some other instruction, and a register some other value.
        for (auto& [place, is_enabled] : watchpoints_)
            is_enabled &= !std::holds_alternative<debug::RegisterPlace>(place);
        for (debug::Breakpoint& breakpoint : breakpoints_) {
            if (std::holds_alternative<std::uint32_t>(breakpoint.place)) breakpoint.is_enabled = false;
        }
    }
    engine_ = build ? std::make_shared<Engine>(Engine{debug::Session(build)}) : nullptr;
    if (engine_) engine_->session.on_progress = [this](debug::Cycle now) { progress_ = now; };
    previous_ = present_ =
        build ? std::make_shared<Present>(Present{build, build->start, {.message = "At the start of the launch"}})
              : nullptr;
    focus_ = 0;
    moves_ = 0;
    set_stops(breakpoints_, watchpoints_);
    emit moved();
    emit status_changed();
}

/// A run that is under way goes on with the change.
void Debugger::configure(std::function<void(debug::Session&)> change) {
    if (!engine_) return;
    if (running_) worker_.interrupt();
    worker_.post([engine = engine_, change = std::move(change)](const std::stop_token&) { change(engine->session); });
    if (!running_) return;
    post([heading = *running_](Engine& engine, const std::stop_token& token) {
        return engine.latest.reason == Stop::Reason::paused ? engine.session.run(heading, token) : engine.latest;
    });
}

void Debugger::post(Move move) {
    if (!engine_) return;
    if (moves_++ == 0) progress_ = present_->playback.now();
    worker_.post([this, engine = engine_, build = present_->build,
                  move = std::move(move)](const std::stop_token& token) {
        try {
            engine->latest = move(*engine, token);
        } catch (const std::exception& error) {
            engine->latest = {Stop::Reason::nothing_found, reason_of(error).toStdString()};
        }
        const auto present = std::make_shared<const Present>(Present{build, engine->session.present(), engine->latest});
        QMetaObject::invokeMethod(
            this, [this, present, qpu = engine->session.focus()] { arrive(present, qpu); }, Qt::QueuedConnection);
    });
    emit status_changed();
}

void Debugger::arrive(const std::shared_ptr<const Present>& present, unsigned qpu) {
    if (!present_ || present->build != present_->build) return;
    if (--moves_ != 0 && present->stop.reason == Stop::Reason::paused) return;
    if (moves_ == 0) running_.reset();
    if (present->playback.now() != present_->playback.now()) previous_ = present_;
    present_ = present;
    focus_ = qpu;
    emit moved();
    emit status_changed();
}

void Debugger::set_focus(unsigned qpu) {
    if (qpu == focus_) return;
    focus_ = qpu;
    configure([qpu](debug::Session& session) { session.set_focus(qpu); });
    emit moved();
}

void Debugger::run(Heading heading) {
    if (!engine_ || running_) return;
    running_ = heading;
    post([heading](Engine& engine, const std::stop_token& token) { return engine.session.run(heading, token); });
}

void Debugger::step_line(Heading heading) {
    post([heading](Engine& engine, const std::stop_token& token) { return engine.session.step_line(heading, token); });
}

void Debugger::step_instruction(Heading heading) {
    post([heading](Engine& engine, const std::stop_token& token) {
        return engine.session.step_instruction(heading, token);
    });
}

void Debugger::step_cycle(Heading heading) {
    post([heading](Engine& engine, const std::stop_token&) { return engine.session.step_cycle(heading); });
}

void Debugger::run_to(const debug::CodePlace& place, Heading heading) {
    post([place, heading](Engine& engine, const std::stop_token& token) {
        return engine.session.run_to(place, heading, token);
    });
}

void Debugger::pause() {
    running_.reset();
    worker_.interrupt();
}

void Debugger::seek(debug::Cycle time, std::optional<unsigned> qpu) {
    pause();
    post([time, qpu](Engine& engine, const std::stop_token& token) {
        if (qpu) engine.session.set_focus(*qpu);
        return engine.session.seek(time, token);
    });
}

void Debugger::go_to(const runtime::Diagnostic& diagnostic) {
    pause();
    post(
        [diagnostic](Engine& engine, const std::stop_token& token) { return engine.session.go_to(diagnostic, token); });
}

void Debugger::find_last_write(const debug::DataPlace& place) {
    pause();
    post(
        [place](Engine& engine, const std::stop_token& token) { return engine.session.find_last_write(place, token); });
}

const debug::Breakpoint* Debugger::breakpoint_at(const debug::CodePlace& place) const {
    const auto found = std::ranges::find(breakpoints_, place, &debug::Breakpoint::place);
    return found == breakpoints_.end() ? nullptr : &*found;
}

QString Debugger::fault_of(const debug::Breakpoint& breakpoint) const {
    try {
        if (present_) (void)debug::trigger_for(breakpoint, *present_->build);
        return {};
    } catch (const InputError& error) {
        return reason_of(error);
    }
}

debug::CodePlace Debugger::settled(const debug::CodePlace& place) const {
    const auto* line = std::get_if<debug::FileLine>(&place);
    if (line == nullptr || !present_ || breakpoint_at(place) != nullptr) return place;
    return present_->build->code.line_with_code(*line).value_or(*line);
}

void Debugger::set_stops(std::vector<debug::Breakpoint> breakpoints, std::vector<debug::Watchpoint> watchpoints) {
    breakpoints_ = std::move(breakpoints);
    watchpoints_ = std::move(watchpoints);
    configure([breaks = breakpoints_, watches = watchpoints_](debug::Session& session) {
        session.set_stops(breaks, watches);
    });
    emit stops_changed();
}

void Debugger::set_breakpoint(const debug::Breakpoint& breakpoint) {
    std::vector<debug::Breakpoint> all = breakpoints_;
    const auto old = std::ranges::find(all, breakpoint.place, &debug::Breakpoint::place);
    (old == all.end() ? all.emplace_back() : *old) = breakpoint;
    set_stops(std::move(all), watchpoints_);
}

void Debugger::toggle_breakpoint(const debug::CodePlace& place) {
    const debug::CodePlace at = settled(place);
    std::vector<debug::Breakpoint> all = breakpoints_;
    if (std::erase_if(all, [&](const debug::Breakpoint& breakpoint) { return breakpoint.place == at; }) == 0)
        all.push_back({at});
    set_stops(std::move(all), watchpoints_);
}

void Debugger::watch(const debug::DataPlace& place) {
    std::vector<debug::Watchpoint> all = watchpoints_;
    std::erase_if(all, [&](const debug::Watchpoint& watchpoint) { return watchpoint.place == place; });
    all.push_back({place});
    set_stops(breakpoints_, std::move(all));
}

}  // namespace qpulab::gui
