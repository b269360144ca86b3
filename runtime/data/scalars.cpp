#include "runtime/data/scalars.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstring>

namespace qpulab::runtime {
namespace {

using isa::DataType;
using isa::ScalarType;

static_assert(std::endian::native == std::endian::little);

struct ScalarFacts {
    ScalarType type;
    std::string_view name;
    std::uint32_t size;
    Number least;
    Number greatest;
};

template <typename T>
constexpr ScalarFacts facts_like(ScalarType type, std::string_view name) {
    return {type, name, sizeof(T), std::numeric_limits<T>::lowest(), std::numeric_limits<T>::max()};
}

constexpr std::array scalar_facts{
    facts_like<std::int8_t>(ScalarType::i8, "char"),        facts_like<std::uint8_t>(ScalarType::u8, "uchar"),
    facts_like<std::int16_t>(ScalarType::i16, "short"),     facts_like<std::uint16_t>(ScalarType::u16, "ushort"),
    facts_like<std::int32_t>(ScalarType::i32, "int"),       facts_like<std::uint32_t>(ScalarType::u32, "uint"),
    facts_like<std::int64_t>(ScalarType::i64, "long"),      facts_like<std::uint64_t>(ScalarType::u64, "ulong"),
    ScalarFacts{ScalarType::f16, "half", 2, -65504, 65504}, facts_like<float>(ScalarType::f32, "float"),
};

const ScalarFacts& facts_of(ScalarType type) { return scalar_facts.at(static_cast<std::size_t>(type)); }

constexpr int half_fraction_bits = 10;
constexpr int half_least_exponent = -14;
constexpr std::uint64_t half_sign = 0x8000;
constexpr std::uint64_t half_infinity = 0x7c00;
constexpr std::uint64_t half_nan = 0x7e00;

Number from_half(std::uint64_t bits) {
    const std::uint64_t magnitude = bits & ~half_sign;
    if (magnitude > half_infinity) return std::numeric_limits<Number>::quiet_NaN();
    const int steps = std::max(static_cast<int>(magnitude >> half_fraction_bits) - 1, 0);
    const Number significand = magnitude - (static_cast<std::uint64_t>(steps) << half_fraction_bits);
    const Number value = magnitude == half_infinity
                             ? std::numeric_limits<Number>::infinity()
                             : std::ldexp(significand, steps + half_least_exponent - half_fraction_bits);
    return (bits & half_sign) != 0 ? -value : value;
}

std::uint64_t to_half(Number value) {
    if (std::isnan(value)) return half_nan;
    const Number magnitude = std::min<Number>(std::abs(value), 65536);
    const int exponent = std::max(std::ilogb(magnitude), half_least_exponent);
    // The leading bit of the significand carries into the exponent field, as does rounding up.
    const auto significand = std::llrint(std::ldexp(magnitude, half_fraction_bits - exponent));
    const std::uint64_t bits = ((exponent - half_least_exponent) << half_fraction_bits) + significand;
    return std::signbit(value) ? bits | half_sign : bits;
}

std::uint64_t bits_of(Number value, ScalarType type) {
    if (type == ScalarType::f32) return std::bit_cast<std::uint32_t>(static_cast<float>(value));
    if (type == ScalarType::f16) return to_half(value);
    return value < 0 ? static_cast<std::int64_t>(value) : static_cast<std::uint64_t>(value);
}

void add_components(const DataType& type, std::uint32_t offset, const std::string& path, std::vector<Component>& all) {
    switch (type.kind) {
        case DataType::Kind::scalar:
            all.push_back({offset, type.scalar, path});
            break;
        case DataType::Kind::vector:
            for (std::uint32_t i = 0; i < type.count; ++i) {
                all.push_back({offset + i * size_of(type.scalar), type.scalar, fmt::format("{}.s{:x}", path, i)});
            }
            break;
        case DataType::Kind::array:
            for (std::uint32_t i = 0; i < type.count && type.size != 0; ++i) {
                const DataType& element = type.members.at(0);
                add_components(element, offset + i * element.size, fmt::format("{}[{}]", path, i), all);
            }
            break;
        case DataType::Kind::structure:
            for (const DataType& member : type.members) {
                add_components(member, offset + member.offset, fmt::format("{}.{}", path, member.field), all);
                if (is_union(type)) break;
            }
            break;
    }
}

}  // namespace

std::uint32_t size_of(ScalarType type) { return facts_of(type).size; }
std::string_view name_of(ScalarType type) { return facts_of(type).name; }
bool is_float(ScalarType type) { return type == ScalarType::f16 || type == ScalarType::f32; }
bool is_signed(ScalarType type) { return facts_of(type).least < 0; }
Number greatest_value(ScalarType type) { return facts_of(type).greatest; }

std::optional<std::string> misfit(Number value, ScalarType type) {
    const ScalarFacts& facts = facts_of(type);
    if (is_float(type)) {
        std::array<std::uint8_t, sizeof(float)> rounded{};
        store_scalar(rounded.data(), type, value);
        if (!std::isfinite(value) || std::isfinite(load_scalar(rounded.data(), type))) return std::nullopt;
        return fmt::format("{} is too large for the type {}", static_cast<double>(value), facts.name);
    }
    if (value != std::trunc(value)) {
        return fmt::format("{} is not a whole number, which the type {} needs", static_cast<double>(value), facts.name);
    }
    if (value >= facts.least && value <= facts.greatest) return std::nullopt;
    return fmt::format("{:.20g} is outside the range of {}, {:.20g} to {:.20g}", value, facts.name, facts.least,
                       facts.greatest);
}

Number load_scalar(const std::uint8_t* bytes, ScalarType type) {
    std::uint64_t bits = 0;
    std::memcpy(&bits, bytes, size_of(type));
    if (type == ScalarType::f32) return std::bit_cast<float>(static_cast<std::uint32_t>(bits));
    if (type == ScalarType::f16) return from_half(bits);
    if (!is_signed(type)) return bits;
    const std::uint32_t unused = 64 - 8 * size_of(type);
    return static_cast<std::int64_t>(bits << unused) >> unused;
}

void store_scalar(std::uint8_t* bytes, ScalarType type, Number value) {
    const std::uint64_t bits = bits_of(value, type);
    std::memcpy(bytes, &bits, size_of(type));
}

std::string format_scalar(Number value, ScalarType type) {
    return is_float(type) ? fmt::format("{}", static_cast<float>(value)) : fmt::format("{:.0f}", value);
}

std::vector<Component> components_of(const DataType& type) {
    std::vector<Component> all;
    add_components(type, 0, "", all);
    return all;
}

bool is_union(const DataType& type) {
    return type.members.size() > 1 && type.members[0].size != 0 && type.members[1].offset == 0;
}

std::optional<DataType> builtin_type(std::string_view name) {
    for (const ScalarFacts& facts : scalar_facts) {
        DataType type{.name = std::string(name), .size = facts.size, .scalar = facts.type};
        if (name == facts.name) return type;
        for (const std::uint32_t count : {2, 3, 4, 8, 16}) {
            if (name != fmt::format("{}{}", facts.name, count)) continue;
            type.kind = DataType::Kind::vector;
            type.count = count;
            type.size *= std::bit_ceil(count);
            return type;
        }
    }
    return std::nullopt;
}

std::vector<std::string> scalar_type_names() {
    std::vector<std::string> names;
    names.reserve(scalar_facts.size());
    for (const ScalarFacts& facts : scalar_facts) names.emplace_back(facts.name);
    return names;
}

}  // namespace qpulab::runtime
