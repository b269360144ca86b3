#include "compiler/passes/order_writes.h"

#include <fmt/core.h>

#include <algorithm>
#include <span>

namespace qpulab::passes {
namespace {

using namespace mir;

/// Enough for every register to take its neighbour's value.
constexpr std::size_t furthest_sunk = 80;

bool reads(const Instruction& instruction, const Operand& value) {
    return instruction.operands[0] == value || instruction.operands[1] == value || instruction.kept == value;
}

/// `instructions` begins with the write. Says whether it moved.
bool sink_below_readers(std::span<Instruction> instructions, const Operand& present) {
    const Instruction& write = instructions.front();
    auto last_reader = instructions.begin();
    for (auto later = instructions.begin() + 1; later != instructions.end(); ++later) {
        const bool changes_flags = later->sets_flags || (later->flags.exists() && later->flags != write.flags);
        if (reads(*later, write.result) || (write.is_conditional() && changes_flags)) break;
        if (reads(*later, present)) last_reader = later;
    }
    std::rotate(instructions.begin(), instructions.begin() + 1, last_reader + 1);
    return last_reader != instructions.begin();
}

}  // namespace

Changed order_writes(Function& function, Remarks& remarks) {
    std::vector<Operand> phi_of_input(function.value_count);
    for (const Block& block : function.blocks) {
        for (const Phi& phi : block.phis) {
            for (const Phi::Input& input : phi.inputs) {
                if (input.value.is_word()) phi_of_input[input.value.number] = phi.result;
            }
        }
    }
    std::size_t moved = 0;
    for (Block& block : function.blocks) {
        for (std::size_t index = block.instructions.size(); index-- > 0;) {
            const Instruction& write = block.instructions[index];
            if (!write.result.is_word() || write.has_effect() || !is_lanewise(write.opcode)) continue;
            const Operand present = write.kept.is_word() ? write.kept : phi_of_input[write.result.number];
            const auto rest = std::span(block.instructions).subspan(index);
            if (present.exists() && sink_below_readers(rest.first(std::min(rest.size(), furthest_sunk)), present))
                ++moved;
        }
    }
    if (moved != 0) remarks.add({}, fmt::format("writes moved below the reads of what they replace: {}", moved));
    return changed_if(moved != 0);
}

}  // namespace qpulab::passes
