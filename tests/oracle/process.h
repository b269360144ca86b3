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

}  // namespace qpulab::testing
