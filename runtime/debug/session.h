#pragma once

#include <functional>
#include <memory>
#include <stop_token>
#include <vector>

#include "runtime/debug/history.h"
#include "runtime/debug/triggers.h"

namespace qpulab::debug {

/// Moves through one launch, forwards and backwards.
///
/// The whole chip always stands at one cycle. A stop at an instruction is at the cycle in which it issues, just before
/// it does, whichever way it was reached. Every move but a seek also stops at the first occurrence of a diagnostic, and
/// any pauses soon after its token is raised.
class Session {
public:
    explicit Session(std::shared_ptr<const Build> build, std::size_t history_budget = History::usual_budget);

    [[nodiscard]] const Build& build() const { return *build_; }
    [[nodiscard]] const Playback& present() const { return present_; }
    [[nodiscard]] const History& history() const { return history_; }

    /// The QPU that steps. A stop moves it to the QPU that is the cause.
    [[nodiscard]] unsigned focus() const { return focus_; }
    void set_focus(unsigned qpu) { focus_ = qpu; }

    /// Those that could never fire are left out: trigger_for() says why.
    void set_stops(const std::vector<Breakpoint>& breakpoints, const std::vector<Watchpoint>& watchpoints);
    /// What another run of the launch found, with the checks on. They stop this one as its own do.
    void set_known_diagnostics(std::vector<runtime::Diagnostic> diagnostics) { known_ = std::move(diagnostics); }

    /// Is told how far a long move has got.
    std::function<void(Cycle)> on_progress = [](Cycle) {};

    Stop run(Heading heading, const std::stop_token& token = {});
    Stop step_instruction(Heading heading, const std::stop_token& token = {});
    /// By instruction, where the code has no lines.
    Stop step_line(Heading heading, const std::stop_token& token = {});
    /// By one instruction's time, which is the least that changes anything.
    Stop step_cycle(Heading heading);
    /// Until the focus gets there or, if it never does, any QPU. Throws InputError if there is no code there.
    Stop run_to(const CodePlace& place, Heading heading, const std::stop_token& token = {});
    Stop seek(Cycle time, const std::stop_token& token = {});
    /// To the moment of a diagnostic of this launch.
    Stop go_to(const runtime::Diagnostic& diagnostic, const std::stop_token& token = {});
    /// Back to the latest write, past all else; or nowhere, if there has been none.
    Stop find_last_write(const DataPlace& place, const std::stop_token& token = {});

private:
    struct Search {
        std::vector<Trigger> triggers;
        bool heeds_diagnostics = true;
    };

    struct Hit {
        Event event;
        std::optional<unsigned> lane;
    };

    Stop step(Trigger arrival, Heading heading, const std::stop_token& token);
    void focus_on_running_qpu();
    Stop search(const Search& wanted, Heading heading, const std::stop_token& token);
    Stop search_forwards(const Search& wanted, const std::stop_token& token);
    Stop search_backwards(const Search& wanted, const std::stop_token& token);
    /// In order. Advances the playback.
    [[nodiscard]] std::vector<Event> events_until(Cycle until, Playback& playback, const Search& wanted) const;
    /// Tests the event's condition, for which it may advance the playback to it.
    [[nodiscard]] std::optional<Hit> confirm(const Event& event, Playback& playback) const;
    Stop stop_at(const Hit& hit);
    /// A stop that no QPU caused, unless the launch has ended badly.
    Stop stop_here(Stop::Reason reason);
    [[nodiscard]] runtime::Diagnostic diagnostic_at(const Moment& moment) const;

    std::shared_ptr<const Build> build_;
    History history_;
    Playback present_;
    unsigned focus_ = 0;
    /// The QPU of the latest stop. What it and lower QPUs do in this cycle is behind a search forwards.
    std::optional<unsigned> stopped_on_;
    std::vector<Trigger> stops_;
    std::vector<runtime::Diagnostic> known_;
};

}  // namespace qpulab::debug
