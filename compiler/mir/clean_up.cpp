#include "compiler/mir/clean_up.h"

#include <algorithm>
#include <utility>

#include "compiler/mir/control_flow.h"
#include "compiler/mir/definitions.h"
#include "compiler/mir/fold.h"

namespace qpulab::mir {
namespace {

class Propagator {
public:
    explicit Propagator(Function& function) : function_(function), flow_(function), definitions_(function) {}

    bool run() {
        bool changed = false;
        while (sweep()) changed = true;
        replacements_.apply(function_);
        return changed;
    }

private:
    bool sweep() {
        bool changed = false;
        for (const BlockId block : flow_.order()) {
            for (Phi& phi : function_.blocks[block].phis) changed |= settle(phi.result, only_input(phi, block));
            for (Instruction& instruction : function_.blocks[block].instructions) {
                for_each_use(instruction, [&](Operand& operand) { replacements_.apply(operand); });
                if (instruction.kept.is_undefined()) {
                    instruction.make_unconditional();
                    changed = true;
                }
                if (instruction.result.is_word()) changed |= settle(instruction.result, fold(instruction));
            }
        }
        return changed;
    }

    bool settle(const Operand& result, const std::optional<Operand>& value) {
        if (!value || replacements_.is_replaced(result.number)) return false;
        replacements_.replace(result.number, *value);
        return true;
    }

    std::optional<Operand> only_input(Phi& phi, BlockId block) const {
        Operand only = Operand::undefined();
        for (Phi::Input& input : phi.inputs) {
            replacements_.apply(input.value);
            if (input.value == phi.result || input.value.is_undefined()) continue;
            if (!only.is_undefined() && only != input.value) return std::nullopt;
            only = input.value;
        }
        if (!only.is_value()) return only;
        const BlockId home = definitions_.block_of(only);
        return home != block && flow_.dominates(home, block) ? std::optional(only) : std::nullopt;
    }

    Function& function_;
    ControlFlow flow_;
    Definitions definitions_;
    Replacements replacements_;
};

bool skip_empty_blocks(Function& function) {
    const auto only_jumps = [&](BlockId id) {
        const Block& block = function.blocks[id];
        return block.phis.empty() && block.instructions.front().opcode == Opcode::jump &&
               function.blocks[block.successors[0]].phis.empty();
    };
    bool changed = false;
    for (Block& block : function.blocks) {
        for (BlockId& successor : block.successors) {
            // Counted, since an endless loop can be all jumps.
            const BlockId before = successor;
            for (std::size_t hops = 0; hops < function.blocks.size() && only_jumps(successor); ++hops) {
                if (hops != 0 && successor == before) break;
                successor = function.blocks[successor].successors[0];
            }
            changed |= successor != before;
        }
        if (block.successors.size() == 2 && block.successors[0] == block.successors[1]) {
            block.turn_into_jump(block.successors[0]);
        }
    }
    return changed;
}

bool join_blocks(Function& function) {
    const ControlFlow flow(function);
    bool changed = false;
    for (const BlockId id : flow.order()) {
        Block& block = function.blocks[id];
        while (block.successors.size() == 1) {
            const BlockId next_id = block.successors[0];
            Block& next = function.blocks[next_id];
            if (flow.predecessors(next_id).size() != 1 || !next.phis.empty()) break;
            block.instructions.pop_back();
            block.instructions.insert(block.instructions.end(), next.instructions.begin(), next.instructions.end());
            block.is_cold &= next.is_cold;
            block.successors = std::exchange(next.successors, {});
            for (const BlockId successor : block.successors) function.blocks[successor].rename_predecessor(next_id, id);
            changed = true;
        }
    }
    return changed;
}

}  // namespace

bool propagate_values(Function& function) { return Propagator(function).run(); }

bool remove_dead_code(Function& function) {
    std::vector<const Instruction*> instruction_of(function.value_count);
    std::vector<const Phi*> phi_of(function.value_count);
    std::vector<bool> is_needed(function.value_count);
    std::vector<ValueId> pending;
    const auto need = [&](const Operand& operand) {
        if (!operand.is_value() || is_needed[operand.number]) return;
        is_needed[operand.number] = true;
        pending.push_back(operand.number);
    };
    const auto must_stay = [](const Instruction& instruction) {
        return instruction.has_effect() && instruction.opcode != Opcode::tmu_load;
    };
    for (const Block& block : function.blocks) {
        for (const Phi& phi : block.phis) phi_of[phi.result.number] = &phi;
        for (const Instruction& instruction : block.instructions) {
            if (instruction.result.is_value()) instruction_of[instruction.result.number] = &instruction;
            if (must_stay(instruction)) for_each_use(instruction, need);
        }
    }
    while (!pending.empty()) {
        const ValueId value = pending.back();
        pending.pop_back();
        if (instruction_of[value] != nullptr) for_each_use(*instruction_of[value], need);
        if (phi_of[value] != nullptr) std::ranges::for_each(phi_of[value]->inputs, need, &Phi::Input::value);
    }

    std::size_t removed = 0;
    for (Block& block : function.blocks) {
        removed += std::erase_if(block.phis, [&](const Phi& phi) { return !is_needed[phi.result.number]; });
        removed += std::erase_if(block.instructions, [&](const Instruction& instruction) {
            return !must_stay(instruction) && !is_needed[instruction.result.number];
        });
    }
    return removed != 0;
}

bool simplify_control_flow(Function& function) {
    bool changed = skip_empty_blocks(function);
    remove_unreachable_blocks(function);
    changed |= join_blocks(function);
    remove_unreachable_blocks(function);
    return changed;
}

}  // namespace qpulab::mir
