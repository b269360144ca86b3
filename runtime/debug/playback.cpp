#include "runtime/debug/playback.h"

#include <algorithm>

#include "emulator/diagnostic_log.h"

namespace qpulab::debug {
namespace {

using emulator::Status;
using runtime::Action;

}  // namespace

Playback::Playback(const runtime::PreparedLaunch& launch) : gpu_{launch.machine}, gives_up_on_failure_(true) {
    const Action run_to_end{.kind = Action::Kind::run, .value = emulator::never};
    const runtime::Dispatch& dispatch = launch.dispatch;
    const std::size_t in_a_round = dispatch.uniforms.size() / dispatch.rounds();
    std::vector script{run_to_end};
    for (std::size_t program = in_a_round; program < dispatch.uniforms.size(); ++program) {
        script.push_back({Action::Kind::queue, dispatch.code, dispatch.uniforms[program]});
        if ((program + 1) % in_a_round == 0) script.push_back(run_to_end);
    }
    script_ = std::make_shared<const std::vector<Action>>(std::move(script));
}

Playback::Playback(const runtime::Capture& capture, std::size_t launch)
    : gpu_{emulator::Machine(capture.board, capture.options)} {
    auto action = capture.actions.begin();
    for (std::size_t begun = 0; begun < launch && action != capture.actions.end(); ++action) {
        gpu_.apply(*action);
        begun += action->kind == Action::Kind::begin_launch ? 1 : 0;
    }
    const auto end = std::ranges::find(action, capture.actions.end(), Action::Kind::end_launch, &Action::kind);
    script_ = std::make_shared<const std::vector<Action>>(action, end);
    start_ = machine().now();
    advance_to(0);
}

void Playback::advance_to(Cycle time, emulator::Observer* observer) {
    gpu_.machine.observe(observer);
    while (!has_ended()) {
        const Action& action = (*script_)[next_];
        if (action.kind != Action::Kind::run && action.kind != Action::Kind::idle) {
            gpu_.apply(action);
        } else if (!wait(action, start_ + std::min(time, emulator::never - start_))) {
            break;
        }
        const bool has_failed = machine().status() != Status::running && machine().status() != Status::finished;
        next_ = has_failed && gives_up_on_failure_ ? script_->size() : next_ + 1;
    }
    gpu_.machine.observe(nullptr);
}

bool Playback::wait(const Action& action, Cycle horizon) {
    if (!wait_ends_) wait_ends_ = gpu_.end_of(action);
    const Cycle until = std::min(horizon, *wait_ends_);
    const bool is_idle = action.kind == Action::Kind::idle;
    const Status status = is_idle ? gpu_.machine.pass_time_until(until) : gpu_.machine.run_until(until);
    const bool can_go_on = is_idle ? machine().now() >= until : status == Status::running;
    if (can_go_on && machine().now() < *wait_ends_) return false;
    wait_ends_.reset();
    return true;
}

std::vector<emulator::Diagnostic> Playback::diagnostics() {
    emulator::Results results;
    gpu_.machine.log().list(results);
    return std::move(results.diagnostics);
}

}  // namespace qpulab::debug
