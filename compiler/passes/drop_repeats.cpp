#include "compiler/passes/drop_repeats.h"

#include <fmt/core.h>

#include <algorithm>
#include <optional>

#include "compiler/emit/hazards.h"
#include "compiler/mir/control_flow.h"
#include "compiler/mir/machine.h"

namespace qpulab::passes {
namespace {

using namespace mir;

/// An operation, by the places that it reads.
struct Formula {
    Opcode opcode = Opcode::nop;
    std::array<Operand, 2> sources;

    bool operator==(const Formula&) const = default;
};

/// What the flags, r3 and r5 would get again from these operations.
class Known {
public:
    /// Says whether the operation changes anything.
    bool step(const Instruction& operation) {
        if (operation.opcode == Opcode::switch_turn) formulas_ = {};
        const Location written = emit::result_location(operation);
        const std::optional<Formula> formula = formula_of(operation);
        std::optional<Formula>* target = nullptr;
        if (operation.sets_flags) {
            target = &formulas_[0];
        } else if (written == scratch || written == r5) {
            target = &formulas_[written == scratch ? 1 : 2];
        }
        if (target != nullptr && formula && *target == formula && !operation.result.is_value() &&
            operation.sets_flags != operation.result.exists()) {
            return false;
        }
        if (written == scratch) formulas_[1].reset();
        if (written == r5) formulas_[2].reset();
        if (target != nullptr) *target = formula;
        for (std::optional<Formula>& known : formulas_) {
            if (known && written.is_register() && std::ranges::count(known->sources, written, &Operand::location) != 0)
                known.reset();
        }
        return true;
    }

    void keep_common(const Known& other) {
        for (std::size_t index = 0; index < formulas_.size(); ++index) {
            if (formulas_[index] != other.formulas_[index]) formulas_[index].reset();
        }
    }

private:
    static std::optional<Formula> formula_of(const Instruction& operation) {
        if (!is_lanewise(operation.opcode) || operation.is_conditional()) return std::nullopt;
        Formula formula{operation.opcode, operation.operands};
        for (Operand& source : formula.sources) {
            if (source.location.is_port() && !source.is_always_available()) return std::nullopt;
            if (source.is_value()) source = Operand::fixed(source.location);
        }
        return formula;
    }

    std::array<std::optional<Formula>, 3> formulas_;
};

}  // namespace

Changed drop_repeats(Function& function, Remarks& remarks) {
    const ControlFlow flow(function);
    std::vector<Known> at_ends(function.blocks.size());  // nothing, of a way back round a loop
    std::size_t count = 0;
    for (const BlockId id : flow.order()) {
        Known known = id == 0 ? Known{} : at_ends[flow.predecessors(id).front()];
        for (const BlockId predecessor : flow.predecessors(id)) known.keep_common(at_ends[predecessor]);
        Block& block = function.blocks[id];
        emit::unbundle(block);
        std::vector<Instruction> needed;
        needed.reserve(block.instructions.size());
        for (const Instruction& operation : block.instructions) {
            if (known.step(operation)) needed.push_back(operation);
        }
        count += block.instructions.size() - needed.size();
        block.instructions = std::move(needed);
        at_ends[id] = known;
    }
    if (count != 0) remarks.add({}, fmt::format("repeated operations dropped: {}", count));
    return changed_if(count != 0);
}

}  // namespace qpulab::passes
