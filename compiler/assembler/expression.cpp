#include "compiler/assembler/expression.h"

#include <fmt/core.h>

#include <cctype>
#include <charconv>

#include "compiler/assembler/helpers.h"
#include "compiler/assembler/limits.h"
#include "compiler/assembler/names.h"
#include "compiler/assembler/operators.h"
#include "support/spelling.h"

namespace qpulab::assembler {
namespace {

template <typename Number, typename... Base>
Number parse_digits(const Token& token, std::string_view digits, Base... base) {
    Number number{};
    const auto [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(), number, base...);
    if (error == std::errc::result_out_of_range) {
        throw LineError(token.column, fmt::format("{} does not fit in 64 bits", token.text));
    }
    if (error != std::errc{} || end != digits.data() + digits.size()) {
        throw LineError(token.column, fmt::format("'{}' is not a number", token.text));
    }
    return number;
}

Value parse_number(const Token& token) {
    const std::string_view text = token.text;
    const int prefix = text.size() > 2 && text[0] == '0' ? std::tolower(text[1]) : 0;
    if (prefix == 'x' || prefix == 'o' || prefix == 'b') {
        const int base = prefix == 'x' ? 16 : prefix == 'o' ? 8 : 2;
        return static_cast<std::int64_t>(parse_digits<std::uint64_t>(token, text.substr(2), base));
    }
    if (text.find_first_of(".eE") != std::string_view::npos) return parse_digits<double>(token, text);
    return static_cast<std::int64_t>(parse_digits<std::uint64_t>(token, text, 10));
}

Lanes make_lanes(const std::vector<Operand>& elements, std::uint32_t column) {
    if (elements.size() != isa::lane_count) {
        throw LineError(column, fmt::format("a list needs a value for each of 16 lanes, not {}", elements.size()));
    }
    Lanes lanes;
    for (std::uint32_t lane = 0; lane < isa::lane_count; ++lane) {
        const std::int64_t value = elements[lane].integer_in(-2, 3, "a lane's value");
        lanes.bits |= static_cast<std::uint32_t>((value & 1) << lane | (value >> 1 & 1) << (isa::lane_count + lane));
        lanes.has_negative |= value < 0;
        lanes.has_above_one |= value > 1;
    }
    if (lanes.has_negative && lanes.has_above_one) {
        throw LineError(column, "the lanes' values must all be from -2 to 1, or all from 0 to 3");
    }
    return lanes;
}

class Evaluator {
public:
    Evaluator(Cursor& cursor, Environment& environment) : cursor_(cursor), environment_(environment) {}

    Operand binary(int weakest) {
        Operand left = unary();
        while (precedence(cursor_.peek()) >= weakest) {
            const Token& op = cursor_.take();
            left.value = apply_binary(op, left, binary(precedence(op) + 1));
        }
        return left;
    }

private:
    struct Nested {
        explicit Nested(int& counter) : depth(++counter) {}
        ~Nested() { --depth; }
        int& depth;
    };

    Operand unary() {
        const Nested nested(environment_.expression_depth);
        const Token& first = cursor_.peek();
        if (nested.depth > static_cast<int>(max_nesting)) {
            throw LineError(first.column, fmt::format("expressions are nested more than {} deep", max_nesting));
        }
        if (is_unary_operator(first) && operand_follows() && !is_defined(first)) {
            cursor_.take();
            return {apply_unary(first, unary()), first.column};
        }
        Operand operand{primary(), first.column};
        while (cursor_.at(Token::Kind::dotted)) {
            auto* reg = std::get_if<Register>(&operand.value);
            if (reg == nullptr) operand.fail_expected("a register before the suffix");
            add_suffix(reg->suffixes, cursor_.take());
        }
        return operand;
    }

    /// Tells the operator `-` from the register, and the functions `exp` and `log` from the SFU's.
    [[nodiscard]] bool operand_follows() const {
        const Token& next = cursor_.peek(1);
        if (next.kind != Token::Kind::symbol) return next.kind == Token::Kind::name || next.kind == Token::Kind::number;
        const bool adds_to_register = precedence(next) != 0 && find_register(cursor_.peek().text).has_value();
        return next.text == "(" || next.text == ":" || next.text == "[" ||
               (is_unary_operator(next) && !adds_to_register);
    }

    [[nodiscard]] bool is_defined(const Token& token) const {
        return token.kind == Token::Kind::name &&
               (environment_.find_value(token.text) != nullptr || environment_.has_function(token.text));
    }

    Value primary() {
        const std::uint32_t column = cursor_.peek().column;
        if (cursor_.at(Token::Kind::number)) return parse_number(cursor_.take());
        if (cursor_.at(Token::Kind::name)) return named(cursor_.take());
        if (cursor_.accept("-")) return Register{};
        if (cursor_.accept(":")) return label();
        if (cursor_.accept("[")) return make_lanes(list_until("]"), column);
        if (!cursor_.accept("(")) cursor_.fail_expected("a value");
        const Operand inner = binary(1);
        cursor_.expect(")");
        return inner.value;
    }

    Value named(const Token& name) {
        if (name.text == "r" && cursor_.accept(":")) return label();
        if (const Value* value = environment_.find_value(name.text)) return *value;
        const bool is_users = environment_.has_function(name.text);
        if (is_users || is_helper_function(name.text)) {
            cursor_.expect("(");
            const std::vector<Operand> arguments = list_until(")");
            return is_users ? environment_.call(name, arguments) : call_helper(name, arguments);
        }
        if (const auto reg = find_register(name.text)) return *reg;
        if (const auto constant = find_helper_constant(name.text)) return *constant;
        if (is_unary_operator(name)) cursor_.fail_expected("a value");
        std::vector<std::string> known = environment_.defined_names();
        for (const auto& more : {register_names(), helper_names()}) known.insert(known.end(), more.begin(), more.end());
        throw LineError(name.column, unknown_name("name", name.text, known));
    }

    Label label() {
        if (!cursor_.at(Token::Kind::name) && !cursor_.at(Token::Kind::number)) cursor_.fail_expected("a label's name");
        return environment_.find_label(cursor_.take());
    }

    std::vector<Operand> list_until(std::string_view close) {
        if (cursor_.accept(close)) return {};
        std::vector<Operand> list = evaluate_list(cursor_, environment_);
        cursor_.expect(close);
        return list;
    }

    Cursor& cursor_;
    Environment& environment_;
};

}  // namespace

Operand evaluate(Cursor& cursor, Environment& environment) { return Evaluator(cursor, environment).binary(1); }

std::vector<Operand> evaluate_list(Cursor& cursor, Environment& environment) {
    std::vector<Operand> list{evaluate(cursor, environment)};
    while (cursor.accept(",")) list.push_back(evaluate(cursor, environment));
    return list;
}

}  // namespace qpulab::assembler
