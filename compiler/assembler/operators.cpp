#include "compiler/assembler/operators.h"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <compare>
#include <unordered_map>

namespace qpulab::assembler {
namespace {

using Integer = std::int64_t;
using Bits = std::uint64_t;

constexpr int relational = 8;
constexpr int equality = 7;

const std::unordered_map<std::string_view, double (*)(double)>& functions() {
    static const std::unordered_map<std::string_view, double (*)(double)> table{
        {"abs", std::fabs},    {"ceil", std::ceil},   {"floor", std::floor},
        {"sqrt", std::sqrt},   {"exp", std::exp},     {"exp2", std::exp2},
        {"log", std::log},     {"log2", std::log2},   {"log10", std::log10},
        {"cos", std::cos},     {"sin", std::sin},     {"tan", std::tan},
        {"acos", std::acos},   {"asin", std::asin},   {"atan", std::atan},
        {"cosh", std::cosh},   {"sinh", std::sinh},   {"tanh", std::tanh},
        {"acosh", std::acosh}, {"asinh", std::asinh}, {"atanh", std::atanh},
        {"erf", std::erf},     {"erfc", std::erfc},   {"exp10", [](double x) { return std::pow(10, x); }}};
    return table;
}

Integer wrapped(Bits bits) { return static_cast<Integer>(bits); }
Integer truth(bool holds) { return holds ? 1 : 0; }

std::partial_ordering order(const Operand& left, const Operand& right) {
    if (left.value.index() != right.value.index() && left.is_number() && right.is_number()) {
        return left.number() <=> right.number();
    }
    return left.value <=> right.value;
}

Integer compare(std::string_view op, const Operand& left, const Operand& right) {
    const std::partial_ordering found = order(left, right);
    if (op == "<=>")
        return found == std::partial_ordering::unordered ? INT32_MIN
                                                         : truth(std::is_gt(found)) - truth(std::is_lt(found));
    if (op == "===" || op == "!==") {
        const bool both_nan =
            found == std::partial_ordering::unordered && std::isnan(left.number()) && std::isnan(right.number());
        return truth((left.value == right.value || both_nan) == (op == "==="));
    }
    if (op == "==" || op == "!=") return truth(std::is_eq(found) == (op == "=="));
    return truth((op.front() == '<' ? std::is_lt(found) : std::is_gt(found)) || (op.size() == 2 && std::is_eq(found)));
}

/// A negative count shifts the other way.
Integer shift(std::string_view op, Integer value, Integer count) {
    const bool left = (op.front() == '<') == (count >= 0);
    const Integer distance = std::abs(std::clamp<Integer>(count, -64, 64));
    if (!left && op.size() == 2) return value >> std::min<Integer>(distance, 63);
    if (distance == 64) return 0;
    return wrapped(left ? static_cast<Bits>(value) << distance : static_cast<Bits>(value) >> distance);
}

Integer power(Bits base, Integer exponent) {
    Bits result = 1;
    for (; exponent > 0; exponent >>= 1, base *= base) result *= (exponent & 1) != 0 ? base : 1;
    return wrapped(result);
}

Integer divide(const Token& op, Integer a, Integer b) {
    if (b == 0) throw LineError(op.column, "division by zero");
    if (b == -1) return op.text == "/" ? wrapped(-static_cast<Bits>(a)) : 0;
    return op.text == "/" ? a / b : a % b;
}

Integer on_bits(std::string_view op, Integer a, Integer b) {
    const auto count = static_cast<int>(b & 63);
    if (op == "><<") return std::rotl(static_cast<std::uint32_t>(a), count);
    if (op == ">><") return std::rotr(static_cast<std::uint32_t>(a), count);
    if (op == "><<<") return wrapped(std::rotl(static_cast<Bits>(a), count));
    if (op == ">>><") return wrapped(std::rotr(static_cast<Bits>(a), count));
    if (op == "&") return a & b;
    if (op == "|") return a | b;
    if (op == "^") return a ^ b;
    if (op == "!^") return ~(a ^ b);
    if (op == "&&") return truth(a != 0 && b != 0);
    if (op == "||") return truth(a != 0 || b != 0);
    if (op == "^^" || op == "!^^") return truth(((a != 0) != (b != 0)) == (op == "^^"));
    return shift(op, a, b);
}

Value on_integers(const Token& op, Integer a, Integer b) {
    if (op.text == "+") return wrapped(static_cast<Bits>(a) + static_cast<Bits>(b));
    if (op.text == "-") return wrapped(static_cast<Bits>(a) - static_cast<Bits>(b));
    if (op.text == "*") return wrapped(static_cast<Bits>(a) * static_cast<Bits>(b));
    if (op.text == "/" || op.text == "%") return divide(op, a, b);
    if (op.text != "**") return on_bits(op.text, a, b);
    if (b < 0) return std::pow(static_cast<double>(a), static_cast<double>(b));
    return power(static_cast<Bits>(a), b);
}

std::optional<Value> on_floats(std::string_view op, double a, const Operand& right) {
    const double b = right.number();
    if (op == "+") return a + b;
    if (op == "-") return a - b;
    if (op == "*") return a * b;
    if (op == "/") return a / b;
    if (op == "%") return std::fmod(a, b);
    if (op == "**") return std::pow(a, b);
    if (op != "<<" && op != ">>") return std::nullopt;
    const auto count = static_cast<int>(std::clamp<Integer>(right.integer(), -5000, 5000));
    return std::ldexp(a, op == "<<" ? count : -count);
}

Register renumbered(const Token& op, Register reg, Integer step) {
    const Integer first = reg.address < isa::file_registers ? 0 : isa::file_registers;
    const Integer count = reg.accumulator ? 6 : isa::file_registers;
    const Integer address = reg.address + std::clamp<Integer>(step, -64, 64);
    if (address < first || address >= first + count) {
        throw LineError(op.column, fmt::format("there is no register {} places from that one", step));
    }
    reg.address = static_cast<std::uint8_t>(address);
    if (reg.accumulator) reg.writable = isa::waddr::is_accumulator(reg.address);
    return reg;
}

Register rotated(const Token& op, Register reg, const Operand& amount) {
    const auto* by = amount.as<Register>();
    if (by != nullptr && !by->is_accumulator(5)) throw LineError(amount.column, "only r5 can give a rotation");
    if (reg.rotation == Register::by_r5 || (by != nullptr && reg.rotation != 0)) {
        throw LineError(op.column, "a rotation by r5 cannot be combined with another");
    }
    if (by != nullptr) {
        reg.rotation = Register::by_r5;
    } else {
        const Integer lanes = amount.integer() & 15;
        reg.rotation = static_cast<std::uint8_t>((reg.rotation + (op.text == ">>" ? lanes : -lanes)) & 15);
    }
    return reg;
}

/// Adds to something that is numbered: a register, a semaphore or a label.
std::optional<Value> stepped(const Token& op, const Operand& base, Integer step) {
    if (const auto* reg = base.as<Register>()) return renumbered(op, *reg, step);
    if (const auto* label = base.as<Label>()) return Label{wrapped(static_cast<Bits>(label->offset) + step)};
    const auto* semaphore = base.as<Semaphore>();
    if (semaphore == nullptr) return std::nullopt;
    const Operand number{wrapped(static_cast<Bits>(step) + semaphore->number), op.column};
    return Semaphore{semaphore->acquire, static_cast<std::uint32_t>(number.integer_in(0, 15, "a semaphore's number"))};
}

std::optional<Value> on_others(const Token& op, const Operand& left, const Operand& right) {
    if ((op.text == "<<" || op.text == ">>") && left.as<Register>() != nullptr) {
        return rotated(op, *left.as<Register>(), right);
    }
    if (op.text == "+" && left.as<Integer>() != nullptr) return stepped(op, right, left.integer());
    if (op.text == "+" && right.as<Integer>() != nullptr) return stepped(op, left, right.integer());
    if (op.text != "-") return std::nullopt;
    if (right.as<Integer>() != nullptr) return stepped(op, left, wrapped(-static_cast<Bits>(right.integer())));
    if (left.as<Label>() == nullptr || right.as<Label>() == nullptr) return std::nullopt;
    return on_integers(op, left.as<Label>()->offset, right.as<Label>()->offset);
}

}  // namespace

int precedence(const Token& token) {
    static const std::unordered_map<std::string_view, int> table{{"**", 12},
                                                                 {"*", 11},
                                                                 {"/", 11},
                                                                 {"%", 11},
                                                                 {"+", 10},
                                                                 {"-", 10},
                                                                 {"<<", 9},
                                                                 {">>", 9},
                                                                 {"<<<", 9},
                                                                 {">>>", 9},
                                                                 {"><<", 9},
                                                                 {">><", 9},
                                                                 {"><<<", 9},
                                                                 {">>><", 9},
                                                                 {"<", relational},
                                                                 {"<=", relational},
                                                                 {">", relational},
                                                                 {">=", relational},
                                                                 {"<=>", relational},
                                                                 {"==", equality},
                                                                 {"!=", equality},
                                                                 {"===", equality},
                                                                 {"!==", equality},
                                                                 {"&", 6},
                                                                 {"^", 5},
                                                                 {"!^", 5},
                                                                 {"|", 4},
                                                                 {"&&", 3},
                                                                 {"^^", 2},
                                                                 {"!^^", 2},
                                                                 {"||", 1}};
    if (token.kind != Token::Kind::symbol) return 0;
    const auto found = table.find(token.text);
    return found == table.end() ? 0 : found->second;
}

bool is_unary_operator(const Token& token) {
    if (token.kind == Token::Kind::name) return functions().contains(token.text);
    return token.kind == Token::Kind::symbol && token.text.size() == 1 &&
           std::string_view("+-~!").find(token.text) != std::string_view::npos;
}

Value apply_unary(const Token& op, const Operand& operand) {
    if (op.text == "+") return operand.value;
    if (op.text == "~") return ~operand.integer();
    if (op.text == "!") return truth(operand.integer() == 0);
    if (const auto* integer = operand.as<Integer>()) {
        if (op.text == "-" || (op.text == "abs" && *integer < 0)) return wrapped(-static_cast<Bits>(*integer));
        if (op.text == "abs" || op.text == "ceil" || op.text == "floor") return *integer;
    }
    if (op.text == "-") return -operand.number();
    const double result = functions().at(op.text)(operand.number());
    if (op.text != "ceil" && op.text != "floor") return result;
    if (std::isnan(result) || std::abs(result) >= 0x1p63) {
        throw LineError(op.column, fmt::format("{} does not fit an integer", result));
    }
    return static_cast<Integer>(result);
}

Value apply_binary(const Token& op, const Operand& left, const Operand& right) {
    if (precedence(op) == relational || precedence(op) == equality) return compare(op.text, left, right);
    if (left.as<Integer>() != nullptr && right.as<Integer>() != nullptr) {
        return on_integers(op, left.integer(), right.integer());
    }
    const std::optional<Value> result =
        left.is_number() && right.is_number() ? on_floats(op.text, left.number(), right) : on_others(op, left, right);
    if (!result) {
        throw LineError(op.column, fmt::format("'{}' does not apply to {} and {}", op.text, kind_name(left.value),
                                               kind_name(right.value)));
    }
    return *result;
}

}  // namespace qpulab::assembler
