#include "support/outline.h"

#include <fmt/core.h>

#include <algorithm>

#include "support/error.h"

namespace qpulab {
namespace {

/// The offset of the last character of the string that opens at `at`.
std::size_t end_of_string(std::string_view text, std::size_t at, Syntax syntax) {
    const char mark = text[at];
    const bool is_triple = syntax == Syntax::toml && text.substr(at).starts_with(std::string(3, mark));
    const std::string_view quote = text.substr(at, is_triple ? 3 : 1);
    for (at += quote.size(); at < text.size() && !text.substr(at).starts_with(quote); ++at) {
        if (text[at] == '\\' && mark == '"' && syntax != Syntax::llvm_ir) ++at;
    }
    return is_triple ? std::min(text.find_first_not_of(mark, at), text.size()) - 1 : at;
}

}  // namespace

void check_outline(std::string_view text, Syntax syntax, const std::string& path) {
    const bool is_toml = syntax == Syntax::toml;
    std::size_t brackets = 0;
    std::size_t dots = 0;
    std::size_t values = 0;
    for (std::size_t at = 0; at < text.size(); ++at) {
        const auto refuse = [&](const std::string& message) {
            const auto line = static_cast<std::uint32_t>(std::ranges::count(text.substr(0, at), '\n') + 1);
            throw InputError({path, line}, message);
        };
        const char c = text[at];
        if (c == '"' || (c == '\'' && is_toml)) {
            at = end_of_string(text, at, syntax);
        } else if (c == (is_toml ? '#' : ';')) {
            at = std::min(text.find('\n', at), text.size()) - 1;
        } else if (c == '[' || c == '{' || c == '(' || c == '<') {
            ++brackets;
        } else if (c == ']' || c == '}' || c == ')' || c == '>') {
            brackets = std::max<std::size_t>(brackets, 1) - 1;
        } else if (c == '.' && is_toml) {
            ++dots;
        } else if (c == ',' || c == '=' || c == '\n') {
            dots = 0;
            if (c != '\n') ++values;
        }
        if (brackets + dots > max_text_nesting)
            refuse(fmt::format("this is nested more than {} deep", max_text_nesting));
        if (is_toml && values > max_toml_values) {
            refuse(fmt::format("the file has more than {} keys and values", max_toml_values));
        }
    }
}

}  // namespace qpulab
