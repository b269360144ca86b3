#include "cli/progress_line.h"

#include <fmt/core.h>
#include <unistd.h>

#include <csignal>
#include <cstdlib>

#include "cli/commands.h"
#include "runtime/report/text.h"

namespace qpulab::cli {
namespace {

using namespace std::chrono_literals;

volatile std::sig_atomic_t interrupted = 0;

void note_interruption(int /*number*/) { interrupted = 1; }

}  // namespace

ProgressLine::~ProgressLine() {
    if (next_shown_at_) std::signal(SIGINT, previous_action_);
    if (is_shown_) print_message("\r\x1b[K");
}

runtime::ProgressHandler ProgressLine::handler() {
    return [this](const runtime::Progress& progress) { return update(progress); };
}

bool ProgressLine::update(const runtime::Progress& progress) {
    const Clock::time_point now = Clock::now();
    if (!next_shown_at_) {
        next_shown_at_ = isatty(STDERR_FILENO) != 0 ? now + 1s : Clock::time_point::max();
        previous_action_ = std::signal(SIGINT, note_interruption);
        // A job that a shell has put in the background must stay deaf to it.
        if (previous_action_ == SIG_IGN) std::signal(SIGINT, SIG_IGN);
    }
    if (progress.share) share_ = progress.share;
    if (now >= *next_shown_at_) {
        print_message(fmt::format("\rSimulating: {}{} cycles, {} on the board\x1b[K",
                                  share_ ? fmt::format("{}%, ", static_cast<int>(*share_ * 100)) : "",
                                  runtime::with_commas(progress.cycles),
                                  runtime::format_seconds(progress.board_seconds)));
        is_shown_ = true;
        next_shown_at_ = now + 200ms;
    }
    return !was_interrupted();
}

bool was_interrupted() { return interrupted != 0; }

void end_as_interrupted() {
    std::signal(SIGINT, SIG_DFL);
    std::raise(SIGINT);
    std::_Exit(128 + SIGINT);
}

}  // namespace qpulab::cli
