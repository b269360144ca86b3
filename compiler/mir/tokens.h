#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "support/error.h"
#include "support/spelling.h"

namespace qpulab::mir {

/// The words of one line of machine IR. Commas are spaces, `;` is a word, and `//` starts a comment.
class Tokens {
public:
    Tokens(std::string_view line, SourcePosition position);

    [[nodiscard]] bool at_end() const { return next_ == tokens_.size(); }
    /// Empty past the end.
    [[nodiscard]] std::string_view peek(std::size_t ahead = 0) const;
    std::string take(std::string_view what);
    bool take_if(std::string_view word);
    std::uint32_t take_number(std::string_view what, std::uint32_t limit = UINT32_MAX);
    void expect_end();

    template <typename Enum, typename Names>
    Enum take_name(std::string_view what, const Names& names) {
        const std::string word = take(what);
        const auto found = std::ranges::find(names, word);
        if (found == names.end()) fail(unknown_name(what, word, {names.begin(), names.end()}));
        return static_cast<Enum>(found - names.begin());
    }

    /// Throws InputError at the word that was taken last.
    [[noreturn]] void fail(std::string_view message) const;

private:
    struct Token {
        std::string text;
        std::uint32_t column = 0;
    };

    std::vector<Token> tokens_;
    std::size_t next_ = 0;
    SourcePosition position_;
};

/// A whole decimal or 0x number that fits 32 bits, signed or not.
[[nodiscard]] std::optional<std::uint32_t> parse_integer(std::string_view text);

}  // namespace qpulab::mir
