#include "runtime/launch/launch_file.h"

#include <fmt/core.h>

#include <cctype>

#include "support/files.h"
#include "support/format_version.h"

namespace qpulab::runtime {
namespace {

constexpr std::uint32_t format_version = 1;

/// Splits at white space, except within quotes, which are dropped.
std::vector<std::string> split_words(const Setting& setting) {
    std::vector<std::string> words;
    bool in_word = false;
    char quote = 0;
    for (const char c : setting.as_text()) {
        if (quote == 0 && std::isspace(static_cast<unsigned char>(c)) != 0) {
            in_word = false;
            continue;
        }
        if (!in_word) words.emplace_back();
        in_word = true;
        if (c == quote) {
            quote = 0;
        } else if (quote == 0 && (c == '"' || c == '\'')) {
            quote = c;
        } else {
            words.back() += c;
        }
    }
    if (quote != 0) setting.fail(fmt::format("a {} in the options is not closed", quote));
    return words;
}

std::vector<std::string> read_options(const Setting& setting) {
    if (setting.kind != Setting::Kind::list) return split_words(setting);
    std::vector<std::string> words;
    words.reserve(setting.items.size());
    for (const Setting& item : setting.items) words.push_back(item.as_text());
    return words;
}

/// A bare number stands for one dimension.
std::uint32_t dimensions_of(const Setting& setting) { return setting.is_number() ? 1 : setting.as_list().size(); }

isa::Extent read_extent(const Setting& setting, std::uint32_t least) {
    const std::uint32_t dimensions = dimensions_of(setting);
    if (dimensions < 1 || dimensions > 3) {
        setting.fail(fmt::format("'{}' must have one to three dimensions, not {}", setting.key, dimensions));
    }
    isa::Extent extent{least, least, least};
    for (std::uint32_t d = 0; d < dimensions; ++d) {
        extent.at(d) = (setting.is_number() ? setting : setting.items[d]).as_count(least, max_work_items);
    }
    return extent;
}

std::optional<Range> read_range(const LaunchFile& file) {
    const Setting* global = file.settings.find("global");
    if (global == nullptr) return std::nullopt;
    Range range{.dimensions = dimensions_of(*global), .global = read_extent(*global, 1)};
    if (const auto fault = range_fault(range)) global->fail(*fault);

    const auto read_like_global = [&](const Setting& setting, std::uint32_t least) {
        if (dimensions_of(setting) != range.dimensions) {
            setting.fail(
                fmt::format("'{}' must have as many dimensions as 'global', {}", setting.key, range.dimensions));
        }
        return read_extent(setting, least);
    };
    if (const Setting* offset = file.settings.find("offset")) range.offset = read_like_global(*offset, 0);
    if (const Setting* local = file.settings.find("local")) {
        range.local = read_like_global(*local, 1);
        if (const auto fault = range_fault(range)) local->fail(*fault);
    }
    return range;
}

}  // namespace

const Setting& LaunchFile::table(std::string_view name) const {
    static const Setting empty;
    const Setting* found = settings.find(name);
    return found != nullptr ? *found : empty;
}

void LaunchFile::fail_at(std::string_view key, std::string_view message) const {
    const Setting* setting = settings.find(key);
    (setting != nullptr ? *setting : settings).fail(message);
}

LaunchFile read_launch_file(const std::filesystem::path& path) { return parse_launch_file(read_text(path), path); }

LaunchFile parse_launch_file(std::string_view text, const std::filesystem::path& path) {
    if (text.size() > max_launch_file_bytes) {
        throw InputError({path.string()}, fmt::format("a launch file may have at most {} bytes; keep large data in "
                                                      ".npy files",
                                                      max_launch_file_bytes));
    }
    LaunchFile file{.folder = path.parent_path(), .settings = parse_toml(text, path.string())};
    const Setting& settings = file.settings;
    // First, since a later version may have other keys.
    if (const Setting* version = settings.find("version")) {
        if (const auto fault = version_fault("launch file", version->as_count(0, UINT32_MAX), format_version))
            version->fail(*fault);
    }
    settings.allow_keys(
        {"source", "kernel", "options", "global", "local", "offset", "qpus", "uniforms", "args", "expect", "version"});

    const Setting* source = settings.find("source");
    if (source == nullptr) settings.fail("the launch file names no program: begin it with source = \"FILE\"");
    file.source = file.folder / source->as_text();
    if (const Setting* kernel = settings.find("kernel")) file.kernel = kernel->as_text();
    if (const Setting* options = settings.find("options")) file.options = read_options(*options);
    if (const Setting* qpus = settings.find("qpus")) file.qpus = qpus->as_count(1, max_qpus);
    file.range = read_range(file);
    return file;
}

}  // namespace qpulab::runtime
