#include "tests/oracle/process.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstdlib>
#include <system_error>

#include "support/files.h"

namespace qpulab::testing {

namespace fs = std::filesystem;

namespace {

/// Uses up `actions`.
pid_t spawn(const std::vector<std::string>& words, posix_spawn_file_actions_t& actions) {
    std::vector<char*> arguments;
    arguments.reserve(words.size() + 1);
    for (const std::string& word : words) arguments.push_back(const_cast<char*>(word.c_str()));
    arguments.push_back(nullptr);

    pid_t child = 0;
    const int error = posix_spawnp(&child, arguments[0], &actions, nullptr, arguments.data(), environ);
    posix_spawn_file_actions_destroy(&actions);
    if (error != 0) throw std::system_error(error, std::generic_category(), words[0]);
    return child;
}

}  // namespace

ScratchFolder::ScratchFolder() {
    std::string name = (fs::temp_directory_path() / "qpulab-test-XXXXXX").string();
    if (mkdtemp(name.data()) == nullptr) throw std::system_error(errno, std::generic_category(), name);
    path_ = name;
    fs::permissions(path_, fs::perms::others_read | fs::perms::others_exec, fs::perm_options::add);
}

ScratchFolder::~ScratchFolder() {
    std::error_code ignored;
    fs::remove_all(path_, ignored);
}

std::string ScratchFolder::write(std::string_view name, std::string_view bytes) const {
    create_folder((path_ / name).parent_path());
    write_file(path(name), bytes);
    return path(name);
}

ProcessResult run_process(const std::vector<std::string>& words) {
    const ScratchFolder folder;
    const std::string out = folder.write("out", "");
    const std::string err = folder.write("err", "");

    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, out.c_str(), O_WRONLY, 0);
    posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, err.c_str(), O_WRONLY, 0);
    const pid_t child = spawn(words, actions);

    int status = 0;
    waitpid(child, &status, 0);
    return {WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status), read_file(out), read_file(err)};
}

Conversation::Conversation(const std::vector<std::string>& words) {
    std::array<int, 2> ends{};
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0)
        throw std::system_error(errno, std::generic_category(), "socketpair");
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, ends[1], STDIN_FILENO);
    posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
    socket_ = ends[0];
    const timeval patience{.tv_sec = 60};
    setsockopt(socket_, SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof patience);
    child_ = spawn(words, actions);
    close(ends[1]);
}

Conversation::~Conversation() {
    close(socket_);
    kill(child_, SIGKILL);
    waitpid(child_, nullptr, 0);
}

bool Conversation::ask(const std::string& line) const {
    const std::string request = line + '\n';
    if (send(socket_, request.data(), request.size(), MSG_NOSIGNAL) < 0) return false;
    char answer = 0;
    while (answer != '\n' && read(socket_, &answer, 1) == 1) {
    }
    return answer == '\n';
}

}  // namespace qpulab::testing
