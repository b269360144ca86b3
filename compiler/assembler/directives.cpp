#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <map>

#include "compiler/assembler/limits.h"
#include "compiler/assembler/pass.h"
#include "support/half.h"
#include "support/spelling.h"

namespace qpulab::assembler {
namespace {

/// Bits in each value; negative for floats.
const std::map<std::string_view, int>& data_widths() {
    static const std::map<std::string_view, int> table{
        {"bit", 1},       {"int1", 1},     {"int2", 2},     {"int4", 4},   {"byte", 8},      {"int8", 8},
        {"short", 16},    {"word", 16},    {"int16", 16},   {"int", 32},   {"dword", 32},    {"int32", 32},
        {"long", 64},     {"qword", 64},   {"int64", 64},   {"half", -16}, {"float16", -16}, {"float", -32},
        {"float32", -32}, {"double", -64}, {"float64", -64}};
    return table;
}

std::uint64_t half_bits(const Operand& operand) {
    const double value = operand.number();
    const std::uint64_t bits = to_half(value);
    if (std::isfinite(value) && !std::isfinite(from_half(bits))) {
        throw LineError(operand.column, fmt::format("{} is too large for a 16-bit float", value));
    }
    return bits;
}

std::uint64_t data_bits(const Operand& operand, int width) {
    if (width == -16) return half_bits(operand);
    if (width == -32) return Operand{operand.number(), operand.column}.word();
    if (width == -64) return std::bit_cast<std::uint64_t>(operand.number());
    if (width == 32) return operand.word();
    if (width == 64) return static_cast<std::uint64_t>(operand.integer());
    const std::int64_t range = std::int64_t{1} << width;
    return static_cast<std::uint64_t>(operand.integer_in(-range / 2, range - 1, "the value"));
}

/// `(a, b)` or `, a, b`.
std::vector<std::string_view> parse_parameters(Cursor& cursor) {
    const bool bracketed = cursor.accept("(");
    if (!bracketed) cursor.accept(",");
    std::vector<std::string_view> names;
    if (bracketed ? !cursor.at(")") : !cursor.at_end()) {
        do {
            if (std::ranges::count(names, cursor.peek().text) != 0) cursor.fail_expected("a different name");
            names.push_back(cursor.expect_name("a parameter's name"));
        } while (cursor.accept(","));
    }
    if (bracketed) cursor.expect(")");
    return names;
}

bool is_file(const std::filesystem::path& path) {
    std::error_code error;
    return std::filesystem::is_regular_file(path, error);
}

}  // namespace

void Pass::run_directive(const Directive& directive) {
    static const std::map<std::string_view, void (Pass::*)(const Directive&)> handlers{
        {"set", &Pass::define},
        {"const", &Pass::define},
        {"lset", &Pass::define},
        {"lconst", &Pass::define},
        {"unset", &Pass::undefine},
        {"lunset", &Pass::undefine},
        {"macro", &Pass::define_routine},
        {"func", &Pass::define_routine},
        {"if", &Pass::choose},
        {"ifset", &Pass::choose},
        {"rep", &Pass::repeat},
        {"foreach", &Pass::repeat},
        {"assert", &Pass::check},
        {"include", &Pass::include},
        {"local", &Pass::begin_local},
        {"endloc", &Pass::end_local},
        {"back", &Pass::begin_back},
        {"endb", &Pass::end_back},
        {"clone", &Pass::clone},
        {"align", &Pass::align},
        {"code", &Pass::choose_section},
        {"rodata", &Pass::choose_section},
        {"global", &Pass::export_symbol}};
    const std::string_view name = usual_directive(directive.name.text);
    if (const auto handler = handlers.find(name); handler != handlers.end()) return (this->*handler->second)(directive);
    if (const auto width = data_widths().find(name); width != data_widths().end())
        return emit_data(directive, width->second);
    std::vector<std::string> known{".else", ".elseif", ".endif", ".endr", ".endm", ".endf"};
    for (const auto& entry : handlers) known.push_back(fmt::format(".{}", entry.first));
    for (const auto& entry : data_widths()) known.push_back(fmt::format(".{}", entry.first));
    throw LineError(directive.name.column, unknown_name("directive", fmt::format(".{}", name), known));
}

void Pass::define(const Directive& directive) {
    Cursor& cursor = directive.cursor;
    const Token& name = cursor.peek();
    cursor.expect_name("a name to define");
    if (cursor.at("(")) {
        Routine function{.parameters = parse_parameters(cursor), .body = {&directive.line, 1}};
        cursor.accept(",");
        if (cursor.at_end()) cursor.fail_expected("the function's value");
        function.expression = cursor.rest();
        functions_[name.text] = std::move(function);
        while (!cursor.at_end()) cursor.take();
        return;
    }
    cursor.expect(",");
    const Definition definition{evaluate(cursor, *this).value, directive.name.text.ends_with("const")};
    Scope& scope = directive.name.text.starts_with('l') ? scopes_.back() : scopes_.front();
    const auto [entry, is_new] = scope.definitions.try_emplace(name.text, definition);
    if (is_new) return;
    if (definition.is_constant) throw LineError(name.column, fmt::format("'{}' is already defined", name.text));
    if (entry->second.is_constant)
        warn(origin_at(name.column), fmt::format("this changes the constant '{}'", name.text));
    entry->second.value = definition.value;
}

void Pass::undefine(const Directive& directive) {
    const std::uint32_t column = directive.cursor.peek().column;
    const std::string_view name = directive.cursor.expect_name("a name");
    Scope& scope = directive.name.text.starts_with('l') ? scopes_.back() : scopes_.front();
    if (scope.definitions.erase(name) == 0) warn(origin_at(column), fmt::format("'{}' is not defined", name));
}

void Pass::define_routine(const Directive& directive) {
    const std::string_view name = directive.cursor.expect_name("a name to define");
    Routines& routines = directive.name.text == "macro" ? macros_ : functions_;
    routines[name] = {.parameters = parse_parameters(directive.cursor), .body = directive.body()};
}

void Pass::choose(const Directive& directive) {
    const Line* clause = &directive.line;
    while (clause->block_length != 0 && !holds(*clause)) clause += clause->block_length;
    line_ = &directive.line;
    if (clause->block_length != 0) run_lines({clause + 1, clause->block_length - 1});
    while (!directive.cursor.at_end()) directive.cursor.take();
}

bool Pass::holds(const Line& clause) {
    line_ = &clause;
    spend(clause.tokens.size());
    Cursor cursor(std::span(clause.tokens).subspan(clause.directive_at));
    const std::string_view kind = cursor.take().text;
    bool result = true;
    if (kind == "ifset") {
        result = find_value(cursor.expect_name("a name")) != nullptr;
    } else if (kind != "else") {
        result = evaluate(cursor, *this).number() != 0;
    }
    cursor.expect_end();
    return result;
}

void Pass::repeat(const Directive& directive) {
    const std::string_view variable = directive.cursor.expect_name("the name of a loop variable");
    directive.cursor.accept(",");
    const bool counts = directive.name.text == "rep";
    const std::vector<Operand> values =
        counts ? std::vector{evaluate(directive.cursor, *this)} : evaluate_list(directive.cursor, *this);
    directive.cursor.expect_end();
    const std::int64_t count =
        counts ? values.front().integer_in(0, max_repeat_count, "the count") : std::ssize(values);
    in_scope({.kind = Scope::Kind::loop}, [&] {
        const std::size_t own = scopes_.size() - 1;
        for (std::int64_t index = 0; index < count; ++index) {
            spend(1);
            scopes_[own].definitions[variable] = {counts ? Value(index) : values[index].value};
            run_lines(directive.body());
        }
    });
}

void Pass::check(const Directive& directive) {
    const Operand condition = evaluate(directive.cursor, *this);
    if (condition.number() == 0) throw LineError(condition.column, "this assertion does not hold");
}

void Pass::include(const Directive& directive) {
    if (!directive.cursor.at(Token::Kind::quoted)) directive.cursor.fail_expected("a file's name in quotes");
    const Token& quoted = directive.cursor.take();
    const std::filesystem::path name = quoted.text.substr(1, quoted.text.size() - 2);
    std::vector<std::filesystem::path> folders = options_.include_directories;
    const auto beside = std::filesystem::path(sources_.names().at(directive.line.file)).parent_path();
    folders.insert(quoted.text.front() == '<' ? folders.end() : folders.begin(), beside);
    const auto folder = std::ranges::find_if(folders, [&](const auto& path) { return is_file(path / name); });
    // Looking for a file costs about as much as a hundred tokens.
    spend(100 * folders.size());
    // Its functions are built in.
    if (name.filename() == "vc4.qinc" && (quoted.text.front() == '<' || folder == folders.end())) return;
    if (folder == folders.end()) throw LineError(quoted.column, fmt::format("cannot find the file {}", quoted.text));
    // The two outermost scopes are the whole program's and the first file's.
    if (static_cast<std::size_t>(std::ranges::count(scopes_, Scope::Kind::file, &Scope::kind)) >=
        max_include_depth + 2) {
        refuse(fmt::format("includes are nested more than {} deep", max_include_depth));
    }
    const std::vector<Line>& lines = sources_.load(*folder / name);
    in_scope({.note = "included from here", .entered_at = origin_at(quoted.column).line}, [&] { run_lines(lines); });
}

void Pass::begin_local(const Directive& directive) {
    directive.cursor.expect_end();
    open_scope({.kind = Scope::Kind::local, .entered_at = origin_at(directive.name.column).line});
}

void Pass::end_local(const Directive& directive) {
    if (scopes_.back().kind != Scope::Kind::local)
        throw LineError(directive.name.column, "this '.endloc' has no '.local'");
    scopes_.pop_back();
}

void Pass::begin_back(const Directive& directive) {
    constexpr std::int64_t furthest = 10;
    if (open_back_) throw LineError(directive.name.column, "'.back' cannot be nested");
    const std::int64_t count =
        evaluate(directive.cursor, *this).integer_in(0, std::min(furthest, std::ssize(output_.slots())), "the count");
    open_back_ = origin_at(directive.name.column);
    if (output_.insert_before_last(static_cast<std::size_t>(count))) {
        warn(*open_back_, "this moves instructions away from their label");
    }
}

void Pass::end_back(const Directive& directive) {
    if (!open_back_) throw LineError(directive.name.column, "this '.endb' has no '.back'");
    open_back_.reset();
    output_.insert_before_last(0);
}

void Pass::clone(const Directive& directive) {
    const Operand first = evaluate(directive.cursor, *this);
    const auto* label = first.as<Label>();
    if (label == nullptr || label->offset < 0 || label->offset % isa::instruction_bytes != 0)
        first.fail_expected("an instruction's label");
    directive.cursor.expect(",");
    const std::int64_t count = evaluate(directive.cursor, *this).integer_in(0, isa::branch_delay_slots, "the count");
    for (std::int64_t index = 0; index < count; ++index) {
        output_.clone(static_cast<std::size_t>(label->offset / isa::instruction_bytes + index),
                      origin_at(first.column));
    }
}

void Pass::align(const Directive& directive) {
    const Operand size = evaluate(directive.cursor, *this);
    const auto bytes = static_cast<std::uint32_t>(size.integer_in(0, 4096, "the alignment"));
    if (std::popcount(bytes) > 1) throw LineError(size.column, "the alignment must be a power of two");
    const Operand base = directive.cursor.accept(",") ? evaluate(directive.cursor, *this) : Operand{};
    const std::int64_t offset = base.as<Label>() != nullptr ? base.as<Label>()->offset : base.integer();
    if (bytes != 0) output_.align(bytes, offset, origin_at(directive.name.column));
}

void Pass::choose_section(const Directive& directive) { in_data_section_ = directive.name.text == "rodata"; }

/// Nothing is linked, and every label is a symbol of the program already, so this only checks its operands.
void Pass::export_symbol(const Directive& directive) {
    Cursor& cursor = directive.cursor;
    if (cursor.at(Token::Kind::name)) {
        const Token& name = cursor.take();
        if (!cursor.accept(",")) {
            find_label(name);
            return;
        }
    }
    const Operand value = evaluate(cursor, *this);
    if (value.as<Label>() == nullptr && value.as<std::int64_t>() == nullptr)
        value.fail_expected("a label or an integer");
}

void Pass::emit_data(const Directive& directive, int width) {
    for (const Operand& operand : evaluate_list(directive.cursor, *this)) {
        output_.emit_bits(data_bits(operand, width), static_cast<std::uint32_t>(std::abs(width)),
                          origin_at(operand.column));
    }
}

}  // namespace qpulab::assembler
