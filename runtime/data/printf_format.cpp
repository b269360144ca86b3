#include "runtime/data/printf_format.h"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <clocale>
#include <cstdio>
#include <cstdlib>

namespace qpulab::runtime {
namespace {

using isa::PrintfKind;

/// Of a width or a precision. C asks for 4095 characters from one conversion.
constexpr int widest_field = 4095;

/// `%[flags][width][.precision][vN][length]letter`.
struct Conversion {
    std::string flags;
    int width = 0;
    int precision = -1;
    std::size_t components = 1;
    std::optional<unsigned> bits;
    char letter = 0;

    [[nodiscard]] bool is_one_of(std::string_view letters) const { return letters.find(letter) != letters.npos; }
};

/// The C library does the work, whatever locale a host program has chosen.
template <typename Value>
std::string by_c_library(const Conversion& conversion, std::string_view length, Value value) {
    static const locale_t plain = newlocale(LC_ALL_MASK, "C", nullptr);
    const std::string format = fmt::format("%{}*.*{}{}", conversion.flags, length, conversion.letter);
    const auto print = [&](char* to, std::size_t room) {
        return std::snprintf(to, room, format.c_str(), conversion.width, conversion.precision, value);
    };
    const locale_t chosen = uselocale(plain);
    std::string text(std::max(print(nullptr, 0), 0), '\0');
    print(text.data(), text.size() + 1);
    uselocale(chosen);
    return text;
}

std::string padded(Conversion conversion, const std::string& text) {
    conversion.letter = 's';
    return by_c_library(conversion, "", text.c_str());
}

std::optional<std::string> format_component(Conversion conversion, const PrintfArgument& argument, std::uint64_t bits) {
    const bool is_real = argument.kind == PrintfKind::real;
    if (is_real != conversion.is_one_of("aAeEfFgG")) return std::nullopt;
    if (is_real) return by_c_library(conversion, "", double{std::bit_cast<float>(static_cast<std::uint32_t>(bits))});
    if (conversion.is_one_of("diouxX")) {
        const unsigned unused = 64 - std::min(conversion.bits.value_or(32), 8 * isa::bytes_of(argument.kind));
        if (conversion.is_one_of("di"))
            return by_c_library(conversion, "ll", static_cast<long long>(bits << unused) >> unused);
        return by_c_library(conversion, "ll", static_cast<unsigned long long>(bits << unused) >> unused);
    }
    if (conversion.letter == 'c') return by_c_library(conversion, "", static_cast<int>(bits));
    if (conversion.letter == 'p') {
        conversion.precision = -1;
        return padded(conversion, fmt::format("{:#x}", bits));
    }
    if (conversion.letter != 's' || !argument.read_string) return std::nullopt;
    const std::optional<std::string> text = argument.read_string();
    return text ? std::optional(padded(conversion, *text)) : std::nullopt;
}

class Formatter {
public:
    Formatter(std::string_view format, std::span<const PrintfArgument> arguments)
        : rest_(format), arguments_(arguments) {}

    std::string run() && {
        std::string text;
        while (!rest_.empty()) {
            const std::string_view start = rest_;
            if (take("%%")) {
                text += '%';
            } else if (take("%")) {
                const std::optional<std::string> converted = convert();
                text += converted ? *converted : start.substr(0, start.size() - rest_.size());
            } else {
                text += take_letter();
            }
        }
        return text;
    }

private:
    bool take(std::string_view prefix) {
        if (!rest_.starts_with(prefix)) return false;
        rest_.remove_prefix(prefix.size());
        return true;
    }

    char take_letter() {
        if (rest_.empty()) return 0;
        const char letter = rest_.front();
        rest_.remove_prefix(1);
        return letter;
    }

    [[nodiscard]] bool is_at_one_of(std::string_view letters) const {
        return !rest_.empty() && letters.find(rest_.front()) != letters.npos;
    }

    const PrintfArgument* take_argument() { return used_ < arguments_.size() ? &arguments_[used_++] : nullptr; }

    /// Saturates just beyond the widest field.
    int take_number() {
        constexpr int too_wide = widest_field + 1;
        if (take("*")) {
            const PrintfArgument* given = take_argument();
            if (given == nullptr || given->kind != PrintfKind::int32) return too_wide;
            return std::clamp(static_cast<int>(given->components.front()), -too_wide, too_wide);
        }
        int number = 0;
        while (is_at_one_of("0123456789")) number = std::min(10 * number + (take_letter() - '0'), too_wide);
        return number;
    }

    std::optional<unsigned> take_length() {
        if (take("hh")) return 8;
        if (take("hl") || take("z") || take("t")) return 32;
        if (take("h")) return 16;
        if (take("ll") || take("l")) return 64;
        return std::nullopt;
    }

    Conversion take_conversion() {
        Conversion conversion;
        while (is_at_one_of("-+ #0")) conversion.flags += take_letter();
        conversion.width = take_number();
        if (take(".")) conversion.precision = take_number();
        if (take("v")) conversion.components = take_number();
        conversion.bits = take_length();
        conversion.letter = take_letter();
        return conversion;
    }

    std::optional<std::string> convert() {
        Conversion conversion = take_conversion();
        if (!conversion.is_one_of("diouxXaAeEfFgGcsp")) return std::nullopt;
        const PrintfArgument* argument = take_argument();
        if (argument == nullptr || argument->components.size() != conversion.components ||
            std::max(std::abs(conversion.width), conversion.precision) > widest_field) {
            return std::nullopt;
        }
        // A vector's length is often left out, although the specification asks for it.
        if (conversion.components > 1 && !conversion.bits) conversion.bits = 64;
        std::string text;
        for (const std::uint64_t& bits : argument->components) {
            const std::optional<std::string> component = format_component(conversion, *argument, bits);
            if (!component) return std::nullopt;
            text += (&bits == argument->components.data() ? "" : ",") + *component;
        }
        return text;
    }

    std::string_view rest_;
    std::span<const PrintfArgument> arguments_;
    std::size_t used_ = 0;
};

}  // namespace

std::string format_printf(std::string_view format, std::span<const PrintfArgument> arguments) {
    return Formatter(format, arguments).run();
}

}  // namespace qpulab::runtime
