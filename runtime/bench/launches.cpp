#include "runtime/bench/launches.h"

#include <algorithm>
#include <array>
#include <map>
#include <set>
#include <utility>

#include "runtime/bench/document.h"
#include "runtime/file_kinds.h"
#include "runtime/launch/setting.h"
#include "support/file_names.h"
#include "support/files.h"

namespace qpulab::bench {
namespace {

namespace fs = std::filesystem;

/// Board profiles and other tools' settings are TOML too. A file that cannot be read may be a launch with a mistake
/// in it, which must not go unseen.
bool may_be_launch(const fs::path& path) {
    if (runtime::is_capture(path)) return true;
    if (extension_of(path) != ".toml") return false;
    try {
        const runtime::Setting file = runtime::parse_toml(read_text(path), path.string());
        return std::ranges::any_of(std::array{"source", "global", "args", "uniforms"},
                                   [&](const char* key) { return file.find(key) != nullptr; });
    } catch (const InputError&) {
        return true;
    }
}

std::vector<fs::path> launches_below(const fs::path& folder) {
    std::vector<fs::path> found;
    try {
        for (fs::recursive_directory_iterator entry(folder), end; entry != end; ++entry) {
            if (entry->path().filename().string().starts_with('.')) {
                entry.disable_recursion_pending();
            } else if (!entry->is_directory() && !entry->is_fifo() && may_be_launch(entry->path())) {
                found.push_back(entry->path());
            }
        }
    } catch (const fs::filesystem_error& error) {
        throw InputError({folder.string()}, "cannot search the folder: " + error.code().message());
    }
    if (found.empty()) throw InputError({folder.string()}, "there is no launch file (.toml) in or below this folder");
    std::ranges::sort(found);
    return found;
}

/// The stem after `folders` folders. Past the root only the extension is left to tell files apart.
std::string name_with(const fs::path& file, std::size_t folders) {
    const fs::path whole = fs::absolute(file).lexically_normal().relative_path();
    const std::vector<fs::path> parts(whole.begin(), whole.end());
    if (folders >= parts.size()) return as_utf8(whole.string());
    fs::path name;
    for (std::size_t i = parts.size() - 1 - folders; i + 1 < parts.size(); ++i) name /= parts[i];
    return as_utf8((name / file.stem()).string());
}

void give_names(std::vector<NamedLaunch>& launches) {
    for (NamedLaunch& launch : launches) launch.name = name_with(launch.path, 0);
    for (std::size_t folders = 1;; ++folders) {
        std::map<std::string, std::size_t> uses;
        for (const NamedLaunch& launch : launches) ++uses[launch.name];
        if (uses.size() == launches.size()) return;
        bool changed = false;
        for (NamedLaunch& launch : launches) {
            if (uses[launch.name] == 1) continue;
            const std::string shorter = std::exchange(launch.name, name_with(launch.path, folders));
            changed |= shorter != launch.name;
        }
        if (!changed) throw InputError("two launch files have names that differ only in bytes that are not UTF-8");
    }
}

}  // namespace

std::vector<std::string> longer_names(const NamedLaunch& launch) {
    std::vector<std::string> names;
    const fs::path whole = fs::absolute(launch.path).lexically_normal();
    for (auto folders = static_cast<std::size_t>(std::distance(whole.begin(), whole.end())); folders-- > 0;) {
        std::string name = name_with(launch.path, folders);
        if (name.size() > launch.name.size()) names.push_back(std::move(name));
    }
    return names;
}

std::vector<NamedLaunch> find_launches(const std::vector<std::string>& files_and_folders) {
    std::vector<NamedLaunch> launches;
    std::set<fs::path> seen;
    for (const std::string& given : files_and_folders) {
        std::error_code error;
        const fs::file_status status = fs::status(given, error);
        if (error) throw InputError({given}, "cannot read: " + error.message());
        if (fs::is_fifo(status))
            throw InputError({given}, "'bench' reads a launch more than once, so it cannot be a pipe");
        if (!fs::is_directory(status)) {
            if (extension_of(given) == ".json")
                throw InputError({given}, "saved results are read with --merge or --baseline");
            runtime::refuse_program(given, "bench");
        }
        for (const fs::path& path : fs::is_directory(status) ? launches_below(given) : std::vector<fs::path>{given}) {
            if (seen.insert(fs::absolute(path).lexically_normal()).second) launches.push_back({.path = path});
        }
    }
    give_names(launches);
    return launches;
}

}  // namespace qpulab::bench
