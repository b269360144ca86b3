#pragma once

// Machine IR: one kernel as a QPU runs it, lane masks and the loop over tiles included. Every instruction acts on
// all 16 lanes; what a lane holds is the business of instruction selection alone.

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "compiler/mir/instruction.h"
#include "isa/program.h"

namespace qpulab::mir {

using BlockId = std::uint32_t;

struct Phi {
    struct Input {
        BlockId block = 0;
        Operand value;
    };

    Operand result;
    std::vector<Input> inputs;

    [[nodiscard]] const Operand& input_from(BlockId block) const;
    [[nodiscard]] Operand& input_from(BlockId block);
};

struct Block {
    std::vector<Phi> phis;
    std::vector<Instruction> instructions;  ///< The last is a jump, a branch or the end.
    std::vector<BlockId> successors;
    bool is_cold = false;  ///< It seldom runs, so it is laid out of the way and is given no register for its speed.

    [[nodiscard]] const Instruction& terminator() const { return instructions.back(); }
    [[nodiscard]] Instruction& terminator() { return instructions.back(); }
    void insert_before_terminator(Instruction instruction);
    void rename_predecessor(BlockId from, BlockId to);
    void turn_into_jump(BlockId target);
};

/// For the steps `begin` to `end - 1` of Origin::step, `value` is part of something that a debugger shows.
struct Binding {
    enum class Subject : std::uint8_t { variable, tiles_left, tiles_after, active_lanes };

    Subject subject = Subject::variable;
    std::uint32_t variable = 0;  ///< In DebugInfo::variables.
    std::uint32_t offset = 0;
    std::uint32_t size = 4;
    std::uint32_t begin = 0;
    std::uint32_t end = 0;
    Operand value;
};

/// How far a function has come. Each stage has its own rules, which `verify` enforces.
enum class Stage : std::uint8_t {
    variables,  ///< A value may be written more than once.
    ssa,
    allocated,  ///< Every value has a location, and there are no phis.
    lowered,    ///< Every instruction is one operation of the chip.
};

struct Function {
    Stage stage = Stage::variables;
    std::vector<Block> blocks;  ///< In the order of the code. Nothing jumps to the first.
    ValueId value_count = 0;

    // The other data members are internal.
    isa::Kernel kernel;                      ///< Without variants.
    isa::Variant variant;                    ///< All that is known so far of the variant that this will become.
    std::uint32_t vpm_rows = 1;              ///< How many of the program's rows its loads and stores use.
    std::uint32_t array_bytes = 0;           ///< How much of its private memory the arrays of all lanes take.
    std::vector<std::vector<ValueId>> webs;  ///< Sets of values that do not overlap, and should share a location.
    /// For some or all values, the accumulator or the file (with index 0) in which the schedule works best.
    std::vector<Location> wishes;
    std::vector<Binding> bindings;         ///< For debug information only.
    std::map<ValueId, ValueId> originals;  ///< The same: for each value that only carries another, that other.

    [[nodiscard]] Operand new_value(Operand::Kind kind = Operand::Kind::word) { return {kind, value_count++}; }
    [[nodiscard]] Location wish_of(ValueId value) const { return value < wishes.size() ? wishes[value] : Location{}; }
    [[nodiscard]] ValueId original_of(ValueId value) const;
};

/// Calls `visit` with each operand that an instruction or a phi reads.
template <typename MaybeConstFunction, typename Visit>
void for_each_use_in(MaybeConstFunction& function, Visit&& visit) {
    for (auto& block : function.blocks) {
        for (auto& phi : block.phis) {
            for (auto& input : phi.inputs) visit(input.value);
        }
        for (auto& instruction : block.instructions) for_each_use(instruction, visit);
    }
}

/// Calls `visit` with the block and the result of each instruction and phi that makes a value.
template <typename MaybeConstFunction, typename Visit>
void for_each_definition_in(MaybeConstFunction& function, Visit&& visit) {
    for (BlockId block = 0; block < function.blocks.size(); ++block) {
        for (auto& phi : function.blocks[block].phis) visit(block, phi.result);
        for (auto& instruction : function.blocks[block].instructions) {
            if (instruction.result.is_value()) visit(block, instruction.result);
        }
    }
}

/// For remarks: the variable that each value is part of, as in `sum (%12)`, or else `%12`.
class ValueNames {
public:
    explicit ValueNames(const Function& function);
    [[nodiscard]] std::string of(ValueId value) const;

private:
    const Function& function_;
    std::vector<std::uint32_t> variables_;
};

/// How many operands read each value.
[[nodiscard]] std::vector<std::uint32_t> count_uses(const Function& function);

/// Collects the decisions that one value is another, and then rewrites a function in one walk.
class Replacements {
public:
    void replace(ValueId value, Operand with);
    [[nodiscard]] bool is_replaced(ValueId value) const { return value < with_.size() && with_[value].exists(); }
    [[nodiscard]] bool empty() const { return with_.empty(); }

    void apply(Operand& operand) const;
    /// Rewrites all uses and bindings, and removes what defined the replaced values.
    void apply(Function& function) const;

private:
    std::vector<Operand> with_;
};

}  // namespace qpulab::mir
