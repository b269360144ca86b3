#pragma once

// NumPy's descriptions of types, as the header of a .npy file has them.

#include <optional>
#include <string_view>
#include <utility>
#include <vector>

#include "runtime/data/scalars.h"

namespace qpulab::runtime {

struct NumberFormat {
    std::optional<isa::ScalarType> type;  ///< None for a double.
    std::size_t size = sizeof(double);
    std::size_t numbers_per_item = 1;
    bool big_endian = false;

    [[nodiscard]] Number load(const std::uint8_t* bytes) const;
};

/// The numbers in one item of an array, each with its offset.
struct ItemLayout {
    std::size_t size = 0;
    std::vector<std::pair<std::size_t, NumberFormat>> numbers;

    void append(const ItemLayout& field);
};

/// `f4` for a float.
[[nodiscard]] std::string_view npy_code(isa::ScalarType type);

/// Of a description such as `'<f4'`; nothing if that is not a number's.
[[nodiscard]] std::optional<NumberFormat> number_format(std::string_view text);

/// Of a description such as `[('tag', '|u1'), ('', '|V3'), ('at', '<f4', (2,))]`. Gives nothing for a field that is
/// neither numbers nor padding, or for more numbers than `most`.
[[nodiscard]] std::optional<ItemLayout> record_layout(std::string_view description, std::size_t most);

}  // namespace qpulab::runtime
