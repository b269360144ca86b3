#pragma once

#include <cstdint>
#include <vector>

#include "compiler/mir/liveness.h"

namespace qpulab::regalloc {

/// How many instructions lie between the start of a block and the nearest use of each value that is live there.
class NextUses {
public:
    static constexpr std::uint32_t never = UINT32_MAX;
    /// Leaving a loop counts as this far, so that what a loop uses is nearer than what comes after it.
    static constexpr std::uint32_t loop_exit = 1U << 20;

    NextUses(const mir::Function& function, const mir::ControlFlow& flow, const mir::Liveness& liveness);

    /// For a value that is live into `block`, or one of its phis; else `never`.
    [[nodiscard]] std::uint32_t from_start(mir::BlockId block, mir::ValueId value) const;
    /// For each value of Liveness::live_out, in its order. A phi of words uses its input when its own result is used. A
    /// spilled phi does not need it in a register.
    [[nodiscard]] std::vector<std::uint32_t> from_end(mir::BlockId block) const;

private:
    struct Entry {
        mir::ValueId value = 0;
        std::uint32_t distance = never;
        bool is_phi = false;
    };

    bool update(mir::BlockId block);

    const mir::Function& function_;
    const mir::ControlFlow& flow_;
    const mir::Liveness& liveness_;
    std::vector<std::vector<Entry>> entries_;  ///< For each block, in order of value.
};

[[nodiscard]] constexpr std::uint32_t add_distances(std::uint32_t a, std::uint32_t b) {
    if (a == NextUses::never || b == NextUses::never) return NextUses::never;
    return a < NextUses::never - 1 - b ? a + b : NextUses::never - 1;
}

}  // namespace qpulab::regalloc
