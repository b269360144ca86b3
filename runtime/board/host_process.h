#pragma once

#include <sys/types.h>

#include <csignal>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "runtime/board/confinement.h"
#include "runtime/board/executable.h"

namespace qpulab::board {

/// The host program, confined. While this lives, the signals that would end this process go to the program instead.
class HostProcess {
public:
    struct Setup {
        std::vector<std::string> words;
        std::map<std::string, std::string> added_environment;
        Identity identity;
        bool output_to_standard_error = false;
    };

    /// Throws InputError, with the program not started, if it cannot be confined or run.
    HostProcess(const Executable& executable, const Setup& setup);
    HostProcess(const HostProcess&) = delete;
    HostProcess& operator=(const HostProcess&) = delete;
    ~HostProcess();

    /// Readable when exit_status() has something to do.
    [[nodiscard]] int events() const { return signals_.number(); }

    /// Passes on pending signals. Once the program has ended: its status, or 128 and the signal that ended it.
    [[nodiscard]] std::optional<int> exit_status();

    [[nodiscard]] double cpu_seconds() const;
    void kill() const;

private:
    void stop_and_restore_signals();

    sigset_t previous_mask_{};
    Descriptor signals_;
    pid_t id_ = 0;
    std::optional<int> status_;
};

}  // namespace qpulab::board
