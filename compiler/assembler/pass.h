#pragma once

// One pass over the source: runs its lines, expanding macros and blocks, into an Output.
// pass.cpp runs lines and reports on them; directives.cpp has the directives.

#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <unordered_map>
#include <vector>

#include "compiler/assembler/assembler.h"
#include "compiler/assembler/output.h"
#include "compiler/assembler/source.h"

namespace qpulab::assembler {

class Pass final : Environment {
public:
    Pass(Sources& sources, const Options& options, const Pass* earlier);

    /// Throws InputError, unless a label was guessed before the fault: a later pass may not have it.
    void run(std::span<const Line> lines);

    [[nodiscard]] const Output& output() const { return output_; }
    [[nodiscard]] const std::optional<std::string>& first_error() const { return first_error_; }
    [[nodiscard]] const std::vector<std::string>& warnings() const { return warnings_; }

    void warn(const Origin& origin, std::string_view message);

private:
    struct Definition {
        Value value;
        bool is_constant = false;
    };

    /// A macro or a function.
    struct Routine {
        std::vector<std::string_view> parameters;
        std::span<const Line> body;
        std::span<const Token> expression;  ///< The part of its only line that a one-line function evaluates.
    };

    /// A file, a call or a block that is being run. Its definitions hide those of the scopes around it.
    struct Scope {
        enum class Kind : std::uint8_t { file, macro, function, loop, local };

        Kind kind = Kind::file;
        std::string note;  ///< How messages describe its being entered.
        isa::SourceLine entered_at;
        std::unordered_map<std::string_view, Definition> definitions;
        std::optional<Value> result;
        Chain chain;
    };

    /// A directive's line: the cursor is past its name.
    struct Directive {
        const Line& line;
        const Token& name;
        Cursor& cursor;

        [[nodiscard]] std::span<const Line> body() const { return {&line + 1, line.block_length - 1}; }
    };

    using Routines = std::unordered_map<std::string_view, Routine>;

    [[nodiscard]] const Value* find_value(std::string_view name) const override;
    [[nodiscard]] bool has_function(std::string_view name) const override { return functions_.contains(name); }
    [[nodiscard]] std::vector<std::string> defined_names() const override;
    Value call(const Token& name, const std::vector<Operand>& arguments) override;
    Label find_label(const Token& name) override { return output_.find_label(name); }

    void run_lines(std::span<const Line> lines);
    void run_line(const Line& line);
    template <typename Action>
    void on_line(const Line& line, Action action);
    void define_labels(Cursor& cursor, std::size_t tokens);
    void run_instruction(Cursor& cursor);
    bool join(const Statement& statement);
    void run_result(Cursor& cursor);
    std::optional<Value> invoke(Scope::Kind kind, const Token& name, const Routine& routine,
                                const std::vector<Operand>& arguments);

    /// Runs `action` in a new scope, which it must leave as it found it.
    void in_scope(Scope scope, const std::function<void()>& action);
    void open_scope(Scope scope);
    [[nodiscard]] Scope* innermost_function();
    void spend(std::size_t tokens);
    [[noreturn]] void refuse(const std::string& limit);
    [[nodiscard]] Origin origin_at(std::uint32_t column);
    [[nodiscard]] std::string message(const Origin& origin, std::string_view severity, std::string_view text) const;

    void run_directive(const Directive& directive);
    void define(const Directive& directive);
    void undefine(const Directive& directive);
    void define_routine(const Directive& directive);
    void choose(const Directive& directive);
    bool holds(const Line& clause);
    void repeat(const Directive& directive);
    void check(const Directive& directive);
    void include(const Directive& directive);
    void begin_local(const Directive& directive);
    void end_local(const Directive& directive);
    void begin_back(const Directive& directive);
    void end_back(const Directive& directive);
    void clone(const Directive& directive);
    void align(const Directive& directive);
    void choose_section(const Directive& directive);
    void export_symbol(const Directive& directive);
    void emit_data(const Directive& directive, int width);

    Sources& sources_;
    const Options& options_;
    Output output_;
    std::vector<Scope> scopes_;
    Routines macros_;
    Routines functions_;
    const Line* line_ = nullptr;
    std::optional<Origin> open_back_;
    bool in_data_section_ = false;
    std::size_t depth_ = 0;
    std::size_t spent_tokens_ = 0;
    std::size_t errors_ = 0;
    std::optional<std::string> first_error_;
    std::vector<std::string> warnings_;
};

}  // namespace qpulab::assembler
