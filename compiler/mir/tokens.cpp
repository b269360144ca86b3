#include "compiler/mir/tokens.h"

#include <fmt/core.h>

#include <charconv>

namespace qpulab::mir {

Tokens::Tokens(std::string_view line, SourcePosition position) : position_(std::move(position)) {
    constexpr std::size_t max_words = std::size_t{1} << 20;
    constexpr std::string_view spaces = " \t\r,";
    for (std::size_t at = 0; (at = line.find_first_not_of(spaces, at)) != std::string_view::npos;) {
        if (line.substr(at).starts_with("//")) break;
        if (tokens_.size() == max_words) fail(fmt::format("the line has more than {} words", max_words));
        Token& token = tokens_.emplace_back(Token{"", static_cast<std::uint32_t>(at + 1)});
        if (line[at] != '"') {
            token.text = line.substr(at, line[at] == ';' ? 1 : line.find_first_of(" \t\r,;", at) - at);
            at += token.text.size();
            continue;
        }
        for (++at; at < line.size() && line[at] != '"'; ++at) {
            if (line[at] == '\\' && at + 1 < line.size()) ++at;
            token.text += line[at];
        }
        if (at++ == line.size())
            throw InputError({position_.file, position_.line, token.column}, "the quotation never ends");
    }
}

std::string_view Tokens::peek(std::size_t ahead) const {
    return next_ + ahead < tokens_.size() ? std::string_view(tokens_[next_ + ahead].text) : std::string_view();
}

std::string Tokens::take(std::string_view what) {
    if (at_end()) fail(fmt::format("the line ends before its {}", what));
    return tokens_[next_++].text;
}

bool Tokens::take_if(std::string_view word) {
    const bool is_next = !at_end() && peek() == word;
    if (is_next) ++next_;
    return is_next;
}

std::uint32_t Tokens::take_number(std::string_view what, std::uint32_t limit) {
    const std::string word = take(what);
    const std::optional<std::uint32_t> number = parse_integer(word);
    if (!number || *number > limit) fail(fmt::format("the {} must be a number up to {}, not '{}'", what, limit, word));
    return *number;
}

void Tokens::expect_end() {
    if (!at_end()) fail(fmt::format("unexpected '{}'", take("")));
}

void Tokens::fail(std::string_view message) const {
    throw InputError({position_.file, position_.line, next_ == 0 ? 0 : tokens_[next_ - 1].column}, message);
}

std::optional<std::uint32_t> parse_integer(std::string_view text) {
    const bool is_hex = text.starts_with("0x") || text.starts_with("0X");
    std::int64_t value = 0;
    const auto [end, error] =
        std::from_chars(text.data() + (is_hex ? 2 : 0), text.data() + text.size(), value, is_hex ? 16 : 10);
    const bool is_whole = error == std::errc{} && end == text.data() + text.size();
    return is_whole && value >= INT32_MIN && value <= UINT32_MAX ? std::optional<std::uint32_t>(value) : std::nullopt;
}

}  // namespace qpulab::mir
