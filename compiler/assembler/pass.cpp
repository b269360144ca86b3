#include "compiler/assembler/pass.h"

#include <fmt/core.h>

#include <algorithm>
#include <ranges>
#include <utility>

#include "compiler/assembler/helpers.h"
#include "compiler/assembler/limits.h"
#include "isa/restrictions.h"
#include "support/error.h"

namespace qpulab::assembler {
namespace {

constexpr std::size_t max_errors_after_guess = 1000;
constexpr std::size_t notes_at_each_end = 8;

bool crowds_peripherals(std::uint64_t word) {
    const auto broken = isa::RestrictionTracker::without_history().violations(isa::Footprint(isa::decode(word)));
    return std::ranges::count(broken, isa::Restriction::one_peripheral, &isa::Violation::restriction) != 0;
}

}  // namespace

Pass::Pass(Sources& sources, const Options& options, const Pass* earlier)
    : sources_(sources), options_(options), output_(earlier != nullptr ? &earlier->output_ : nullptr), scopes_(1) {}

void Pass::run(std::span<const Line> lines) {
    in_scope({}, [&] { run_lines(lines); });
    if (open_back_ && !first_error_) first_error_ = message(*open_back_, "error", "this '.back' has no '.endb'");
}

template <typename Action>
void Pass::on_line(const Line& line, Action action) {
    const Line* const outer = std::exchange(line_, &line);
    const std::size_t scopes = scopes_.size();
    const std::size_t depth = depth_;
    spend(line.tokens.size());
    if (++depth_ > max_nesting) refuse(fmt::format("macros and blocks are nested more than {} deep", max_nesting));
    try {
        action();
    } catch (const LineError& error) {
        scopes_.resize(std::min(scopes, scopes_.size()));
        if (!first_error_) first_error_ = message(origin_at(error.column), "error", error.what());
        if (!output_.has_guessed() || ++errors_ > max_errors_after_guess)
            throw InputError(InputError::Formatted{*first_error_});
    }
    if (output_.slots().size() > max_instructions) {
        refuse(fmt::format("the program has more than {} instructions", max_instructions));
    }
    depth_ = depth;
    line_ = outer;
}

void Pass::run_lines(std::span<const Line> lines) {
    for (std::size_t at = 0; at < lines.size(); ++at) {
        on_line(lines[at], [&] { run_line(lines[at]); });
        while (lines[at].block_length != 0) at += lines[at].block_length;
    }
}

void Pass::run_line(const Line& line) {
    Cursor cursor(line.tokens);
    const bool is_directive = line.tokens[line.directive_at].kind == Token::Kind::dotted;
    if (!is_directive && innermost_function() != nullptr) return run_result(cursor);
    define_labels(cursor, line.directive_at);
    if (is_directive) {
        const Token& name = cursor.take();
        run_directive({line, name, cursor});
        return cursor.expect_end();
    }
    const std::size_t name_at = cursor.at(";") ? 1 : 0;
    const auto macro =
        cursor.peek(name_at).kind == Token::Kind::name ? macros_.find(cursor.peek(name_at).text) : macros_.end();
    if (macro == macros_.end()) return run_instruction(cursor);
    cursor.accept(";");
    const Token& name = cursor.take();
    const Routine routine = macro->second;
    const std::vector<Operand> arguments = cursor.at_end() ? std::vector<Operand>() : evaluate_list(cursor, *this);
    cursor.expect_end();
    invoke(Scope::Kind::macro, name, routine, arguments);
}

void Pass::define_labels(Cursor& cursor, std::size_t tokens) {
    for (; tokens != 0; --tokens) {
        const Token& token = cursor.take();
        output_.separate();
        if (token.kind != Token::Kind::symbol) output_.define_label(token);
    }
}

void Pass::run_instruction(Cursor& cursor) {
    const bool may_join = cursor.accept(";");
    if (cursor.at_end()) return;
    const Origin origin = origin_at(cursor.peek().column);
    if (output_.is_in_data()) warn(origin, "the data before this instruction is padded to 8 bytes");
    Slot slot{.word = isa::nop_word, .origin = origin, .is_data = in_data_section_};
    try {
        Statement statement = parse_statement(cursor, *this);
        if (may_join && join(statement)) return;
        const Encoded encoded = encode_statement(statement);
        for (const Remark& remark : encoded.warnings) warn(origin_at(remark.column), remark.text);
        slot.word = encoded.word;
        slot.target = encoded.target;
        if (statement.open) slot.open = std::make_shared<const Statement>(std::move(statement));
    } catch (const LineError&) {
        // The fault may come from a guessed label, and later labels must still find their places.
        output_.emit(std::move(slot));
        throw;
    }
    output_.emit(std::move(slot));
}

bool Pass::join(const Statement& statement) {
    Slot* const slot = output_.joinable();
    if (slot == nullptr || !statement.overrides.empty()) return false;
    Statement joined = *slot->open;
    joined.operations.insert(joined.operations.end(), statement.operations.begin(), statement.operations.end());
    spend(joined.operations.size());
    Encoded encoded;
    try {
        encoded = encode_statement(joined);
    } catch (const LineError&) {
        return false;
    }
    if (crowds_peripherals(encoded.word)) return false;
    for (const Remark& remark : encoded.warnings) warn(origin_at(0), remark.text);
    slot->word = encoded.word;
    slot->open = statement.open ? std::make_shared<const Statement>(std::move(joined)) : nullptr;
    return true;
}

void Pass::run_result(Cursor& cursor) {
    const Operand result = evaluate(cursor, *this);
    cursor.expect_end();
    std::optional<Value>& slot = innermost_function()->result;
    if (slot) throw LineError(result.column, "the function already has a result");
    slot = result.value;
}

Value Pass::call(const Token& name, const std::vector<Operand>& arguments) {
    const Routine routine = functions_.at(name.text);
    const std::optional<Value> result = invoke(Scope::Kind::function, name, routine, arguments);
    if (!result) throw LineError(name.column, fmt::format("function '{}' gave no result", name.text));
    return *result;
}

std::optional<Value> Pass::invoke(Scope::Kind kind, const Token& name, const Routine& routine,
                                  const std::vector<Operand>& arguments) {
    check_argument_count(name, routine.parameters.size(), arguments.size());
    Scope scope{
        .kind = kind,
        .note = fmt::format("in {} '{}', called here", kind == Scope::Kind::macro ? "macro" : "function", name.text),
        .entered_at = {line_->file, line_->number, name.column}};
    for (std::size_t index = 0; index < arguments.size(); ++index) {
        scope.definitions[routine.parameters[index]] = {arguments[index].value};
    }
    std::optional<Value> result;
    in_scope(std::move(scope), [&] {
        if (routine.expression.empty()) {
            run_lines(routine.body);
        } else {
            Cursor cursor(routine.expression);
            on_line(routine.body.front(), [&] { run_result(cursor); });
        }
        result = scopes_.back().result;
    });
    return result;
}

void Pass::open_scope(Scope scope) {
    if (scopes_.size() > max_nesting)
        refuse(fmt::format("macros and blocks are nested more than {} deep", max_nesting));
    scopes_.push_back(std::move(scope));
}

void Pass::in_scope(Scope scope, const std::function<void()>& action) {
    const std::size_t outer = scopes_.size();
    open_scope(std::move(scope));
    action();
    if (scopes_.size() > outer + 1) {
        const Origin origin{scopes_.back().entered_at, nullptr};
        throw InputError(
            InputError::Formatted{first_error_.value_or(message(origin, "error", "this '.local' has no '.endloc'"))});
    }
    scopes_.pop_back();
}

Pass::Scope* Pass::innermost_function() {
    const auto scopes = std::views::reverse(scopes_);
    const auto found = std::ranges::find(scopes, Scope::Kind::function, &Scope::kind);
    return found == scopes.end() ? nullptr : &*found;
}

const Value* Pass::find_value(std::string_view name) const {
    for (const Scope& scope : std::views::reverse(scopes_)) {
        const auto found = scope.definitions.find(name);
        if (found != scope.definitions.end()) return &found->second.value;
    }
    return nullptr;
}

std::vector<std::string> Pass::defined_names() const {
    std::vector<std::string> names;
    for (const Scope& scope : scopes_) {
        for (const auto& entry : scope.definitions) names.emplace_back(entry.first);
    }
    for (const Routines* routines : {&macros_, &functions_}) {
        for (const auto& entry : *routines) names.emplace_back(entry.first);
    }
    std::ranges::sort(names);
    return names;
}

void Pass::spend(std::size_t tokens) {
    spent_tokens_ += tokens;
    if (spent_tokens_ > max_expanded_tokens)
        refuse(fmt::format("the source expands to more than {} tokens", max_expanded_tokens));
}

void Pass::refuse(const std::string& limit) {
    throw InputError(InputError::Formatted{message(origin_at(line_->tokens.front().column), "error", limit)});
}

Origin Pass::origin_at(std::uint32_t column) {
    Chain& chain = scopes_.back().chain;
    if (!chain) {
        std::string notes;
        for (std::size_t inner = 0; inner < scopes_.size(); ++inner) {
            const std::size_t outer = scopes_.size() - 1 - inner;
            const Scope& scope = scopes_[outer];
            if (std::min(inner, outer) >= notes_at_each_end) {
                if (inner == notes_at_each_end) notes += "\n...";
            } else if (!scope.note.empty()) {
                notes += "\n" + message({scope.entered_at, nullptr}, "note", scope.note);
            }
        }
        chain = std::make_shared<const std::string>(std::move(notes));
    }
    return {{line_->file, line_->number, column}, chain};
}

std::string Pass::message(const Origin& origin, std::string_view severity, std::string_view text) const {
    const SourcePosition position{sources_.names().at(origin.line.file), origin.line.line, origin.line.column};
    return format_message(position, severity, text) + (origin.chain ? *origin.chain : "");
}

void Pass::warn(const Origin& origin, std::string_view text) {
    if (warnings_.size() > max_warnings) return;
    const bool is_last = warnings_.size() == max_warnings;
    const std::string place =
        message({origin.line, nullptr}, "warning", is_last ? "further warnings are left out" : text);
    // A line in a macro or a loop is reported once.
    if (std::ranges::any_of(warnings_, [&](const std::string& given) { return given.starts_with(place); })) return;
    warnings_.push_back(place + (origin.chain ? *origin.chain : ""));
}

}  // namespace qpulab::assembler
