#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <functional>
#include <map>

#include "tests/compiler/language/builtins/float_functions.h"
#include "tests/compiler/language/builtins/trials.h"

namespace qpulab::testing {
namespace {

using isa::ScalarType;
using Scalars = std::array<Number, 3>;

/// What one component of each output should be.
struct Rule {
    std::function<Expected(const Scalars&)> first;
    std::function<Expected(const Scalars&)> second;
    Spread spread;
    bool wants_small_integers = false;
};

std::optional<Rule> float_rule(const Declaration& builtin) {
    const auto function = std::ranges::find(float_functions(), builtin.name, &FloatFunction::name);
    if (function == float_functions().end() ||
        (builtin.parameters[0].scalar != ScalarType::f32 && builtin.name != "nan"))
        return std::nullopt;
    const auto by = [&](FloatFunction::Exact exact, ScalarType type) {
        return [=, function = *function](const Scalars& in) -> Expected {
            const Number value = exact(in[0], in[1], in[2]);
            if (type != ScalarType::f32) return {value};
            return {value, function.bound,
                    std::abs(value) < function.least_scale ? function.least_scale * FLT_EPSILON : 0};
        };
    };
    return Rule{by(function->exact, builtin.result.scalar), by(function->second, builtin.parameters.back().scalar),
                function->spread, true};
}

std::optional<Rule> relation_rule(const Declaration& builtin) {
#define TEST_OF(name, test) {#name, [](float x, [[maybe_unused]] float y) -> bool { return test; }}
    static const std::map<std::string, bool (*)(float, float)> tests{
        TEST_OF(isequal, x == y),
        TEST_OF(isnotequal, x != y),
        TEST_OF(isgreater, x > y),
        TEST_OF(isgreaterequal, x >= y),
        TEST_OF(isless, x < y),
        TEST_OF(islessequal, x <= y),
        TEST_OF(islessgreater, std::islessgreater(x, y)),
        TEST_OF(isfinite, std::isfinite(x)),
        TEST_OF(isinf, std::isinf(x)),
        TEST_OF(isnan, std::isnan(x)),
        TEST_OF(isnormal, std::isnormal(x)),
        TEST_OF(isordered, !std::isunordered(x, y)),
        TEST_OF(isunordered, std::isunordered(x, y)),
        TEST_OF(signbit, std::signbit(x)),
    };
#undef TEST_OF
    if (!tests.contains(builtin.name)) return std::nullopt;
    const Number truth = builtin.result.width == 1 ? 1 : -1;
    return Rule{
        [=, test = tests.at(builtin.name)](const Scalars& in) { return Expected{test(in[0], in[1]) ? truth : 0}; }};
}

std::optional<Rule> selection_rule(const Declaration& builtin) {
    if (builtin.name != "select" && builtin.name != "bitselect") return std::nullopt;
    return Rule{[builtin](const Scalars& in) -> Expected {
        const ScalarType type = builtin.parameters[2].scalar;
        const std::uint64_t mask = bits_of(in[2], type);
        if (builtin.name == "bitselect")
            return {from_bits((bits_of(in[0], type) & ~mask) | (bits_of(in[1], type) & mask), type)};
        return {in[(builtin.result.width == 1 ? mask : mask >> (8 * runtime::size_of(type) - 1)) != 0 ? 1 : 0]};
    }};
}

Number converted(const Declaration& builtin, Number value) {
    const ScalarType to = builtin.result.scalar;
    const Rounding rounding = rounding_of(builtin.name, Rounding::toward_zero);
    if (to == ScalarType::f32) return rounded_to_float(value, rounding);
    const Number whole = rounded_to_integer(value, rounding);
    const Number bounded = std::isnan(whole) ? 0 : std::clamp(whole, least_value(to), runtime::greatest_value(to));
    if (builtin.has("_sat") || bounded == whole) return bounded;
    if (builtin.parameters[0].scalar == ScalarType::f32) return unspecified;
    return from_bits(bits_of(whole, ScalarType::u64), to);
}

std::optional<Rule> conversion_rule(const Declaration& builtin) {
    if (!builtin.has("convert_")) return std::nullopt;
    return Rule{[builtin](const Scalars& in) { return Expected{converted(builtin, in[0])}; }, {}, {{-300, 300}}};
}

/// Operands that are wide enough for any exact result but the product of two `ulong`s.
struct Integers {
    __int128_t a;
    __int128_t b;
    __int128_t c;
    ScalarType type;
    int bits;

    [[nodiscard]] std::uint64_t pattern() const { return bits_of(a, type); }
    [[nodiscard]] Number wrapped(__int128_t value) const { return from_bits(value, type); }
    [[nodiscard]] Number saturated(Number value) const {
        return std::clamp(value, least_value(type), runtime::greatest_value(type));
    }
    [[nodiscard]] __int128_t high_product() const { return (static_cast<__uint128_t>(a) * b) >> bits; }
    [[nodiscard]] Number saturated_sum_of_product() const {
        const Number rough = static_cast<Number>(a) * b;
        return saturated(std::abs(rough) > 0x1p100L ? rough : a * b + c);
    }
    [[nodiscard]] Number short_product(__int128_t added) const {
        const int least = runtime::is_signed(type) ? -(1 << 23) : 0;
        return std::min(a, b) < least || std::max(a, b) >= least + (1 << 24) ? unspecified : wrapped(a * b + added);
    }
    [[nodiscard]] Number rotated() const {
        const __uint128_t shifted = __uint128_t{pattern()} << (b & (bits - 1));
        return wrapped(shifted | shifted >> bits);
    }
};

std::optional<Rule> integer_rule(const Declaration& builtin) {
#define VALUE_OF(name, value) {#name, [](const Integers& n) -> Number { return value; }}
    static const std::map<std::string, Number (*)(const Integers&)> values{
        VALUE_OF(abs, std::max(n.a, -n.a)),
        VALUE_OF(abs_diff, std::max(n.a - n.b, n.b - n.a)),
        VALUE_OF(add_sat, n.saturated(n.a + n.b)),
        VALUE_OF(clamp, n.b > n.c ? unspecified : std::clamp(n.a, n.b, n.c)),
        VALUE_OF(clz, n.bits - std::bit_width(n.pattern())),
        VALUE_OF(hadd, (n.a + n.b) >> 1),
        VALUE_OF(mad24, n.short_product(n.c)),
        VALUE_OF(mad_hi, n.wrapped(n.high_product() + n.c)),
        VALUE_OF(mad_sat, n.saturated_sum_of_product()),
        VALUE_OF(max, std::max(n.a, n.b)),
        VALUE_OF(min, std::min(n.a, n.b)),
        VALUE_OF(mul24, n.short_product(0)),
        VALUE_OF(mul_hi, n.wrapped(n.high_product())),
        VALUE_OF(popcount, std::popcount(n.pattern())),
        VALUE_OF(rhadd, (n.a + n.b + 1) >> 1),
        VALUE_OF(rotate, n.rotated()),
        VALUE_OF(sub_sat, n.saturated(n.a - n.b)),
        VALUE_OF(upsample, n.a << n.bits | n.b),
    };
#undef VALUE_OF
    if (!values.contains(builtin.name)) return std::nullopt;
    return Rule{[type = builtin.parameters[0].scalar, value = values.at(builtin.name)](const Scalars& in) {
        const auto whole = [&](std::size_t i) { return static_cast<__int128_t>(in[i]); };
        return Expected{value({whole(0), whole(1), whole(2), type, static_cast<int>(8 * runtime::size_of(type))})};
    }};
}

Number draw(Operands& operands, const Rule& rule, ScalarType type, bool is_special) {
    if (type == ScalarType::f32 && is_special) return operands.special(rule.spread);
    if (type == ScalarType::i32 && rule.wants_small_integers && operands.below(4) != 0)
        return std::rint(operands.between(operands.below(4) == 0 ? Interval{-280, 280} : Interval{-20, 20}));
    return operands.any(type, rule.spread);
}

void add_item(Trial& trial, const Rule& rule, Operands& operands, unsigned width) {
    Scalars in{};
    for (unsigned i = 0; i < trial.outputs[0].length; ++i) {
        const bool is_special = operands.below(8) == 0;
        for (std::size_t p = 0; p < trial.inputs.size(); ++p) {
            Buffer<Number>& input = trial.inputs[p];
            if (i < input.length) in[p] = input.values.emplace_back(draw(operands, rule, input.type, is_special));
        }
        for (std::size_t o = 0; o < trial.outputs.size(); ++o)
            trial.outputs[o].values.push_back(i < width ? (o == 0 ? rule.first : rule.second)(in)
                                                        : Expected{unspecified});
    }
}

Trial trial_by(const Rule& rule, const Declaration& builtin, unsigned samples) {
    Trial trial{.outputs = {{builtin.result.scalar, builtin.result.step()}}};
    std::vector<std::string> arguments;
    for (const Type& parameter : builtin.parameters) {
        if (parameter.space.empty()) {
            arguments.push_back(as_vector(parameter, "in", trial.inputs.size()));
            trial.inputs.push_back({parameter.scalar, parameter.step()});
        } else {
            arguments.push_back(fmt::format("({} {}*)staged", parameter.space, parameter.name()));
            trial.outputs.push_back({parameter.scalar, parameter.step()});
        }
    }
    trial.body =
        fmt::format("{} = {}({});", as_vector(builtin.result, "out", 0), builtin.name, fmt::join(arguments, ", "));
    if (trial.outputs.size() > 1)
        trial.body = with_staged("out1", builtin.parameters.back(), builtin.result.step(), trial.body);
    Operands operands;
    for (unsigned left = items_for(samples, builtin.result.width); left > 0; --left)
        add_item(trial, rule, operands, builtin.result.width);
    return trial;
}

}  // namespace

std::optional<Trial> componentwise_trial(const Declaration& builtin, unsigned samples) {
    for (const auto rule_for : {float_rule, relation_rule, selection_rule, conversion_rule, integer_rule}) {
        if (const std::optional<Rule> rule = rule_for(builtin)) return trial_by(*rule, builtin, samples);
    }
    return std::nullopt;
}

}  // namespace qpulab::testing
