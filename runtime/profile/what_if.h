#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "runtime/profile/subject.h"

namespace qpulab::profile {

struct WhatIf {
    std::string_view name;         ///< As in JSON: `free_dma`.
    std::string_view description;  ///< `free DMA`.
    std::optional<Cycle> cycles;   ///< None if the launch then does not end.
    /// If not, the launch relied on what was taken away, and may have done other work.
    bool has_same_results = false;
};

/// Runs the subject with perfect caches, with free DMA, with a free mutex, and with all three. `real` is the machine as
/// an ordinary run left it.
[[nodiscard]] std::vector<WhatIf> ask_what_if(const Subject& subject, const emulator::Machine& real);

}  // namespace qpulab::profile
