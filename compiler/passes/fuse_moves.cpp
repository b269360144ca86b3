#include "compiler/passes/fuse_moves.h"

#include <fmt/core.h>

#include <algorithm>
#include <span>

#include "compiler/emit/hazards.h"
#include "compiler/mir/machine.h"
#include "compiler/passes/live_registers.h"

namespace qpulab::passes {
namespace {

using namespace mir;
using Operations = std::span<Instruction>;

/// Further back than this, the registers have nearly always been used again.
constexpr std::size_t reach = 24;

bool writes(const Instruction& operation, Location location) {
    const Location written = emit::result_location(operation);
    return written.is_register() && written == location;
}

bool reads(const Instruction& operation, Location location) {
    bool found = false;
    for_each_use(operation, [&](const Operand& operand) { found |= operand.location == location; });
    return found;
}

/// The flags of an add-ALU operation say as much of its result's sign and zero as those of a move would.
bool set_flags_early(Instruction& maker, Operations between) {
    const bool suits = info(maker.opcode).unit == Unit::add_alu && !maker.is_conditional() && !maker.sets_flags;
    maker.sets_flags |= suits && std::ranges::none_of(between, [](const Instruction& operation) {
                            return operation.sets_flags || operation.is_conditional();
                        });
    return suits && maker.sets_flags;
}

bool can_sink(const Instruction& maker, Operations between) {
    const auto reads_stream = [](const Operand& operand) {
        return operand.location.is_port() && !operand.is_always_available();
    };
    if (!is_alu_operation(maker.opcode) || maker.is_conditional() || maker.sets_flags ||
        std::ranges::any_of(maker.operands, reads_stream)) {
        return false;
    }
    return std::ranges::none_of(between, [&](const Instruction& operation) {
        return reads(operation, maker.result.location) || writes(operation, maker.operands[0].location) ||
               writes(operation, maker.operands[1].location);
    });
}

/// `operations` ends with a move. Turns it, or what made its source, into a nop if the other can do both jobs.
void fuse_last(Operations operations, const RegisterSet& live_after) {
    Instruction& move = operations.back();
    const Location source = move.operands[0].location;
    const Operations before = operations.first(operations.size() - 1);
    const auto found = std::find_if(before.rbegin(), before.rend(),
                                    [&](const Instruction& operation) { return writes(operation, source); });
    if (found == before.rend() || found->result.location != source) return;
    Instruction& maker = *found;
    const Operations between(found.base(), before.end());

    if (move.sets_flags) {
        if (set_flags_early(maker, between)) move = {};
    } else if (!live_after.contains(source) && can_sink(maker, between)) {
        move.opcode = maker.opcode;
        move.operands = maker.operands;
        maker = {};
    }
}

}  // namespace

Changed fuse_moves(Function& function, Remarks& remarks) {
    const std::vector<RegisterSet> at_starts = live_at_starts(function);
    std::size_t removed = 0;
    for (Block& block : function.blocks) {
        emit::unbundle(block);
        RegisterSet live = live_at_end(block, at_starts);
        for (std::size_t end = block.instructions.size(); end > 0; --end) {
            const Instruction& operation = block.instructions[end - 1];
            const bool feeds_a_unit = operation.result.location.is_port() || operation.result.location == r5;
            if (operation.opcode == Opcode::mov && (operation.sets_flags ? !operation.result.exists() : feeds_a_unit)) {
                fuse_last(Operations(block.instructions).first(end).last(std::min(end, reach)), live);
            }
            live.step_back(operation);
        }
        removed += std::erase_if(block.instructions,
                                 [](const Instruction& operation) { return operation.opcode == Opcode::nop; });
    }
    if (removed != 0) remarks.add({}, fmt::format("moves fused into the operations that feed them: {}", removed));
    return changed_if(removed != 0);
}

}  // namespace qpulab::passes
