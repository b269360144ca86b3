#pragma once

// A trial for each kind of built-in. Each gives nothing for a built-in of another kind.

#include <optional>

#include "tests/compiler/language/builtins/declarations.h"
#include "tests/compiler/language/builtins/trial.h"

namespace qpulab::testing {

/// Maths, common, integer and relational functions and conversions, on about this many sets of scalar operands.
[[nodiscard]] std::optional<Trial> componentwise_trial(const Declaration& builtin, unsigned samples);

/// Geometric functions, `any`, `all` and the shuffles.
[[nodiscard]] std::optional<Trial> whole_vector_trial(const Declaration& builtin);

/// Vector and half loads and stores, async copies, `prefetch` and atomics.
[[nodiscard]] std::optional<Trial> memory_trial(const Declaration& builtin);

/// `*(global float4*)in2`, for the stem `in` and the index 2.
[[nodiscard]] std::string as_vector(const Type& type, std::string_view stem, std::size_t index);

/// Wraps statements that use `staged`, a pointer to a copy in that address space of the work-item's part of a buffer.
[[nodiscard]] std::string with_staged(std::string_view buffer, const Type& pointer, unsigned length,
                                      const std::string& statements);

}  // namespace qpulab::testing
