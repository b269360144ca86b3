#include "compiler/assembler/lexer.h"

#include <fmt/core.h>

#include <array>
#include <cctype>

namespace qpulab::assembler {
namespace {

/// Longest first.
constexpr std::array<std::string_view, 22> long_symbols{
    "><<<", ">>><", "<<<", ">>>", "><<", ">><", "<=>", "===", "!==", "!^^", "<<",
    ">>",   "<=",   ">=",  "==",  "!=",  "!^",  "&&",  "||",  "^^",  "**",  "::"};

bool is_digit(char c) { return c >= '0' && c <= '9'; }
bool is_name_character(char c) { return std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '_' || c == '$'; }
bool continues_utf8(char c) { return (c & 0xc0) == 0x80; }

template <typename Predicate>
std::size_t run_length(std::string_view text, std::size_t from, Predicate belongs) {
    while (from < text.size() && belongs(text[from])) ++from;
    return from;
}

std::size_t number_length(std::string_view text) {
    const std::size_t length = run_length(text, 0, [](char c) { return is_name_character(c) || c == '.'; });
    const bool has_signed_exponent = length + 1 < text.size() && std::tolower(text[length - 1]) == 'e' &&
                                     (text[length] == '-' || text[length] == '+') && is_digit(text[length + 1]) &&
                                     std::tolower(text[1]) != 'x';
    return has_signed_exponent ? run_length(text, length + 1, is_digit) : length;
}

Token first_token(std::string_view text, bool names_file) {
    const auto token = [text](Token::Kind kind, std::size_t length) { return Token{kind, 0, text.substr(0, length)}; };
    const char first = text.front();
    if (is_digit(first)) return token(Token::Kind::number, number_length(text));
    if (is_name_character(first)) return token(Token::Kind::name, run_length(text, 0, is_name_character));
    if (first == '.' && text.size() > 1 && is_name_character(text[1])) {
        return token(Token::Kind::dotted, run_length(text, 1, is_name_character));
    }
    if (names_file && (first == '"' || first == '<')) {
        const std::size_t close = text.find(first == '<' ? '>' : '"', 1);
        if (close != std::string_view::npos) return token(Token::Kind::quoted, close + 1);
    }
    for (const std::string_view symbol : long_symbols) {
        if (text.starts_with(symbol)) return token(Token::Kind::symbol, symbol.size());
    }
    return token(Token::Kind::symbol, run_length(text, 1, continues_utf8));
}

std::string describe(const Token& token) {
    if (token.kind == Token::Kind::end) return "the end of the line";
    const auto first = static_cast<unsigned char>(token.text.front());
    if (token.text == "\u00a0") return "a non-breaking space";
    if (std::iscntrl(first) != 0 || (first >= 0x80 && token.text.size() == 1))
        return fmt::format("byte {:#04x}", first);
    return fmt::format("'{}{}'", token.kind == Token::Kind::dotted ? "." : "", token.text.substr(0, 40));
}

}  // namespace

std::vector<Token> tokenise(std::string_view line) {
    std::vector<Token> tokens;
    std::size_t end = 0;
    for (std::size_t at = 0; (at = line.find_first_not_of(" \t\f\v", end)) < line.size() && line[at] != '#';) {
        const bool names_file =
            !tokens.empty() && tokens.back().kind == Token::Kind::dotted && tokens.back().text == "include";
        Token& token = tokens.emplace_back(first_token(line.substr(at), names_file));
        token.column = static_cast<std::uint32_t>(at + 1);
        end = at + token.text.size();
        if (token.kind == Token::Kind::dotted) token.text.remove_prefix(1);
    }
    tokens.push_back({Token::Kind::end, static_cast<std::uint32_t>(end + 1), {}});
    return tokens;
}

const Token& Cursor::take() {
    const Token& token = tokens_.front();
    if (tokens_.size() > 1) tokens_ = tokens_.subspan(1);
    return token;
}

bool Cursor::accept(std::string_view symbol) {
    if (!at(symbol)) return false;
    take();
    return true;
}

void Cursor::expect(std::string_view symbol) {
    if (!accept(symbol)) fail_expected(fmt::format("'{}'", symbol));
}

void Cursor::expect_end() const {
    if (!at_end()) fail_expected("the end of the line");
}

std::string_view Cursor::expect_name(std::string_view what) {
    if (!at(Token::Kind::name)) fail_expected(what);
    return take().text;
}

void Cursor::fail_expected(std::string_view what) const {
    throw LineError(peek().column, fmt::format("expected {}, found {}", what, describe(peek())));
}

}  // namespace qpulab::assembler
