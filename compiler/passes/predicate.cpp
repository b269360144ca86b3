#include "compiler/passes/predicate.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "compiler/mir/clean_up.h"
#include "compiler/mir/control_flow.h"
#include "compiler/mir/definitions.h"

namespace qpulab::passes {

using namespace mir;

namespace {

/// A choice begins with a copy of what its other lanes get. They have that already in the result of the last choice of
/// the same kind, if nothing reads that any more.
std::size_t chain_choices(Block& block, std::vector<std::uint32_t>& reads_left) {
    std::size_t count = 0;
    Instruction last;
    for (Instruction& choice : block.instructions) {
        for_each_use(choice, [&](const Operand& operand) {
            if (operand.is_word()) --reads_left[operand.number];
        });
        if (!choice.kept.exists() || choice.is_masked) continue;
        const Instruction before = std::exchange(last, choice);
        if (choice.flags != before.flags || choice.condition != before.condition || choice.kept != before.kept ||
            reads_left[before.result.number] != 0 || std::ranges::count(choice.operands, before.result) != 0) {
            continue;
        }
        choice.kept = before.result;
        ++count;
    }
    return count;
}

}  // namespace

Changed predicate(Function& function, Remarks& remarks) {
    std::size_t count = 0;
    const Definitions definitions(function);
    const std::vector<std::uint32_t> uses = count_uses(function);
    for (BlockId block = 0; block < function.blocks.size(); ++block) {
        const auto can_sink = [&](const Operand& value) {
            const Instruction* maker = definitions.instruction_of(value);
            return maker != nullptr && is_alu_operation(maker->opcode) && !maker->is_conditional() &&
                   !maker->has_effect() && uses[value.number] == 1 && definitions.block_of(value) == block;
        };
        for (Instruction& choice : function.blocks[block].instructions) {
            if (choice.opcode != Opcode::mov || !choice.is_conditional()) continue;
            if (!can_sink(choice.operands[0]) && !choice.is_masked && can_sink(choice.kept)) {
                std::swap(choice.operands[0], choice.kept);
                choice.condition = opposite(choice.condition);
            }
            if (!can_sink(choice.operands[0])) continue;
            const Instruction& maker = *definitions.instruction_of(choice.operands[0]);
            choice.opcode = maker.opcode;
            choice.operands = maker.operands;
            ++count;
        }
    }
    remove_dead_code(function);
    std::vector<std::uint32_t> reads_left = count_uses(function);
    // A phi that reads a value is never counted off, and other blocks are only after its own.
    for (const BlockId block : reverse_post_order(function)) count += chain_choices(function.blocks[block], reads_left);
    if (count != 0) remarks.add({}, fmt::format("moves spared: {}", count));
    return changed_if(count != 0);
}

}  // namespace qpulab::passes
