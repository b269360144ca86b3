#include "runtime/board/host_process.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/wait.h>

#include <algorithm>
#include <array>
#include <climits>
#include <cstdlib>
#include <ctime>

namespace qpulab::board {
namespace {

/// Returns only by throwing.
void become(const Executable& executable, const HostProcess::Setup& setup) {
    if (setup.output_to_standard_error) checked(dup2(STDERR_FILENO, STDOUT_FILENO), "redirect the program's output");
    // One of them could be a real device, opened with privileges that the program is not to have.
    checked(close_range(STDERR_FILENO + 1, ~0U, CLOSE_RANGE_CLOEXEC), "close inherited files");
    confine(setup.identity);
    checked(prctl(PR_SET_PDEATHSIG, SIGKILL), "tie the program to the simulator");
    for (const auto& [name, value] : setup.added_environment) setenv(name.c_str(), value.c_str(), 1);

    std::vector<char*> arguments;
    arguments.reserve(setup.words.size() + 1);
    for (const std::string& word : setup.words) arguments.push_back(const_cast<char*>(word.c_str()));
    arguments.push_back(nullptr);
    const int file = executable.file.number();
    checked(file >= 0 ? fexecve(file, arguments.data(), environ) : execv(executable.path.c_str(), arguments.data()),
            fmt::format("run '{}' as user {}", executable.path.string(), setup.identity.user));
}

}  // namespace

HostProcess::HostProcess(const Executable& executable, const Setup& setup) {
    sigset_t watched;
    sigemptyset(&watched);
    for (const int number : {SIGCHLD, SIGHUP, SIGINT, SIGQUIT, SIGTERM}) sigaddset(&watched, number);
    signals_ = Descriptor(checked(signalfd(-1, &watched, SFD_CLOEXEC | SFD_NONBLOCK), "watch for signals"));
    std::array<int, 2> ends{};
    checked(pipe2(ends.data(), O_CLOEXEC), "make a pipe");
    const Descriptor failure_reader(ends[0]);
    Descriptor failure_writer(ends[1]);

    std::signal(SIGCHLD, SIG_DFL);  // were it ignored, the program's status would be lost
    sigprocmask(SIG_BLOCK, &watched, &previous_mask_);
    id_ = checked(fork(), "start a process");
    if (id_ == 0) {
        try {
            sigprocmask(SIG_SETMASK, &previous_mask_, nullptr);
            become(executable, setup);
        } catch (const std::exception& error) {
            dprintf(failure_writer.number(), "%s", error.what());
        }
        _exit(EXIT_FAILURE);
    }

    failure_writer = Descriptor();
    std::string failure(PIPE_BUF, '\0');
    failure.resize(std::max<ssize_t>(read(failure_reader.number(), failure.data(), failure.size()), 0));
    if (!failure.empty()) {
        stop_and_restore_signals();
        throw InputError(InputError::Formatted{failure});
    }
}

HostProcess::~HostProcess() { stop_and_restore_signals(); }

std::optional<int> HostProcess::exit_status() {
    signalfd_siginfo signal{};
    while (read(events(), &signal, sizeof signal) > 0) {
        // A terminal's signal has reached the program already.
        const bool pass_on = !status_ && signal.ssi_signo != SIGCHLD && signal.ssi_code != SI_KERNEL;
        if (pass_on) ::kill(id_, static_cast<int>(signal.ssi_signo));
    }
    if (int status = 0; !status_ && waitpid(id_, &status, WNOHANG) == id_) {
        status_ = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
    }
    return status_;
}

double HostProcess::cpu_seconds() const {
    clockid_t clock{};
    timespec used{};
    if (clock_getcpuclockid(id_, &clock) == 0) clock_gettime(clock, &used);
    return static_cast<double>(used.tv_sec) + static_cast<double>(used.tv_nsec) * 1e-9;
}

void HostProcess::kill() const {
    if (!status_) ::kill(id_, SIGKILL);
}

void HostProcess::stop_and_restore_signals() {
    kill();
    if (!status_) waitpid(id_, nullptr, 0);
    sigprocmask(SIG_SETMASK, &previous_mask_, nullptr);
}

}  // namespace qpulab::board
