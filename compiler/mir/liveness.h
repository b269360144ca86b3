#pragma once

#include <cstdint>
#include <vector>

#include "compiler/mir/control_flow.h"
#include "compiler/mir/function.h"

namespace qpulab::mir {

/// What a masked write does to the old value's life.
enum class MaskedWrites : std::uint8_t {
    /// The truth. Lanes that are masked off still hold the old value, so it lives up to the write; and a value
    /// that lanes take out of a loop at different times lives through all of the loop.
    keep_old_value,
    /// As if each work-item had a processor of its own. It is wrong to allocate with this.
    end_old_value,
};

/// Which words and spilled values are live at the ends of each block, before registers are allocated.
class Liveness {
public:
    Liveness(const Function& function, const ControlFlow& flow, MaskedWrites rule = MaskedWrites::keep_old_value);

    /// In ascending order, without the block's own phis.
    [[nodiscard]] const std::vector<ValueId>& live_in(BlockId block) const { return live_in_[block]; }
    /// In ascending order, with what the block gives to phis.
    [[nodiscard]] const std::vector<ValueId>& live_out(BlockId block) const { return live_out_[block]; }
    [[nodiscard]] bool is_word(ValueId value) const { return is_word_[value]; }

    /// Calls `visit` with each value that has to be live for `instruction`.
    template <typename Visit>
    void for_each_needed(const Instruction& instruction, Visit&& visit) const {
        const bool skips_kept = rule_ == MaskedWrites::end_old_value && instruction.is_masked;
        for_each_use(instruction, [&](const Operand& operand) {
            if (operand.needs_location() && !(skips_kept && &operand == &instruction.kept)) visit(operand.number);
        });
    }

private:
    MaskedWrites rule_;
    std::vector<bool> is_word_;
    std::vector<std::vector<ValueId>> live_in_;
    std::vector<std::vector<ValueId>> live_out_;
};

/// For each instruction of each block, how many words are live just before it or just after, whichever is more.
[[nodiscard]] std::vector<std::vector<std::uint32_t>> pressures_at_instructions(const Function& function,
                                                                                const Liveness& liveness);

/// For each block, the most words that are live at any one point in it.
[[nodiscard]] std::vector<std::uint32_t> peak_pressures(const Function& function, const Liveness& liveness);

/// The greatest of those over the blocks of a loop.
[[nodiscard]] std::size_t peak_in(const Loop& loop, const std::vector<std::uint32_t>& peaks);

}  // namespace qpulab::mir
