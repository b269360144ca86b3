#include <toml++/toml.h>

#include <algorithm>

#include "runtime/launch/setting.h"

namespace qpulab::runtime {
namespace {

constexpr int deepest_nesting = 32;

SourcePosition position_of(const toml::source_region& region, const std::string& path) {
    return {path, region.begin.line, region.begin.column};
}

void convert(const toml::node& node, Setting& setting, int depth);

void add_item(Setting& parent, const toml::node& node, std::string_view key, const SourcePosition& key_position,
              int depth) {
    Setting item{.key = std::string(key),
                 .key_position = key_position,
                 .position = position_of(node.source(), parent.position.file)};
    if (depth == deepest_nesting) item.fail("tables and lists are nested too deeply");
    convert(node, item, depth + 1);
    parent.items.push_back(std::move(item));
}

void convert(const toml::node& node, Setting& setting, int depth) {
    if (const auto* table = node.as_table()) {
        for (const auto& [key, value] : *table) {
            add_item(setting, value, key.str(), position_of(key.source(), setting.position.file), depth);
        }
        std::ranges::sort(setting.items, {}, [](const Setting& item) {
            return std::pair(item.key_position.line, item.key_position.column);
        });
    } else if (const auto* array = node.as_array()) {
        setting.kind = Setting::Kind::list;
        for (const toml::node& value : *array) add_item(setting, value, setting.key, {}, depth);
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

}  // namespace

Setting parse_toml(std::string_view text, const std::string& path) {
    Setting root{.position = {path}};
    try {
        convert(toml::parse(text), root, 0);
    } catch (const toml::parse_error& error) {
        throw InputError(position_of(error.source(), path), error.description());
    }
    return root;
}

}  // namespace qpulab::runtime
