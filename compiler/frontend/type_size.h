#pragma once

#include <fmt/core.h>

#include "compiler/frontend/limits.h"
#include "support/error.h"

namespace qpulab::frontend {

/// Throws InputError if a type is too large to be written out as a tree: a few lines that each use the last type twice
/// have more fields than any memory holds. `parts_of` lists the types directly inside one.
template <typename Type, typename PartsOf>
void check_type_size(Type* whole, std::string_view name, const PartsOf& parts_of) {
    std::size_t parts = 0;
    const auto visit = [&](const auto& self, Type* type, std::size_t depth) -> void {
        if (++parts > max_type_parts || depth > max_type_depth) {
            throw InputError(fmt::format("the type '{}' has more than {} parts, or is nested more than {} deep", name,
                                         max_type_parts, max_type_depth));
        }
        for (Type* part : parts_of(type)) self(self, part, depth + 1);
    };
    visit(visit, whole, 0);
}

}  // namespace qpulab::frontend
