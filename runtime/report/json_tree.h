#pragma once

// What the writers of JSON documents share.

#include <nlohmann/json.hpp>
#include <optional>
#include <string>

namespace qpulab::runtime {

/// The `format` of what `--json` prints.
inline constexpr int json_format = 1;

/// Keys stay in the order that they were added.
using Json = nlohmann::ordered_json;

/// On one line, unless it has an indent. Paths and source text need not be UTF-8: U+FFFD stands for what is not.
[[nodiscard]] inline std::string dump(const Json& json, int indent = -1) {
    return json.dump(indent, ' ', false, Json::error_handler_t::replace);
}

/// As `--json` prints it.
[[nodiscard]] inline std::string to_document(const Json& json) { return dump(json, 2) + '\n'; }

template <typename T>
[[nodiscard]] Json or_null(const std::optional<T>& value) {
    return value ? Json(*value) : Json();
}

}  // namespace qpulab::runtime
