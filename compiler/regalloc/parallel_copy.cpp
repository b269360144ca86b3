#include "compiler/regalloc/parallel_copy.h"

#include <algorithm>

namespace qpulab::regalloc {

using namespace mir;

std::vector<Copy> order_parallel_copy(std::vector<Copy> copies, Location spare_register, Location spare_slot) {
    std::erase_if(copies,
                  [](const Copy& copy) { return copy.from.is_undefined() || copy.from.location == copy.to.location; });
    const auto is_still_read = [&](Location location) {
        return std::ranges::any_of(copies, [&](const Copy& copy) { return copy.from.location == location; });
    };
    std::vector<Copy> ordered;
    // A broken cycle is finished before any other is touched, so nothing runs while the spare holds a value.
    while (!copies.empty()) {
        const auto ready =
            std::ranges::find_if(copies, [&](const Copy& copy) { return !is_still_read(copy.to.location); });
        if (ready != copies.end()) {
            ordered.push_back(*ready);
            copies.erase(ready);
            continue;
        }
        Operand& in_cycle = copies.front().from;
        Operand spare = in_cycle;
        spare.location = in_cycle.location.is_slot() ? spare_slot : spare_register;
        ordered.push_back({spare, in_cycle});
        in_cycle = spare;
    }
    return ordered;
}

}  // namespace qpulab::regalloc
