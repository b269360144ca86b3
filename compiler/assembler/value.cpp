#include "compiler/assembler/value.h"

#include <fmt/core.h>

#include <array>
#include <bit>
#include <cmath>

#include "compiler/assembler/lexer.h"

namespace qpulab::assembler {

std::string_view kind_name(const Value& value) {
    static constexpr std::array<std::string_view, std::variant_size_v<Value>> names{
        "an integer", "a float", "a list of lane values", "a register", "a semaphore", "a label"};
    return names.at(value.index());
}

void Operand::fail_expected(std::string_view what) const {
    throw LineError(column, fmt::format("expected {}, found {}", what, kind_name(value)));
}

std::int64_t Operand::integer() const {
    if (as<std::int64_t>() == nullptr) fail_expected("an integer");
    return *as<std::int64_t>();
}

std::int64_t Operand::integer_in(std::int64_t least, std::int64_t most, std::string_view what) const {
    const std::int64_t found = integer();
    if (found < least || found > most) {
        throw LineError(column, fmt::format("{} must be from {} to {}, not {}", what, least, most, found));
    }
    return found;
}

double Operand::number() const {
    if (!is_number()) fail_expected("a number");
    return as<double>() != nullptr ? *as<double>() : static_cast<double>(integer());
}

std::uint32_t Operand::word() const {
    if (as<std::int64_t>() != nullptr) {
        return static_cast<std::uint32_t>(integer_in(INT32_MIN, UINT32_MAX, "a 32-bit constant"));
    }
    const auto narrow = static_cast<float>(number());
    if (std::isinf(narrow) && !std::isinf(number())) {
        throw LineError(column, fmt::format("{} is too large for a 32-bit float", number()));
    }
    return std::bit_cast<std::uint32_t>(narrow);
}

}  // namespace qpulab::assembler
