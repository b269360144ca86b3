#pragma once

#include <QObject>
#include <atomic>
#include <memory>
#include <optional>

#include "gui/model/project.h"
#include "runtime/debug/session.h"

namespace qpulab::gui {

/// A copy of the chip where a move left it. It never changes.
struct Present {
    std::shared_ptr<const debug::Build> build;
    debug::Playback playback;
    debug::Stop stop;

    [[nodiscard]] const emulator::Machine& machine() const { return playback.machine(); }
    [[nodiscard]] debug::Frame frame(unsigned qpu) const { return {*build, machine(), qpu}; }
};

/// Drives a session on the project's build, which lives on a thread of its own.
class Debugger : public QObject {
    Q_OBJECT

public:
    explicit Debugger(Project& project);

    /// None until there is a build.
    [[nodiscard]] const std::shared_ptr<const Present>& present() const { return present_; }
    /// Before the latest move: what changes are marked against.
    [[nodiscard]] const std::shared_ptr<const Present>& previous() const { return previous_; }
    [[nodiscard]] bool is_moving() const { return moves_ != 0; }
    [[nodiscard]] bool is_running() const { return running_.has_value(); }
    [[nodiscard]] int moves_waiting() const { return moves_; }
    /// How far the move under way has got.
    [[nodiscard]] debug::Cycle progress() const { return progress_; }

    [[nodiscard]] unsigned focus() const { return focus_; }
    void set_focus(unsigned qpu);

    void run(debug::Heading heading);
    void step_line(debug::Heading heading);
    void step_instruction(debug::Heading heading);
    void step_cycle(debug::Heading heading);
    void run_to(const debug::CodePlace& place, debug::Heading heading);
    void pause();
    // These interrupt a move that is under way.
    void seek(debug::Cycle time, std::optional<unsigned> qpu = {});
    void go_to(const runtime::Diagnostic& diagnostic);
    void find_last_write(const debug::DataPlace& place);

    [[nodiscard]] const std::vector<debug::Breakpoint>& breakpoints() const { return breakpoints_; }
    [[nodiscard]] const std::vector<debug::Watchpoint>& watchpoints() const { return watchpoints_; }
    [[nodiscard]] const debug::Breakpoint* breakpoint_at(const debug::CodePlace& place) const;
    /// Why it could never fire in this build; empty if it could.
    [[nodiscard]] QString fault_of(const debug::Breakpoint& breakpoint) const;
    /// A line without code stands for the next that has some.
    [[nodiscard]] debug::CodePlace settled(const debug::CodePlace& place) const;
    void set_stops(std::vector<debug::Breakpoint> breakpoints, std::vector<debug::Watchpoint> watchpoints);
    void set_breakpoint(const debug::Breakpoint& breakpoint);
    void toggle_breakpoint(const debug::CodePlace& place);
    void watch(const debug::DataPlace& place);

signals:
    /// The present, or the QPU in focus, is another.
    void moved();
    void status_changed();
    void stops_changed();

private:
    struct Engine {
        debug::Session session;
        debug::Stop latest;
    };
    using Move = std::function<debug::Stop(Engine&, const std::stop_token&)>;

    void start_session();
    void configure(std::function<void(debug::Session&)> change);
    void post(Move move);
    void arrive(const std::shared_ptr<const Present>& present, unsigned qpu);

    Project& project_;
    std::shared_ptr<Engine> engine_;  ///< Only the worker looks inside.
    std::shared_ptr<const Present> present_;
    std::shared_ptr<const Present> previous_;
    unsigned focus_ = 0;
    int moves_ = 0;
    std::optional<debug::Heading> running_;
    std::vector<debug::Breakpoint> breakpoints_;
    std::vector<debug::Watchpoint> watchpoints_;
    std::atomic<debug::Cycle> progress_ = 0;
    debug::Worker worker_;
};

}  // namespace qpulab::gui
