#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "runtime/data/scalars.h"
#include "support/error.h"

namespace qpulab::runtime {

/// A TOML value and its place. Each accessor throws an InputError there when the value is not what it asks for.
struct Setting {
    enum class Kind : std::uint8_t { integer, real, text, list, table, other };

    Kind kind = Kind::table;
    std::string key;  ///< An item of a list has the list's.
    SourcePosition key_position;
    SourcePosition position;
    Number value = 0;
    std::string text;
    std::vector<Setting> items;  ///< Of a list or a table, in the file's order.

    [[noreturn]] void fail(std::string_view message) const;
    /// Fails with "'KEY' must be WHAT, not a list".
    [[noreturn]] void fail_expecting(std::string_view what) const;

    [[nodiscard]] bool is_number() const { return kind == Kind::integer || kind == Kind::real; }
    [[nodiscard]] Number as_number() const;
    /// A number that a `type` can hold.
    [[nodiscard]] Number as_scalar(isa::ScalarType type) const;
    [[nodiscard]] std::uint32_t as_count(std::uint32_t least, std::uint32_t greatest) const;
    [[nodiscard]] const std::string& as_text() const;
    [[nodiscard]] const std::vector<Setting>& as_list() const;
    [[nodiscard]] const std::vector<Setting>& as_table() const;

    [[nodiscard]] const Setting* find(std::string_view name) const;
    /// Fails at the first key of this table that is not `known`, calling it an unknown `what`.
    void allow_keys(const std::vector<std::string>& known, std::string_view what = "key") const;
};

[[nodiscard]] Setting parse_toml(std::string_view text, const std::string& path);

}  // namespace qpulab::runtime
