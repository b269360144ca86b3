#include "isa/range_guard.h"

#include <fmt/core.h>

namespace qpulab::isa {

std::string describe(const RangeGuard& guard) {
    std::string text = "a range of ";
    for (std::size_t d = 0; d < guard.least.size(); ++d) {
        text += fmt::format("{}{}", d == 0 ? "" : " x ", guard.least[d]);
        if (!guard.most) text += " or more";
        if (guard.most && (*guard.most)[d] != guard.least[d]) text += fmt::format(" to {}", (*guard.most)[d]);
        if (guard.multiple[d] != 1) text += fmt::format(" by {}s", guard.multiple[d]);
    }
    return guard.most ? text + ", with no offset" : text;
}

}  // namespace qpulab::isa
