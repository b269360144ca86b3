#pragma once

#include <cstdint>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace qpulab::assembler {

/// A fault in the line being assembled. Whoever runs the line adds the file, the line and the chain of calls.
struct LineError : std::runtime_error {
    LineError(std::uint32_t at_column, const std::string& message) : std::runtime_error(message), column(at_column) {}

    std::uint32_t column;
};

struct Token {
    enum class Kind : std::uint8_t {
        name,
        number,
        dotted,  ///< A directive or a suffix. Its text leaves out the dot.
        quoted,  ///< A file name with its quotes or angle brackets.
        symbol,
        end,
    };

    Kind kind = Kind::end;
    std::uint32_t column = 0;
    std::string_view text;
};

/// The tokens of one line, without its comment and ending in Kind::end. They point into `line`.
/// A stray character becomes a symbol, so that it is an error only if the line is assembled.
[[nodiscard]] std::vector<Token> tokenise(std::string_view line);

/// Reads through the tokens of a line.
class Cursor {
public:
    explicit Cursor(std::span<const Token> tokens) : tokens_(tokens) {}

    [[nodiscard]] const Token& peek(std::size_t ahead = 0) const {
        return ahead < tokens_.size() ? tokens_[ahead] : tokens_.back();
    }
    [[nodiscard]] bool at(Token::Kind kind) const { return peek().kind == kind; }
    [[nodiscard]] bool at(std::string_view symbol, std::size_t ahead = 0) const {
        return peek(ahead).kind == Token::Kind::symbol && peek(ahead).text == symbol;
    }
    [[nodiscard]] bool at_end() const { return at(Token::Kind::end); }
    [[nodiscard]] std::span<const Token> rest() const { return tokens_; }

    const Token& take();
    bool accept(std::string_view symbol);
    void expect(std::string_view symbol);
    void expect_end() const;
    std::string_view expect_name(std::string_view what);

    /// Throws "expected WHAT, found ..." at the next token.
    [[noreturn]] void fail_expected(std::string_view what) const;

private:
    std::span<const Token> tokens_;
};

}  // namespace qpulab::assembler
