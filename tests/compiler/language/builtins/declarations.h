#pragma once

// Every overload of OpenCL C 1.2's built-ins, as Clang's opencl-c.h lists them.

#include <string>
#include <vector>

#include "isa/data_type.h"

namespace qpulab::testing {

/// A scalar or a vector, or a pointer to one. Other types, such as `size_t` and `event_t`, count as `uint`.
struct Type {
    isa::ScalarType scalar = isa::ScalarType::u32;
    unsigned width = 1;
    std::string space;  ///< Of a pointer: `global`.

    [[nodiscard]] std::string name() const;
    /// The scalars from one to the next in an array.
    [[nodiscard]] unsigned step() const { return width == 3 ? 4 : width; }
};

struct Declaration {
    std::string text;
    std::string name;
    Type result;
    std::vector<Type> parameters;

    [[nodiscard]] bool has(std::string_view part) const { return name.find(part) != std::string::npos; }
};

[[nodiscard]] Declaration parse_declaration(const std::string& text);

/// All but those for images.
[[nodiscard]] const std::vector<Declaration>& builtin_declarations();

}  // namespace qpulab::testing
