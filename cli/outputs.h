#pragma once

#include <filesystem>
#include <vector>

#include "cli/commands.h"

namespace qpulab::cli {

/// Keeps a command from writing over what it reads, or over what a user wrote by hand.
class OutputGuard {
public:
    /// Knows of the files that the command line itself names.
    explicit OutputGuard(const Request& request);

    void add_input(const std::filesystem::path& file) { inputs_.push_back(file); }
    /// Adds the source and the data that a launch file names, if it is one.
    void add_inputs_of(const std::filesystem::path& launch_file);

    /// Throws InputError if writing there would lose something.
    void check(const std::filesystem::path& output) const;

private:
    std::vector<std::filesystem::path> inputs_;
};

}  // namespace qpulab::cli
