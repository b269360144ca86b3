#include "cli/progress_line.h"

#include <fmt/core.h>
#include <unistd.h>

#include <atomic>
#include <csignal>
#include <cstdlib>

#include "cli/commands.h"
#include "runtime/report/quantities.h"

namespace qpulab::cli {
namespace {

using namespace std::chrono_literals;

const auto command_start = std::chrono::steady_clock::now();

std::atomic<bool> interrupted = false;

void note_interruption(int /*number*/) { interrupted = true; }

/// Writes over the terminal's current line. One that had wrapped could not be erased, so wrapping is off meanwhile. The
/// cursor is left where the echo of Ctrl-C has room.
void draw_line(std::string_view text) { print_message(fmt::format("\x1b[?7l\r{}\x1b[K\r\x1b[?7h", text)); }

void erase_line() { print_message("\r\x1b[K"); }

}  // namespace

ProgressBar::ProgressBar() : is_terminal_(isatty(STDERR_FILENO) != 0) {}

void ProgressBar::show(std::size_t done, std::size_t total) const {
    if (!is_terminal_ || total == 0) return;
    constexpr std::size_t width = 30;
    const std::size_t full = done * width / total;
    draw_line(fmt::format("{0:█<{1}}{0:░<{2}} {3}/{4} runs", "", full, width - full, done, total));
}

void ProgressBar::clear() const {
    if (is_terminal_) erase_line();
}

ProgressLine::~ProgressLine() {
    if (next_shown_at_) std::signal(SIGINT, previous_action_);
    if (is_shown_) erase_line();
}

runtime::ProgressHandler ProgressLine::handler() {
    return [this](const runtime::Progress& progress) {
        if (progress.share) share_ = progress.share;
        show(fmt::format("Simulating: {}{} cycles, {} on the board",
                         share_ ? fmt::format("{}%, ", static_cast<int>(*share_ * 100)) : "",
                         runtime::with_commas(progress.cycles), runtime::format_seconds(progress.board_seconds)));
        return !was_interrupted();
    };
}

void ProgressLine::show(std::string_view text) {
    if (!next_shown_at_) {
        next_shown_at_ = isatty(STDERR_FILENO) != 0 ? command_start + 1s : Clock::time_point::max();
        previous_action_ = std::signal(SIGINT, note_interruption);
        // A job that a shell has put in the background must stay deaf to it.
        if (previous_action_ == SIG_IGN) std::signal(SIGINT, SIG_IGN);
    }
    const Clock::time_point now = Clock::now();
    if (now < *next_shown_at_) return;
    draw_line(text);
    is_shown_ = true;
    next_shown_at_ = now + 200ms;
}

bool was_interrupted() { return interrupted; }

void end_as_interrupted() {
    std::signal(SIGINT, SIG_DFL);
    std::raise(SIGINT);
    std::_Exit(128 + SIGINT);
}

}  // namespace qpulab::cli
