#include "compiler/mir/verify.h"

#include <fmt/core.h>

#include <algorithm>
#include <ranges>
#include <span>
#include <tuple>

#include "compiler/mir/control_flow.h"
#include "compiler/mir/print.h"
#include "isa/names.h"

namespace qpulab::mir {
namespace {

using Kind = Operand::Kind;

class Verifier {
public:
    explicit Verifier(const Function& function) : function_(function), is_lowered_(function.stage == Stage::lowered) {}

    /// Each round may rely on what the rounds before it have checked.
    std::optional<Fault> run() && {
        for_each_block([&](const Block& block) { check_edges(block); });
        if (!fault_) check_reachability();
        if (fault_) return fault_;
        const ControlFlow flow(function_);
        for_each_item([&](const Phi& phi) { check_phi(phi, flow); },
                      [&](const Instruction& instruction) { check_instruction(instruction); });
        if (!fault_ && function_.stage <= Stage::ssa) check_values(flow);
        if (function_.stage == Stage::allocated)
            for_each_block([&](const Block& block) { check_flags_are_placed(block); });
        if (is_lowered_) for_each_block([&](const Block& block) { check_pairs(block); });
        return fault_;
    }

private:
    struct Definition {
        Kind kind = Kind::none;
        BlockId block = 0;
        std::size_t item = 0;
        std::size_t count = 0;
    };

    void require(bool holds, std::string_view message) {
        if (!holds && !fault_) fault_ = {block_, item_, std::string(message)};
    }

    void require_of(const Operand& operand, bool holds, std::string_view message) {
        if (!holds) require(false, fmt::format("{} {}", to_string(operand), message));
    }

    template <typename Visit>
    void for_each_block(Visit&& visit) {
        for (block_ = 0; block_ < function_.blocks.size(); ++block_) {
            item_ = 0;
            visit(function_.blocks[block_]);
        }
    }

    template <typename VisitPhi, typename VisitInstruction>
    void for_each_item(VisitPhi&& visit_phi, VisitInstruction&& visit_instruction) {
        for_each_block([&](const Block& block) {
            for (const Phi& phi : block.phis) ++item_, visit_phi(phi);
            for (const Instruction& instruction : block.instructions) ++item_, visit_instruction(instruction);
        });
    }

    void check_edges(const Block& block) {
        const auto terminator = std::ranges::find_if(block.instructions, is_terminator, &Instruction::opcode);
        require(block.instructions.end() - terminator == 1, "a block must have one jump, branch or end, and that last");
        if (fault_) return;
        item_ = block.phis.size() + block.instructions.size();
        const std::vector<BlockId>& to = block.successors;
        if (terminator->opcode == Opcode::jump) require(to.size() == 1, "a jump goes to one block");
        if (terminator->opcode == Opcode::branch)
            require(to.size() == 2 && to[0] != to[1], "a branch goes to two different blocks");
        if (terminator->opcode == Opcode::branch && is_lowered_) {
            require(std::ranges::count(to, block_ + 1) == 1,
                    "once lowered, one way of a branch must be the next block");
        }
        if (terminator->opcode == Opcode::end) require(to.empty(), "nothing comes after the end");
        for (const BlockId successor : to) {
            require(successor < function_.blocks.size(), "there is no such block");
            require(successor != 0, "nothing may go back to the first block");
        }
    }

    void check_reachability() {
        std::vector<bool> is_reached(function_.blocks.size());
        for (const BlockId block : reverse_post_order(function_)) is_reached[block] = true;
        for_each_block([&](const Block&) { require(is_reached[block_], "nothing leads to this block"); });
    }

    void check_phi(const Phi& phi, const ControlFlow& flow) {
        require(function_.stage <= Stage::ssa, "there are no phis once registers are allocated");
        require(phi.result.needs_location(), "a phi makes a word or a spilled value");
        require(block_ != 0 && std::ranges::is_permutation(phi.inputs | std::views::transform(&Phi::Input::block),
                                                           flow.predecessors(block_)),
                "a phi needs one input for each block that leads to it");
        for (const Phi::Input& input : phi.inputs) check_source(input.value, phi.result.kind);
    }

    void check_location(const Operand& operand) {
        require_of(operand, operand.kind != Kind::flags || operand.location == Location{}, "cannot have a location");
        require_of(operand, operand.kind != Kind::fixed || !operand.location.is_slot(), "is not a register or a port");
        if (!operand.needs_location()) return;
        if (function_.stage <= Stage::ssa) {
            require_of(operand, operand.location == Location{}, "has a location before registers are allocated");
        } else {
            require_of(operand, operand.is_word() ? operand.location.is_register() : operand.location.is_slot(),
                       "has no location of its kind");
        }
    }

    void check_source(const Operand& source, Kind kind) {
        const bool is_fixed = is_lowered_ && source.kind == Kind::fixed;
        require_of(source, source.kind == kind || source.is_undefined() || source.is_always_available() || is_fixed,
                   "cannot be read here");
        check_location(source);
    }

    void check_result(const Instruction& instruction, Kind kind) {
        const Operand& result = instruction.result;
        if (!info(instruction.opcode).has_result) {
            require(!result.exists(), "this operation has no result");
        } else if (is_lowered_) {
            require(!result.exists() || result.is_word() || result.kind == Kind::fixed,
                    "the result must be a register or a port");
        } else {
            require(result.kind == kind, kind == Kind::flags
                                             ? "the result must be flags, such as ?1"
                                             : "the result must be a value of the right kind, such as %1");
        }
        check_location(result);
    }

    void check_condition(const Instruction& instruction) {
        const bool is_branch = instruction.opcode == Opcode::branch;
        const bool is_conditional = instruction.is_conditional();
        require(!is_branch || is_conditional, "a branch needs a condition");
        require(is_lanewise(instruction.opcode) ||
                    (!instruction.sets_flags && (is_branch || instruction.opcode == Opcode::rotate || !is_conditional)),
                "only an operation of an ALU can take a condition or set the flags");
        require(!instruction.sets_flags || !is_conditional, "an operation that sets the flags cannot take a condition");
        require(instruction.flags.kind == (is_conditional && !is_lowered_ ? Kind::flags : Kind::none),
                "a condition, and nothing else, names its flags: by ?1");
        require(instruction.kept.exists() == (is_conditional && !is_branch),
                "a conditional result, and nothing else, says what the other lanes get: else %1, or keep %1");
        check_location(instruction.flags);
        if (instruction.kept.exists()) check_source(instruction.kept, Kind::word);
    }

    void check_uniform(const isa::Uniform& uniform) {
        require(block_ == 0, "uniforms are read in the first block");
        require(!has_used_stream_, "uniforms are read before the stream is moved");
        const std::size_t dimensions = isa::names_dimension(uniform.kind) ? 3 : 1;
        require(uniform.index < (isa::names_parameter(uniform.kind) ? function_.kernel.parameters.size() : dimensions),
                "there is no such parameter or dimension");
    }

    void check_instruction(const Instruction& instruction) {
        const Opcode opcode = instruction.opcode;
        const bool is_only_lowered = opcode == Opcode::nop || opcode == Opcode::ldtmu;
        const bool is_in_any_stage =
            is_alu_operation(opcode) || is_semaphore(opcode) || opcode == Opcode::switch_turn || is_terminator(opcode);
        require(is_in_any_stage || is_only_lowered == is_lowered_, "this operation does not belong to this stage");
        require(is_lowered_ || (!instruction.is_paired && !instruction.slot.exists() &&
                                (!is_terminator(opcode) || instruction.immediate == 0)),
                "pairs and slots belong to the lowered stage");
        require_of(instruction.slot, !instruction.slot.exists() || instruction.slot.location.is_slot(),
                   "is in no slot");
        require(opcode != Opcode::switch_turn || function_.variant.takes_turns, "the kernel does not take turns");
        if (opcode == Opcode::uniform) check_uniform(instruction.uniform);
        has_used_stream_ |= instruction.uses_stream();

        const bool copies_slot = opcode == Opcode::copy && instruction.result.kind == Kind::spilled;
        const Kind value_kind = opcode == Opcode::spill || copies_slot ? Kind::spilled : Kind::word;
        check_result(instruction, instruction.sets_flags ? Kind::flags : value_kind);
        for (std::size_t index = 0; index < instruction.operands.size(); ++index) {
            const Operand& operand = instruction.operands[index];
            require(operand.exists() == (index < info(opcode).operand_count), "the number of operands is wrong");
            const bool is_stream =
                operand == Operand::of(Port::uniform) && is_lanewise(opcode) && !instruction.sets_flags;
            if (operand.exists() && !is_stream)
                check_source(operand, opcode == Opcode::reload || copies_slot ? Kind::spilled : Kind::word);
        }
        check_condition(instruction);
    }

    void check_flags_are_placed(const Block& block) {
        Operand current;
        for (const Instruction& instruction : block.instructions) {
            ++item_;
            require_of(instruction.flags, !instruction.flags.exists() || instruction.flags == current,
                       "is not in the flags here: `place-flags` must come before `allocate`");
            if (instruction.sets_flags) current = instruction.result;
        }
    }

    // So that a bundle means the same whether its operations run at once or in turn.
    void check_pairs(const Block& block) {
        std::size_t first = 0;
        std::size_t bundles = 0;
        for (const Instruction& later : block.instructions) {
            if (!later.is_paired) std::tie(first, bundles) = std::pair(item_, bundles + 1);
            const auto partners = std::span(block.instructions).subspan(first, item_++ - first);
            for (const Instruction& earlier : partners) {
                bool depends = earlier.sets_flags && later.is_conditional();
                for (const Operand& operand : {later.operands[0], later.operands[1], later.result}) {
                    depends |= operand.location.is_register() && operand.location == earlier.result.location;
                }
                require(!depends && !is_terminator(later.opcode),
                        "this cannot share an instruction with what comes before it");
            }
        }
        require(block.terminator().immediate < bundles, "the block is too short to fill that many delay slots");
    }

    void check_values(const ControlFlow& flow) {
        std::vector<Definition> definitions(function_.value_count);
        const auto define = [&](const auto& definer) {
            const Operand& result = definer.result;
            if (!result.is_value()) return;
            Definition& definition = definitions[result.number];
            const bool may_repeat =
                function_.stage == Stage::variables && result.is_word() && definition.kind == result.kind;
            require_of(result, definition.count == 0 || may_repeat, "is written twice");
            definition = {result.kind, block_, item_, definition.count + 1};
        };
        for_each_item(define, define);

        const auto read = [&](const Operand& operand, BlockId block, std::size_t item) {
            if (!operand.is_value()) return;
            const Definition& definition = definitions[operand.number];
            require_of(operand, definition.kind == operand.kind, "is never written");
            const bool comes_first =
                definition.block == block ? definition.item < item : flow.dominates(definition.block, block);
            require_of(operand, comes_first || definition.count > 1, "is not written on every path to here");
        };
        for_each_item(
            [&](const Phi& phi) {
                for (const Phi::Input& input : phi.inputs) read(input.value, input.block, SIZE_MAX);
            },
            [&](const Instruction& instruction) {
                for_each_use(instruction, [&](const Operand& operand) { read(operand, block_, item_); });
            });
    }

    const Function& function_;
    bool is_lowered_;
    bool has_used_stream_ = false;
    BlockId block_ = 0;
    std::size_t item_ = 0;
    std::optional<Fault> fault_;
};

}  // namespace

std::optional<Fault> verify(const Function& function) { return Verifier(function).run(); }

}  // namespace qpulab::mir
