#include "support/file_names.h"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>

#include "support/spelling.h"

namespace qpulab {

std::string extension_of(const std::filesystem::path& path) {
    std::string extension = path.extension().string();
    std::ranges::transform(extension, extension.begin(), [](unsigned char c) { return std::tolower(c); });
    return extension;
}

bool has_extension(const std::filesystem::path& path, std::initializer_list<std::string_view> extensions) {
    return std::ranges::find(extensions, extension_of(path)) != extensions.end();
}

std::string hint_for_missing(const std::filesystem::path& path) {
    namespace fs = std::filesystem;
    // In a TOML string, "data\table.npy" has a tab.
    if (path.string().find_first_of("\\\b\f\n\r\t") != std::string::npos) return "; write / between folders";
    std::vector<std::string> names;
    std::vector<std::string> completions;
    std::error_code error;
    for (fs::directory_iterator entry(fs::path(".") / path.parent_path(), error), end; entry != end;
         entry.increment(error)) {
        const bool completes = !path.has_extension() && entry->path().stem() == path.filename();
        if (completes) completions.push_back(entry->path().filename().string());
        if (extension_of(entry->path()) == extension_of(path)) names.push_back(entry->path().filename().string());
    }
    std::ranges::sort(completions);
    if (!completions.empty()) return fmt::format("; did you mean '{}'?", fmt::join(completions, "' or '"));
    std::ranges::sort(names);
    const auto nearest = nearest_name(path.filename().string(), names);
    return nearest && *nearest != path.filename() ? fmt::format("; did you mean '{}'?", *nearest) : "";
}

std::string no_such_file(const std::filesystem::path& path) {
    return fmt::format("there is no file '{}'{}", path.string(), hint_for_missing(path));
}

}  // namespace qpulab
