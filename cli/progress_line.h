#pragma once

#include <chrono>
#include <optional>
#include <string_view>

#include "runtime/progress.h"

namespace qpulab::cli {

/// Shows how many runs have ended, if standard error is a terminal.
class ProgressBar {
public:
    ProgressBar();
    ProgressBar(const ProgressBar&) = delete;
    ProgressBar& operator=(const ProgressBar&) = delete;
    ~ProgressBar() { clear(); }

    void show(std::size_t done, std::size_t total) const;
    void clear() const;

private:
    bool is_terminal_;
};

/// Watches long work: shows how far it has got, if standard error is a terminal and the command has taken more than a
/// second, and catches Ctrl-C from the first news of it. Only one may exist at a time.
class ProgressLine {
public:
    ProgressLine() = default;
    ProgressLine(const ProgressLine&) = delete;
    ProgressLine& operator=(const ProgressLine&) = delete;
    ~ProgressLine();

    /// Stops a simulation at Ctrl-C.
    [[nodiscard]] runtime::ProgressHandler handler();
    /// For other work, which must heed was_interrupted().
    void show(std::string_view text);

private:
    using Clock = std::chrono::steady_clock;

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
