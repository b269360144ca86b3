#pragma once

// Turns what a launch file says of a value or a buffer into bytes.

#include <cstddef>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "runtime/data/buffer.h"
#include "runtime/launch/setting.h"

namespace qpulab::runtime {

/// Why a launch file cannot give a value of this type, if it cannot.
[[nodiscard]] std::optional<std::string> size_fault(const isa::DataType& type);

/// Why it cannot give a buffer of them, if it cannot.
[[nodiscard]] std::optional<std::string> element_fault(const isa::DataType& type);

/// A number, a list for a vector or an array, or a table for a struct.
[[nodiscard]] Bytes read_value(const Setting& setting, const isa::DataType& type);

struct ContentsContext {
    std::filesystem::path folder;
    std::uint32_t seed = 0;
    std::optional<std::size_t> count;     ///< Of elements, where it is known beforehand.
    std::vector<std::string> other_keys;  ///< That the table may have as well.
};

/// The bytes that a buffer's `count` asks for, or 0 if it has none.
[[nodiscard]] std::size_t stated_size(const Setting& setting, const isa::DataType& element);

/// A list of values, or a table with `count`, and one of `fill`, `values` and `file`.
[[nodiscard]] Bytes read_contents(const Setting& setting, const isa::DataType& element, const ContentsContext& context);

}  // namespace qpulab::runtime
