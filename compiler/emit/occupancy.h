#pragma once

#include <cstdint>
#include <vector>

#include "compiler/emit/layout.h"

namespace qpulab::emit {

/// What one register or spill slot holds just before a machine instruction runs.
struct Occupant {
    static constexpr mir::ValueId nameless = UINT32_MAX;

    mir::Location location;
    mir::ValueId value = nameless;
    bool is_live = false;
    bool only_for_masks = false;  ///< It would be dead if a masked write ended the old value's life.

    bool operator==(const Occupant&) const = default;
};

/// The words `begin` to `end - 1`, before each of which a location has the same occupant.
struct Tenancy {
    Occupant occupant;
    std::uint32_t begin = 0;
    std::uint32_t end = 0;
};

/// All in which the occupant has a name or is live, in order of `begin` and then of location.
[[nodiscard]] std::vector<Tenancy> trace_occupancy(const mir::Function& function, const Layout& layout);

}  // namespace qpulab::emit
