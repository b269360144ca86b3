#include "tests/differential/expressions.h"

#include <fmt/core.h>

#include <array>
#include <bit>

namespace qpulab::testing {
namespace {

// Whatever could overflow is done unsigned. Narrow scalars are promoted to int, where only a product can.
constexpr std::array integer_patterns{
    "(T)($ & $)",
    "(T)($ | $)",
    "(T)($ ^ $)",
    "(T)($ ^ $)",
    "(T)(~$)",
    "(T)($ & K)",
    "(T)($ >> $)",
    "(T)($ >> N)",
    "as_T((U)(as_U($) + as_U($)))",
    "as_T((U)(as_U($) + as_U($)))",
    "as_T((U)(as_U($) - as_U($)))",
    "as_T((U)(as_U($) + as_U(K)))",
    "as_T((U)(-as_U($)))",
    "as_T((U)(as_U($) << as_U($)))",
    "as_T((U)(as_U($) << N))",
    "min($, $)",
    "max($, $)",
    "clamp($, (T)(3), (T)(100))",
    "(T)(@ ? $ : $)",
    "(T)(@ ? $ : $)",
    "bitselect($, $, $)",
};

constexpr std::array built_in_patterns{
    "add_sat($, $)",   "sub_sat($, $)", "hadd($, $)",  "rhadd($, $)",  "rotate($, $)",
    "rotate($, K)",    "clz($)",        "popcount($)", "mul_hi($, $)", "as_T(abs((T)($ | (T)(1))))",
    "select($, $, $)",
};

constexpr std::array vector_patterns{
    "as_T($ < $)", "as_T($ == $)", "as_T($ >= K)", "($ > $ ? $ : $)", "as_T(as_U($) * as_U($))",
};

// Floats are kept to integers and halves small enough that no operation rounds.
constexpr std::array scalar_patterns{
    "(T)in[# % 256]",
    "(T)in[item + N]",
    "(T)in[N]",
    "(T)in[shared % 256]",
    "(T)bytes[# % 256]",
    "(T)bytes[item + N]",
    "(T)((global const short*)in)[# % 512]",
    "(T)((global const ulong*)in)[# % 128]",
    "(T)table[# % 8]",
    "(T)array[# % 5]",
    "(T)array[N % 5]",
    "(T)pair.small",
    "(T)pair.list[# % 3]",
    "(T)settings.list[# % 3]",
    "(T)settings.small",
    "(T)own[# % 4]",
    "(T)(@)",
    "(T)((short)# * (char)# + (char)#)",
    "(T)mix_in(#, #)",
    "(T)mul24(# & 0xffffu, # & 0xffffu)",
    "(T)(int)((float)(# % 1000) * (float)((int)(# % 2001) - 1000) + (float)(# % 77))",
    "(T)(int)floor((float)((int)(# % 999) - 500) * 0.25f)",
    "(T)(int)rint(fmin((float)(# % 99) * 0.5f, (float)(# % 64)))",
};

constexpr std::array condition_patterns{
    "$ < $",      "$ >= $",        "$ == $",
    "$ != K",     "$ > K",         "(# & 1) != 0",
    "# % 3 == 0", "item % N == 0", "shared % 2 == 0",
    "shared > N", "@ && @",        "@ || @",
    "!@",         "@ != @",        "(float)(# % 50) < (float)(# % 40) * 1.5f",
};

constexpr std::array<std::int64_t, 22> notable_numbers{
    0,   1,   2,   3,      7,        15,        16,        31,         32, 33,  127,
    128, 255, 256, 0xffff, 0xffffff, INT32_MAX, INT32_MIN, UINT32_MAX, -1, -16, INT64_MIN,
};

constexpr std::array<unsigned, 8> vector_counts{2, 2, 3, 4, 4, 4, 8, 16};

}  // namespace

std::string IntegerType::name() const {
    constexpr std::array stems{"char", "short", "int", "long"};
    return fmt::format("{}{}{}", is_signed ? "" : "u", stems.at(std::countr_zero(bits / 8)),
                       count == 1 ? "" : std::to_string(count));
}

Expressions::Expressions(RandomChoice& random) : random_(random), has_vectors_(random.one_in(3)) {
    if (!random_.one_in(3)) widths_.insert(widths_.end(), {8, 16});
    if (random_.one_in(3)) widths_.push_back(64);
}

IntegerType Expressions::any_type() {
    IntegerType type{.bits = random_.among(widths_), .is_signed = random_.one_in(2)};
    if (has_vectors_ && random_.one_in(4)) type.count = random_.among(vector_counts);
    if (type.bits * type.count > 128) type.count = 128 / type.bits;
    return type;
}

std::string Expressions::constant(const IntegerType& type) {
    std::uint64_t value = random_.among(notable_numbers);
    if (random_.one_in(3)) {
        value = random_.word();
        value = (value << 32 | random_.word()) >> random_.below(64);
    }
    return fmt::format("(({})(({}){:#x}ul))", type.name(), type.scalar().name(), value);
}

std::string Expressions::swizzle(unsigned from_count, unsigned to_count) {
    std::string text = ".s";
    for (unsigned i = 0; i < to_count; ++i) text += fmt::format("{:x}", random_.below(from_count));
    return text;
}

std::string Expressions::converted(std::string text, IntegerType from, const IntegerType& to) {
    if (from.count == 1 && to.count > 1) return fmt::format("({})({})", to.name(), converted(text, from, to.scalar()));
    if (from.count > 1 && (from.count != to.count || random_.one_in(3))) {
        text = "(" + text + ")" + swizzle(from.count, to.count);
        from.count = to.count;
    }
    if (from == to) return text;
    return fmt::format("convert_{}{}({})", to.name(), random_.one_in(5) ? "_sat" : "", text);
}

std::string Expressions::leaf(const IntegerType& type) {
    if (random_.one_in(8)) return constant(type);
    const Variable* variable = &random_.among(variables);
    for (int tries = 0; tries < 2 && variable->type != type; ++tries) variable = &random_.among(variables);
    return converted(variable->name, variable->type, type);
}

/// The same bits from a type with other components.
std::string Expressions::reinterpreted(const IntegerType& type, int depth) {
    IntegerType from{.bits = random_.among(widths_), .is_signed = random_.one_in(2)};
    from.count = type.bits * type.count / from.bits;
    if (type.count == 3 || from.count == 0 || from.count > 16) return leaf(type);
    return fmt::format("as_{}({})", type.name(), of_type(from, depth));
}

/// Never by 0 or -1.
std::string Expressions::division(const IntegerType& type, int depth) {
    const bool is_negative = type.is_signed && random_.one_in(3);
    const char operation = random_.one_in(2) ? '/' : '%';
    constexpr std::array divisors{"$", "(T)($ >> N)", "(T)($ & (T)(63))", "K", "(T)(N)"};
    const char* divisor = random_.among(divisors);
    return fill(
        fmt::format("(T)($ {} {}({}, (T)({})))", operation, is_negative ? "min" : "max", divisor, is_negative ? -2 : 1),
        type, depth);
}

std::string Expressions::of_type(const IntegerType& type, int depth) {
    if (depth <= 0 || random_.one_in(6)) return leaf(type);
    --depth;
    switch (random_.below(16)) {
        case 0:
            return fill(random_.among(built_in_patterns), type, depth);
        case 1:
            return division(type, depth);
        case 2:
            return reinterpreted(type, depth);
        case 3: {
            const IntegerType from = any_type();
            return converted(of_type(from, depth), from, type);
        }
        case 4:
            if (type.count == 1)
                return fill(type.bits == 64 ? "(T)((U)$ * (U)$)" : "(T)((uint)$ * (uint)$)", type, depth);
            [[fallthrough]];
        case 5:
        case 6:
        case 7:
            if (type.count == 1) return fill(random_.among(scalar_patterns), type, depth);
            if (random_.one_in(2)) return fill(random_.among(vector_patterns), type, depth);
            return fill(fmt::format("vload{}(# % 8, (global const {}*)in + N)", type.count, type.scalar().name()), type,
                        depth);
        default:
            return fill(random_.among(integer_patterns), type, depth);
    }
}

std::string Expressions::condition(int depth) {
    const IntegerType type = any_type();
    if (type.count > 1) return fill(random_.one_in(2) ? "(any($ < $))" : "(all($ != $))", type, depth - 1);
    return "(" + fill(depth < 0 ? "$ < $" : random_.among(condition_patterns), type, depth - 1) + ")";
}

std::string Expressions::fill(std::string_view pattern, const IntegerType& type, int depth) {
    std::string text;
    for (const char letter : pattern) {
        switch (letter) {
            case '$':
                text += "(" + of_type(type, depth) + ")";
                break;
            case '#':
                text += "(" + of_type({}, depth) + ")";
                break;
            case '@':
                text += condition(depth);
                break;
            case 'K':
                text += constant(type);
                break;
            case 'N':
                text += std::to_string(random_.between(1, 20));
                break;
            case 'T':
                text += type.name();
                break;
            case 'U':
                text += IntegerType{type.bits, false, type.count}.name();
                break;
            default:
                text += letter;
        }
    }
    return text;
}

}  // namespace qpulab::testing
