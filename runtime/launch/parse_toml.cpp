#include <fmt/core.h>
#include <toml++/toml.h>

#include <algorithm>

#include "runtime/launch/setting.h"
#include "support/outline.h"

namespace qpulab::runtime {
namespace {

/// Keys are looked up one by one.
constexpr std::size_t max_table_keys = 4096;

SourcePosition position_of(const toml::source_region& region, const std::string& path) {
    return {path, region.begin.line, region.begin.column};
}

void convert(const toml::node& node, Setting& setting);

void add_item(Setting& parent, const toml::node& node, std::string_view key, const SourcePosition& key_position) {
    Setting item{.key = std::string(key),
                 .key_position = key_position,
                 .position = position_of(node.source(), parent.position.file)};
    convert(node, item);
    parent.items.push_back(std::move(item));
}

void convert(const toml::node& node, Setting& setting) {
    if (const auto* table = node.as_table()) {
        if (table->size() > max_table_keys)
            setting.fail(fmt::format("a table may have at most {} keys", max_table_keys));
        for (const auto& [key, value] : *table) {
            add_item(setting, value, key.str(), position_of(key.source(), setting.position.file));
        }
        std::ranges::sort(setting.items, {}, [](const Setting& item) {
            return std::pair(item.key_position.line, item.key_position.column);
        });
    } else if (const auto* array = node.as_array()) {
        setting.kind = Setting::Kind::list;
        setting.items.reserve(array->size());
        for (const toml::node& value : *array) add_item(setting, value, setting.key, {});
    } else if (const auto* integer = node.as_integer()) {
        setting.kind = Setting::Kind::integer;
        setting.value = integer->get();
    } else if (const auto* real = node.as_floating_point()) {
        setting.kind = Setting::Kind::real;
        setting.value = real->get();
    } else if (const auto* text = node.as_string()) {
        setting.kind = Setting::Kind::text;
        setting.text = text->get();
    } else {
        setting.kind = Setting::Kind::other;
        setting.text = node.is_boolean() ? "true or false" : "a date or time";
    }
}

/// The parser says what it saw, which for these slips is not what to mend.
std::string_view likely_cause(const toml::parse_error& error, std::string_view text) {
    const auto says = [&](std::string_view part) { return error.description().find(part) != std::string_view::npos; };
    if (says("utf-8")) return "; save the file as UTF-8";
    if (says("escape sequence")) return "; in a path, write / between folders";
    for (std::uint32_t line = 1; line < error.source().begin.line; ++line) text.remove_prefix(text.find('\n') + 1);
    text = text.substr(0, text.find_first_of("#\n"));
    const auto has = [&](std::string_view part) { return text.find(part) != std::string_view::npos; };
    if (has("\u201c") || has("\u201d") || has("\u2018") || has("\u2019")) return "; the line has curly quotes";
    if (has("\u00a0")) return "; the line has a no-break space";
    if (has("\u2212") || has("\u2013")) return "; the line has a dash in place of -";
    if (has("//")) return "; a comment begins with #";
    if (says("inline table") && !has("}")) return "; { and } must be on one line";
    if (says("floating-point")) return "; write floats as 0.5, 2.0 or 1e-3";
    if (says("hexadecimal")) return "; write hexadecimal as 0xFF";
    if (says("saw ','")) return "; a list needs [ and ], and a decimal mark is a point";
    if (says("value type")) return "; text needs quotes";
    return "";
}

}  // namespace

Setting parse_toml(std::string_view text, const std::string& path) {
    check_outline(text, Syntax::toml, path);
    Setting root{.position = {path}};
    try {
        convert(toml::parse(text), root);
    } catch (const toml::parse_error& error) {
        throw InputError(position_of(error.source(), path),
                         std::string(error.description()).append(likely_cause(error, text)));
    }
    return root;
}

}  // namespace qpulab::runtime
