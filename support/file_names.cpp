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
    std::vector<fs::path> names;
    std::error_code error;
    for (fs::directory_iterator entry(fs::path(".") / path.parent_path(), error), end; entry != end;
         entry.increment(error)) {
        if (entry->path().filename() != path.filename()) names.push_back(entry->path().filename());
    }
    std::ranges::sort(names);

    // The stem and the extension are compared apart, since a shared extension makes short names look alike.
    std::vector<std::string> completions;
    std::vector<std::string> stems;
    std::vector<std::string> extensions;
    for (const fs::path& name : names) {
        if (extension_of(name) == extension_of(path)) stems.push_back(name.stem().string());
        if (name.stem() != path.stem()) continue;
        completions.push_back(name.string());
        extensions.push_back(name.extension().string());
    }
    if (!path.has_extension() && !completions.empty())
        return fmt::format("; did you mean '{}'?", fmt::join(completions, "' or '"));
    const auto stem = nearest_name(path.stem().string(), stems);
    const auto extension = nearest_name(path.extension().string(), extensions);
    for (const fs::path& name : names) {
        const bool is_meant = stem ? name.stem() == *stem && extension_of(name) == extension_of(path)
                                   : extension && name == path.stem().string() + *extension;
        if (is_meant) return fmt::format("; did you mean '{}'?", name.string());
    }
    return "";
}

std::string no_such_file(const std::filesystem::path& path) {
    return fmt::format("there is no file '{}'{}", path.string(), hint_for_missing(path));
}

}  // namespace qpulab
