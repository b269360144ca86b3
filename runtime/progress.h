#pragma once

#include <functional>
#include <optional>

#include "emulator/machine.h"
#include "runtime/dispatch/dispatch.h"

namespace qpulab::runtime {

struct Progress {
    emulator::Cycle cycles = 0;
    double board_seconds = 0;
    /// Of the work, from 0 to 1, where there is any way to tell.
    std::optional<double> share;
};

/// Returns whether the run is to go on.
using ProgressHandler = std::function<bool(const Progress&)>;

/// Runs a machine, and calls a handler every few milliseconds of the host's time. That changes no cycle and no bit.
class WatchedRun {
public:
    /// The handler may be empty.
    WatchedRun(emulator::Machine& machine, ProgressHandler handler, std::function<std::optional<double>()> share);

    /// As Machine::run_until(), unless the handler stops it.
    void run_until(emulator::Cycle horizon = emulator::never);
    /// Calls the handler if it is due. For a caller that has let the machine's time pass by itself.
    void check();

    [[nodiscard]] bool is_interrupted() const { return is_interrupted_; }
    [[nodiscard]] bool is_running() const { return !is_interrupted_ && machine_.status() == emulator::Status::running; }
    [[nodiscard]] const emulator::Machine& machine() const { return machine_; }

private:
    emulator::Machine& machine_;
    ProgressHandler handler_;
    std::function<std::optional<double>()> share_;
    emulator::Cycle next_call_;
    bool is_interrupted_ = false;
};

/// How much of a launch has been done, by its rounds or by the tiles that its QPUs have left.
[[nodiscard]] std::optional<double> share_done(const emulator::Machine& machine, const isa::Variant& variant,
                                               const Dispatch& dispatch);

}  // namespace qpulab::runtime
