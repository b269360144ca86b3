#pragma once

// The units are quick with words that are adjacent across the lanes, and slow with words that are adjacent within one
// work-item. A few rotations turn the second kind into the first.

#include <vector>

#include "compiler/mir/builder.h"

namespace qpulab::select {

/// Transposes two or four values within each pair or quad of lanes. It is its own inverse.
[[nodiscard]] std::vector<mir::Operand> transpose_neighbours(mir::Builder& builder, std::vector<mir::Operand> values);

/// Whether `interleave` can take so many bytes from each lane.
[[nodiscard]] constexpr bool can_interleave(std::uint32_t bytes) {
    return bytes == 3 || (bytes % 4 == 0 && bytes <= 16);
}

/// Given `bytes` from each lane in `words`, returns rows that hold those of lane 0, then those of lane 1, and so on.
[[nodiscard]] std::vector<mir::Operand> interleave(mir::Builder& builder, std::vector<mir::Operand> words,
                                                   std::uint32_t bytes);

}  // namespace qpulab::select
