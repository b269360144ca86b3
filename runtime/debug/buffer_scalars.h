#pragma once

#include <array>
#include <vector>

#include "runtime/debug/build.h"
#include "runtime/debug/stops.h"

namespace qpulab::debug {

/// A buffer as a row of scalars: each component of each element in turn.
struct BufferScalars {
    Buffer buffer;
    std::vector<runtime::Component> components;  ///< Of one element.

    [[nodiscard]] std::size_t elements() const { return buffer.size / buffer.element.size; }
    [[nodiscard]] std::size_t count() const { return elements() * components.size(); }
    [[nodiscard]] isa::ScalarType type_of(std::size_t index) const {
        return components[index % components.size()].type;
    }
    [[nodiscard]] MemoryPlace place_of(std::size_t index) const;
    /// Followed by zeros.
    [[nodiscard]] std::array<std::uint8_t, 8> bytes_of(std::size_t index, const emulator::Machine& machine) const;
    [[nodiscard]] runtime::Number value_of(std::size_t index, const emulator::Machine& machine) const;

private:
    [[nodiscard]] std::uint32_t offset_of(std::size_t index) const;
};

}  // namespace qpulab::debug
