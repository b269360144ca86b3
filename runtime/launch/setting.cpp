#include "runtime/launch/setting.h"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>

#include "support/spelling.h"

namespace qpulab::runtime {
namespace {

std::string describe(const Setting& setting) {
    switch (setting.kind) {
        case Setting::Kind::integer:
        case Setting::Kind::real:
            return "a number";
        case Setting::Kind::text:
            return fmt::format("the text \"{}\"", setting.text);
        case Setting::Kind::list:
            return "a list";
        case Setting::Kind::table:
            return "a table";
        case Setting::Kind::other:
            break;
    }
    return setting.text;
}

/// TOML's integers end at 2^63 - 1, so a larger `ulong` is written as text.
std::optional<Number> parse_unsigned(std::string_view text) {
    const bool hexadecimal = text.starts_with("0x");
    if (hexadecimal) text.remove_prefix(2);
    std::uint64_t value = 0;
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value, hexadecimal ? 16 : 10);
    if (error != std::errc{} || end != text.data() + text.size()) return std::nullopt;
    return value;
}

}  // namespace

void Setting::fail(std::string_view message) const { throw InputError(position, message); }

void Setting::fail_expecting(std::string_view what) const {
    fail(fmt::format("'{}' must be {}, not {}", key, what, describe(*this)));
}

Number Setting::as_number() const {
    if (!is_number()) fail_expecting("a number");
    return value;
}

Number Setting::as_scalar(isa::ScalarType type) const {
    if (kind == Kind::text && type == isa::ScalarType::u64) {
        if (const auto large = parse_unsigned(text)) return *large;
    }
    if (const auto reason = misfit(as_number(), type)) fail(*reason);
    return value;
}

std::uint32_t Setting::as_count(std::uint32_t least, std::uint32_t greatest) const {
    if (misfit(as_number(), isa::ScalarType::u32) || value < least || value > greatest) {
        fail(fmt::format("'{}' must be a whole number from {} to {}, not {:.16g}", key, least, greatest, value));
    }
    return static_cast<std::uint32_t>(value);
}

const std::string& Setting::as_text() const {
    if (kind != Kind::text) fail_expecting("text in quotes");
    return text;
}

const std::vector<Setting>& Setting::as_list() const {
    if (kind != Kind::list) fail_expecting("a list in square brackets");
    return items;
}

const std::vector<Setting>& Setting::as_table() const {
    if (kind != Kind::table) fail_expecting("a table");
    return items;
}

const Setting* Setting::find(std::string_view name) const {
    const auto found = std::ranges::find(as_table(), name, &Setting::key);
    return found == items.end() ? nullptr : &*found;
}

void Setting::allow_keys(const std::vector<std::string>& known, std::string_view what) const {
    for (const Setting& item : as_table()) {
        if (std::ranges::find(known, item.key) == known.end()) {
            throw InputError(item.key_position, unknown_name(what, item.key, known));
        }
    }
}

}  // namespace qpulab::runtime
