#pragma once

#include <cstdint>
#include <limits>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "isa/data_type.h"

namespace qpulab::runtime {

/// Device data, little-endian like the host.
using Bytes = std::vector<std::uint8_t>;

/// Holds every value of every scalar type exactly.
using Number = long double;
static_assert(std::numeric_limits<Number>::digits >= 64);

[[nodiscard]] std::uint32_t size_of(isa::ScalarType type);
[[nodiscard]] std::string_view name_of(isa::ScalarType type);
[[nodiscard]] bool is_float(isa::ScalarType type);
[[nodiscard]] bool is_signed(isa::ScalarType type);
[[nodiscard]] Number greatest_value(isa::ScalarType type);

/// Why `value` cannot be stored as a `type`, if it cannot. Rounding a float is no reason.
[[nodiscard]] std::optional<std::string> misfit(Number value, isa::ScalarType type);

[[nodiscard]] Number load_scalar(const std::uint8_t* bytes, isa::ScalarType type);

/// Floats round to nearest and integers wrap.
void store_scalar(std::uint8_t* bytes, isa::ScalarType type, Number value);

/// The shortest text that reads back as the same `type`.
[[nodiscard]] std::string format_scalar(Number value, isa::ScalarType type);

/// One scalar within a type.
struct Component {
    std::uint32_t offset = 0;
    isa::ScalarType type = isa::ScalarType::u32;
    std::string path;  ///< As C would select it: `.position.s1`.
};

/// The scalars of a type in memory order, without padding. A union has those of its first member.
[[nodiscard]] std::vector<Component> components_of(const isa::DataType& type);

[[nodiscard]] bool is_union(const isa::DataType& type);

/// The built-in scalar or vector type of this name: `uint`, `float4`.
[[nodiscard]] std::optional<isa::DataType> builtin_type(std::string_view name);

[[nodiscard]] std::vector<std::string> scalar_type_names();

}  // namespace qpulab::runtime
