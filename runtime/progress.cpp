#include "runtime/progress.h"

#include <algorithm>
#include <utility>

#include "runtime/debug_state.h"

namespace qpulab::runtime {
namespace {

constexpr emulator::Cycle interval = 1 << 16;

}  // namespace

WatchedRun::WatchedRun(emulator::Machine& machine, ProgressHandler handler,
                       std::function<std::optional<double>()> share)
    : machine_(machine),
      handler_(std::move(handler)),
      share_(std::move(share)),
      next_call_(handler_ ? machine.now() + interval : emulator::never) {}

void WatchedRun::run_until(emulator::Cycle horizon) {
    do {
        check();
        if (!is_interrupted_) machine_.run_until(std::min(horizon, next_call_));
    } while (is_running() && machine_.now() < horizon);
}

void WatchedRun::check() {
    if (machine_.now() < next_call_ || !is_running()) return;
    is_interrupted_ = !handler_({machine_.now(), machine_.board().seconds(machine_.now()), share_()});
    next_call_ = machine_.now() + interval;
}

std::optional<double> share_done(const emulator::Machine& machine, const isa::Variant& variant,
                                 const Dispatch& dispatch) {
    auto done = static_cast<double>(machine.programs_completed());
    const auto programs = static_cast<double>(dispatch.uniforms.size());
    if (dispatch.rounds() > 1) return done / programs;
    if (!dispatch.plan) return std::nullopt;
    // A QPU whose count is nowhere to be seen just now is taken to be as far on as the others.
    double running = 0;
    double seen = 0;
    double shares = 0;
    for (unsigned index = 0; index < emulator::qpu_count; ++index) {
        const emulator::QpuView qpu = machine.qpu(index);
        if (!qpu.running) continue;
        ++running;
        const auto left = DebugState(qpu, variant.debug, dispatch, &machine).tiles_left();
        const std::uint32_t tiles = dispatch.plan->tiles_to_run(qpu.program / dispatch.plan->team_size);
        if (!left || *left > tiles || tiles < 2) continue;
        ++seen;
        shares += static_cast<double>(tiles - *left) / tiles;
    }
    if (seen == 0) return std::nullopt;
    return (done + shares / seen * running) / programs;
}

}  // namespace qpulab::runtime
