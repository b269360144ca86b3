#pragma once

// A block as the scheduler sees it: steps, each about one operation of the chip, on variables, each one register.

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "compiler/mir/function.h"
#include "compiler/passes/dependence_graph.h"
#include "compiler/passes/load_queues.h"

namespace qpulab::passes {

using VariableId = std::uint32_t;
inline constexpr VariableId no_variable = UINT32_MAX;

/// A value, or all those of a web.
struct Variable {
    mir::ValueId leader = 0;  ///< The same for all values of the web, in every block.
    bool is_web = false;
    bool is_live_in = false;
    bool is_live_out = false;
    bool is_uniform = false;  ///< All lanes are known to be equal, so r5 can hold it.
};

struct Step {
    mir::Instruction instruction;
    /// A move of the result to a port or to the flags, which `fuse-moves` will fold into the instruction.
    std::optional<mir::Instruction> sequel;

    std::array<VariableId, 2> reads{no_variable, no_variable};
    VariableId keeps = no_variable;  ///< Needed without a read port: what a condition keeps, or a setup word.
    VariableId writes = no_variable;

    /// The one whose result and effect are those of the step.
    [[nodiscard]] const mir::Instruction& last() const { return sequel && !sequel->sets_flags ? *sequel : instruction; }
    [[nodiscard]] bool sets_flags() const { return instruction.sets_flags || (sequel && sequel->sets_flags); }
};

struct Steps {
    std::vector<Step> steps;  ///< The last is the terminator.
    std::vector<Variable> variables;
    std::vector<std::vector<DependenceGraph::Node>> readers;  ///< Of each variable, in order.
};

struct BlockFacts {
    std::span<const mir::ValueId> live_out;
    InFlight in_flight;
};

/// Turns blocks into steps. It spells out the loads of constants and the copies that `lower` would add, splits each
/// lookup in two, and makes a stream's word an operand of its one reader.
class StepMaker {
public:
    StepMaker(mir::Function& function, const std::vector<std::vector<mir::ValueId>>& webs);

    [[nodiscard]] Steps make(const mir::Block& block, const BlockFacts& facts);
    /// The value that stands for all of this one's web.
    [[nodiscard]] mir::ValueId leader_of(mir::ValueId value) const {
        return value < values_.size() ? values_[value].leader : value;
    }

private:
    struct Value {
        mir::ValueId leader = 0;
        bool is_in_web = false;
        std::uint32_t uses = 0;
        VariableId variable = no_variable;  ///< Of a leader, in the block at hand.
    };

    mir::Operand new_value(const mir::Operand& in_web_of = {});
    [[nodiscard]] bool is_one_variable(const mir::Operand& a, const mir::Operand& b) const;
    void read_stream_directly(std::vector<mir::Instruction>& instructions) const;
    [[nodiscard]] std::vector<mir::Instruction> spell_out(const std::vector<mir::Instruction>& instructions,
                                                          const BlockFacts& facts);
    void spell_out_operands(mir::Instruction& instruction, std::vector<mir::Instruction>& before);
    [[nodiscard]] bool can_take_sequel(const Step& maker, const mir::Instruction& sequel) const;
    void fuse_sequels(Steps& block) const;

    mir::Function& function_;
    std::vector<Value> values_;
};

}  // namespace qpulab::passes
