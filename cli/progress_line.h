#pragma once

#include <chrono>
#include <optional>

#include "runtime/progress.h"

namespace qpulab::cli {

/// Watches a simulation: shows how far it has got, if standard error is a terminal and it has taken more than a second,
/// and stops it at Ctrl-C. Only one may exist at a time.
class ProgressLine {
public:
    ProgressLine() = default;
    ProgressLine(const ProgressLine&) = delete;
    ProgressLine& operator=(const ProgressLine&) = delete;
    ~ProgressLine();

    /// Ctrl-C is caught from the first call of this.
    [[nodiscard]] runtime::ProgressHandler handler();

private:
    using Clock = std::chrono::steady_clock;

    bool update(const runtime::Progress& progress);

    std::optional<Clock::time_point> next_shown_at_;
    std::optional<double> share_;
    void (*previous_action_)(int) = nullptr;
    bool is_shown_ = false;
};

/// Whether a ProgressLine has caught Ctrl-C.
[[nodiscard]] bool was_interrupted();

/// Ends the process as Ctrl-C would have, so that a shell's loop or script stops too.
[[noreturn]] void end_as_interrupted();

}  // namespace qpulab::cli
