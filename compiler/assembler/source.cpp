#include "compiler/assembler/source.h"

#include <fmt/core.h>

#include <algorithm>

#include "compiler/assembler/limits.h"
#include "support/error.h"
#include "support/files.h"
#include "support/spelling.h"

namespace qpulab::assembler {
namespace {

std::size_t skip_labels(const std::vector<Token>& tokens) {
    const Cursor line(tokens);
    const auto is_name = [&](std::size_t at) {
        return line.peek(at).kind == Token::Kind::name || line.peek(at).kind == Token::Kind::number;
    };
    for (std::size_t at = 0;;) {
        if (line.at(":", at) || line.at("::", at)) {
            const bool joined = line.peek(at + 1).column == line.peek(at).column + line.peek(at).text.size();
            at += joined && is_name(at + 1) ? 2 : 1;
        } else if (is_name(at) && line.at(":", at + 1) &&
                   line.peek(at + 1).column == line.peek(at).column + line.peek(at).text.size()) {
            at += 2;
        } else {
            return at;
        }
    }
}

std::string_view directive_of(const Line& line) {
    const Token& token = line.tokens[line.directive_at];
    return token.kind == Token::Kind::dotted ? usual_directive(token.text) : "";
}

/// The directive that ends the block which this one begins or continues, if there is such a block.
std::string_view closer_of(std::string_view directive) {
    if (directive == "if" || directive == "ifset" || directive == "elseif" || directive == "else") return "endif";
    if (directive == "rep" || directive == "foreach") return "endr";
    if (directive == "macro") return "endm";
    return directive == "func" ? "endf" : "";
}

/// The last line before `closer` whose directive opens no block, but looks as if it should.
const Line* misspelt_opener(const std::vector<Line>& lines, const Line& closer) {
    const Line* found = nullptr;
    for (const Line* line = lines.data(); line != &closer; ++line) {
        const std::string_view directive = directive_of(*line);
        const bool looks_like_one =
            directive.starts_with("if") || nearest_name(directive, {"rep", "foreach", "macro", "func"});
        if (!directive.empty() && closer_of(directive).empty() && looks_like_one) found = line;
    }
    return found;
}

void match_blocks(std::vector<Line>& lines, const std::string& file) {
    const auto fail = [&](const Line& line, const std::string& message) {
        throw InputError({file, line.number, line.tokens[line.directive_at].column}, message);
    };
    std::vector<Line*> open;
    for (Line& line : lines) {
        const std::string_view directive = directive_of(line);
        const bool continues = directive == "elseif" || directive == "else";
        if (continues || directive == "endif" || directive == "endr" || directive == "endm" || directive == "endf") {
            if (open.empty()) {
                if (const Line* meant = misspelt_opener(lines, line)) {
                    fail(*meant,
                         fmt::format("unknown directive '.{}', which leaves the '.{}' of line {} outside any block",
                                     directive_of(*meant), directive, line.number));
                }
                fail(line, fmt::format("'.{}' is outside any block", directive));
            }
            const std::string_view opener = directive_of(*open.back());
            if (closer_of(opener) != (continues ? "endif" : directive) || (continues && opener == "else")) {
                fail(line, fmt::format("expected '.{}' for the '.{}' of line {}, found '.{}'", closer_of(opener),
                                       opener, open.back()->number, directive));
            }
            open.back()->block_length = static_cast<std::size_t>(&line - open.back());
            open.pop_back();
        }
        if (!closer_of(directive).empty()) open.push_back(&line);
    }
    if (open.empty()) return;
    const std::string_view opener = directive_of(*open.back());
    fail(*open.back(), fmt::format("this '.{}' has no '.{}'", opener, closer_of(opener)));
}

}  // namespace

std::string_view usual_directive(std::string_view name) {
    static const std::map<std::string_view, std::string_view> aliases{
        {"define", "set"},  {"equ", "set"},      {"undef", "unset"},  {"elif", "elseif"}, {"endrep", "endr"},
        {"endfor", "endr"}, {"endfunc", "endf"}, {"endback", "endb"}, {"text", "code"}};
    const auto found = aliases.find(name);
    return found == aliases.end() ? name : found->second;
}

const std::vector<Line>& Sources::add(const std::string& name, std::string text) {
    File& file = files_.emplace_back(File{.text = std::move(text)});
    const auto index = static_cast<std::uint32_t>(names_.size());
    names_.push_back(name);
    std::string_view rest = file.text;
    for (std::uint32_t number = 1; !rest.empty(); ++number) {
        const std::size_t length = std::min(rest.find_first_of("\r\n"), rest.size());
        if (length > max_line_bytes) {
            throw InputError({name, number}, fmt::format("the line has more than {} bytes", max_line_bytes));
        }
        Line line{index, number, tokenise(rest.substr(0, length))};
        tokens_ += line.tokens.size();
        if (tokens_ > max_expanded_tokens) {
            throw InputError({name, number}, fmt::format("the source has more than {} tokens", max_expanded_tokens));
        }
        line.directive_at = skip_labels(line.tokens);
        if (line.tokens.size() > 1) file.lines.push_back(std::move(line));
        rest.remove_prefix(std::min(length + (rest.substr(length).starts_with("\r\n") ? 2 : 1), rest.size()));
    }
    match_blocks(file.lines, name);
    return file.lines;
}

const std::vector<Line>& Sources::load(const std::filesystem::path& path) {
    const std::vector<Line>*& lines = loaded_[path];
    if (lines == nullptr) lines = &add(path.string(), read_text(path));
    return *lines;
}

}  // namespace qpulab::assembler
