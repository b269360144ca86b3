#include "compiler/passes/load_queues.h"

#include <algorithm>
#include <ranges>

namespace qpulab::passes {

using namespace mir;

std::vector<InFlight> lookups_in_flight(const Function& function, const ControlFlow& flow) {
    std::vector<InFlight> at_starts(function.blocks.size());
    for (const BlockId block : flow.order()) {
        InFlight now = at_starts[block];
        for (const Instruction& instruction : function.blocks[block].instructions) now.step(instruction);
        for (const BlockId successor : function.blocks[block].successors) at_starts[successor] = now;
    }
    return at_starts;
}

std::vector<bool> needs_stream_at_starts(const Function& function, const ControlFlow& flow) {
    std::vector<bool> needs(function.blocks.size());
    for (bool changed = true; changed;) {
        changed = false;
        for (const BlockId id : flow.order() | std::views::reverse) {
            const Block& block = function.blocks[id];
            const auto first = std::ranges::find_if(block.instructions, &Instruction::uses_stream);
            const bool now = first != block.instructions.end()
                                 ? first->opcode != Opcode::stream_seek
                                 : std::ranges::any_of(block.successors, [&](BlockId next) { return needs[next]; });
            changed |= needs[id] != now;
            needs[id] = now;
        }
    }
    return needs;
}

}  // namespace qpulab::passes
