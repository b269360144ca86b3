#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

namespace qpulab::testing {

/// A new folder that anyone may read, removed with all that it holds.
class ScratchFolder {
public:
    ScratchFolder();
    ScratchFolder(const ScratchFolder&) = delete;
    ScratchFolder& operator=(const ScratchFolder&) = delete;
    ~ScratchFolder();

    [[nodiscard]] std::string path(std::string_view name = {}) const { return (path_ / name).string(); }

    /// Returns the file's path.
    std::string write(std::string_view name, std::string_view bytes) const;

private:
    std::filesystem::path path_;
};

struct ProcessResult {
    int status = 0;  ///< 128 and the signal's number, if one ended it.
    std::string out;
    std::string err;
};

/// Runs a program, found as a shell would find it, to its end.
[[nodiscard]] ProcessResult run_process(const std::vector<std::string>& words);

/// A program that answers each line that it is given with one line. Its errors go to our standard error.
class Conversation {
public:
    explicit Conversation(const std::vector<std::string>& words);
    Conversation(const Conversation&) = delete;
    Conversation& operator=(const Conversation&) = delete;
    ~Conversation();

    /// False if the program ended, or gave no answer within a minute.
    [[nodiscard]] bool ask(const std::string& line) const;

private:
    int socket_ = -1;
    int child_ = 0;
};

}  // namespace qpulab::testing
