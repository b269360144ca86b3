#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace qpulab::isa {

enum class ScalarType : std::uint8_t { i8, u8, i16, u16, i32, u32, i64, u64, f16, f32 };

/// The layout of an OpenCL C type in the device's memory. A pointer is a `u32`, and `void` a `u8`.
struct DataType {
    enum class Kind : std::uint8_t { scalar, vector, array, structure };

    Kind kind = Kind::scalar;
    std::string name;                     ///< As the source spells it.
    std::uint32_t size = 0;               ///< In bytes, padding included: 16 for `float3`.
    ScalarType scalar = ScalarType::u32;  ///< Of a scalar, or of a vector's components.
    std::uint32_t count = 1;              ///< A vector's components, or an array's elements.
    std::vector<DataType> members;        ///< The fields of a struct or union; an array's one element type.
    std::string field;                    ///< As a member of a struct or union: its name,
    std::uint32_t offset = 0;             ///< and its first byte there.

    bool operator==(const DataType&) const = default;
};

}  // namespace qpulab::isa
