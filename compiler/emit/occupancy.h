#pragma once

#include <cstdint>
#include <functional>
#include <span>

#include "compiler/emit/layout.h"

namespace qpulab::emit {

/// What one register or spill slot holds just before a machine instruction runs.
struct Occupant {
    static constexpr mir::ValueId nameless = UINT32_MAX;

    mir::Location location;
    mir::ValueId value = nameless;
    bool is_live = false;
    bool only_for_masks = false;  ///< It would be dead if a masked write ended the old value's life.
};

/// Calls `visit` for each word of each block in turn, with all registers and slots.
void trace_occupancy(const mir::Function& function, const Layout& layout,
                     const std::function<void(std::uint32_t word, std::span<const Occupant>)>& visit);

}  // namespace qpulab::emit
