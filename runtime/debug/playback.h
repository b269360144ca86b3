#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "runtime/capture/capture_file.h"
#include "runtime/run.h"

namespace qpulab::debug {

using emulator::Address;
using emulator::Cycle;

/// One launch at some moment, with what its host has still to do. Like a machine, it is a value.
/// Its times count from the start of the launch.
class Playback {
public:
    explicit Playback(const runtime::PreparedLaunch& launch);
    /// `launch` counts from 1, and the capture must have it.
    Playback(const runtime::Capture& capture, std::size_t launch);

    /// Stops early if the launch ends.
    void advance_to(Cycle time, emulator::Observer* observer = nullptr);

    [[nodiscard]] Cycle now() const { return since_start(machine().now()); }
    [[nodiscard]] bool has_ended() const { return next_ == script_->size(); }
    [[nodiscard]] const emulator::Machine& machine() const { return gpu_.machine; }
    [[nodiscard]] Cycle since_start(Cycle machine_time) const { return machine_time - start_; }

    /// The first occurrence of each, so far.
    [[nodiscard]] std::vector<emulator::Diagnostic> diagnostics();

private:
    /// Returns whether the wait is over.
    bool wait(const runtime::Action& action, Cycle horizon);

    runtime::Gpu gpu_;
    std::shared_ptr<const std::vector<runtime::Action>> script_;
    std::size_t next_ = 0;
    std::optional<Cycle> wait_ends_;
    Cycle start_ = 0;
    bool gives_up_on_failure_ = false;
};

}  // namespace qpulab::debug
