#include "compiler/mir/ssa.h"

// Cytron and others, "Efficiently Computing Static Single Assignment Form", pruned by liveness.

#include <algorithm>
#include <utility>

#include "compiler/mir/control_flow.h"
#include "compiler/mir/liveness.h"

namespace qpulab::mir {
namespace {

struct Variable {
    Operand name;
    std::vector<BlockId> writes;
};

std::vector<Variable> find_writes(const Function& function) {
    std::vector<Variable> variables(function.value_count);
    for_each_definition_in(function, [&](BlockId block, const Operand& result) {
        variables[result.number].name = result;
        variables[result.number].writes.push_back(block);
    });
    return variables;
}

void place_phis(Function& function, const ControlFlow& flow, const std::vector<Variable>& variables) {
    const Liveness liveness(function, flow);
    const auto frontiers = flow.dominance_frontiers();
    std::vector<ValueId> last_reached(function.blocks.size(), UINT32_MAX);
    for (const auto& [name, writes] : variables) {
        if (writes.size() < 2) continue;
        for (std::vector<BlockId> pending = writes; !pending.empty();) {
            const BlockId block = pending.back();
            pending.pop_back();
            for (const BlockId join : frontiers[block]) {
                if (std::exchange(last_reached[join], name.number) == name.number) continue;
                pending.push_back(join);
                if (!std::ranges::binary_search(liveness.live_in(join), name.number)) continue;
                Phi& phi = function.blocks[join].phis.emplace_back(Phi{name});
                for (const BlockId predecessor : flow.predecessors(join)) phi.inputs.push_back({predecessor, name});
            }
        }
    }
}

class Renamer {
public:
    Renamer(Function& function, const ControlFlow& flow, const std::vector<Variable>& variables)
        : function_(function), flow_(flow), variables_(variables), versions_(variables.size()) {}

    std::map<ValueId, ValueId> run() && {
        for (const BlockId block : flow_.dominator_order()) rename(block);
        return std::move(old_numbers_);
    }

private:
    struct Version {
        BlockId block;
        Operand value;
    };

    [[nodiscard]] bool is_variable(const Operand& operand) const {
        return operand.is_value() && variables_[operand.number].writes.size() > 1;
    }

    void write(Operand& result, BlockId block) {
        if (!is_variable(result)) return;
        const ValueId variable = result.number;
        result = function_.new_value(result.kind);
        versions_[variable].push_back({block, result});
        old_numbers_.emplace(result.number, variable);
    }

    void read(Operand& operand, BlockId block) {
        if (!is_variable(operand)) return;
        std::vector<Version>& versions = versions_[operand.number];
        while (!versions.empty() && !flow_.dominates(versions.back().block, block)) versions.pop_back();
        operand = versions.empty() ? Operand::undefined() : versions.back().value;
    }

    void rename(BlockId id) {
        Block& block = function_.blocks[id];
        for (Phi& phi : block.phis) write(phi.result, id);
        for (Instruction& instruction : block.instructions) {
            for_each_use(instruction, [&](Operand& operand) { read(operand, id); });
            write(instruction.result, id);
        }
        for (const BlockId successor : block.successors) {
            for (Phi& phi : function_.blocks[successor].phis) read(phi.input_from(id), id);
        }
    }

    Function& function_;
    const ControlFlow& flow_;
    const std::vector<Variable>& variables_;
    std::vector<std::vector<Version>> versions_;
    std::map<ValueId, ValueId> old_numbers_;
};

}  // namespace

std::map<ValueId, ValueId> rename_into_ssa(Function& function) {
    const ControlFlow flow(function);
    const std::vector<Variable> variables = find_writes(function);
    place_phis(function, flow, variables);
    return Renamer(function, flow, variables).run();
}

}  // namespace qpulab::mir
