#pragma once

#include <functional>
#include <string>
#include <vector>

#include "compiler/middle/pipeline.h"

namespace qpulab::middle {

struct MappingFreedom {
    bool may_spread = true;  ///< Tiling::items is allowed.
    bool may_narrow = true;  ///< So are more variants, for ranges that the guard leaves open.
};

/// Estimates the clocks that a kernel with no barrier or local memory takes under each tiling, and takes the least.
[[nodiscard]] std::vector<Mapping> cheapest_mappings(llvm::Function& kernel, const isa::Guard& guard,
                                                     const MappingFreedom& freedom,
                                                     const std::function<void(const std::string&)>& remark);

}  // namespace qpulab::middle
