#include "runtime/data/scalars.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstring>

#include "isa/scalar_types.h"
#include "support/half.h"

namespace qpulab::runtime {
namespace {

using isa::DataType;
using isa::ScalarType;

static_assert(std::endian::native == std::endian::little);

struct Bounds {
    Number least;
    Number greatest;
};

template <typename T>
constexpr Bounds bounds_like{std::numeric_limits<T>::lowest(), std::numeric_limits<T>::max()};

Bounds bounds_of(ScalarType type) {
    // In the order of ScalarType.
    constexpr std::array bounds{bounds_like<std::int8_t>,   bounds_like<std::uint8_t>,  bounds_like<std::int16_t>,
                                bounds_like<std::uint16_t>, bounds_like<std::int32_t>,  bounds_like<std::uint32_t>,
                                bounds_like<std::int64_t>,  bounds_like<std::uint64_t>, Bounds{-65504, 65504},
                                bounds_like<float>};
    return bounds.at(static_cast<std::size_t>(type));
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

std::uint32_t size_of(ScalarType type) { return isa::scalar_bytes(type); }
std::string_view name_of(ScalarType type) { return isa::opencl_scalar_names.at(static_cast<std::size_t>(type)); }
bool is_float(ScalarType type) { return type == ScalarType::f16 || type == ScalarType::f32; }
bool is_signed(ScalarType type) { return bounds_of(type).least < 0; }
Number greatest_value(ScalarType type) { return bounds_of(type).greatest; }

std::optional<std::string> misfit(Number value, ScalarType type) {
    const auto [least, greatest] = bounds_of(type);
    if (is_float(type)) {
        std::array<std::uint8_t, sizeof(float)> rounded{};
        store_scalar(rounded.data(), type, value);
        if (!std::isfinite(value) || std::isfinite(load_scalar(rounded.data(), type))) return std::nullopt;
        return fmt::format("{} is too large for the type {}", static_cast<double>(value), name_of(type));
    }
    if (value != std::trunc(value)) {
        return fmt::format("{} is not a whole number, which the type {} needs", static_cast<double>(value),
                           name_of(type));
    }
    if (value >= least && value <= greatest) return std::nullopt;
    return fmt::format("{:.20g} is outside the range of {}, {:.20g} to {:.20g}", value, name_of(type), least, greatest);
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
    for (std::size_t scalar = 0; scalar < isa::opencl_scalar_names.size(); ++scalar) {
        for (const std::uint32_t count : {1, 2, 3, 4, 8, 16}) {
            DataType type = isa::scalar_or_vector(static_cast<ScalarType>(scalar), count);
            if (type.name == name) return type;
        }
    }
    return std::nullopt;
}

std::vector<std::string> scalar_type_names() {
    return {isa::opencl_scalar_names.begin(), isa::opencl_scalar_names.end()};
}

}  // namespace qpulab::runtime
