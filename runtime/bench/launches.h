#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace qpulab::bench {

struct NamedLaunch {
    /// The file's name without its extension, after as many of its folders as tell it from the others.
    std::string name;
    std::filesystem::path path;
};

/// What a launch would be named among more namesakes, longest first.
[[nodiscard]] std::vector<std::string> longer_names(const NamedLaunch& launch);

/// The files given, and the launch files and captures in and below the folders given, each once. Throws InputError if
/// one is missing or a folder has none.
[[nodiscard]] std::vector<NamedLaunch> find_launches(const std::vector<std::string>& files_and_folders);

}  // namespace qpulab::bench
