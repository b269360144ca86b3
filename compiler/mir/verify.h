#pragma once

#include <optional>
#include <string>

#include "compiler/mir/function.h"

namespace qpulab::mir {

struct Fault {
    BlockId block = 0;
    std::size_t item = 0;  ///< 0 is the block itself; then come its phis, and its instructions.
    std::string message;
};

/// The first way in which a function breaks the rules of its stage.
[[nodiscard]] std::optional<Fault> verify(const Function& function);

}  // namespace qpulab::mir
