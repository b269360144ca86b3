#pragma once

// The pieces of what users type on a command line, in a variable or in a field.

#include <charconv>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace qpulab::runtime {

/// Without spaces and tabs at its ends.
[[nodiscard]] std::string trimmed(std::string_view text);

/// Each part is trimmed. There is always one more than there are separators.
[[nodiscard]] std::vector<std::string> split(std::string_view text, std::string_view separator);

/// Nothing, unless all of the text is a decimal number that the type holds.
template <typename Number>
[[nodiscard]] std::optional<Number> parse_decimal(std::string_view text) {
    Number number{};
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
    return error == std::errc{} && end == text.data() + text.size() ? std::optional(number) : std::nullopt;
}

/// Quoted where it must be, so that it is one word to a shell and to a launch file's `options` alike.
[[nodiscard]] std::string as_word(const std::string& text);

}  // namespace qpulab::runtime
