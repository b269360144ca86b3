#include "compiler/passes/scheduler/steps.h"

#include <algorithm>
#include <utility>

#include "compiler/mir/machine.h"

namespace qpulab::passes {
namespace {

using namespace mir;

/// Which operand goes to a port by a plain move, as the last thing that the instruction does.
std::optional<std::size_t> operand_for_port(Opcode opcode) {
    if (is_special_function(opcode) || opcode == Opcode::tmu_request || opcode == Opcode::stream_seek) return 0;
    return opcode == Opcode::vpm_write ? std::optional(1) : std::nullopt;
}

}  // namespace

StepMaker::StepMaker(Function& function, const std::vector<std::vector<ValueId>>& webs) : function_(function) {
    for (const std::uint32_t uses : count_uses(function))
        values_.push_back({.leader = static_cast<ValueId>(values_.size()), .uses = uses});
    for (const std::vector<ValueId>& web : webs) {
        for (const ValueId value : web) values_[value] = {web.front(), true, values_[value].uses};
    }
}

Operand StepMaker::new_value(const Operand& in_web_of) {
    const Operand value = function_.new_value();
    while (values_.size() <= value.number)
        values_.push_back({.leader = static_cast<ValueId>(values_.size()), .uses = 1});
    if (in_web_of.exists()) {
        values_[value.number].leader = leader_of(in_web_of.number);
        values_[value.number].is_in_web = values_[in_web_of.number].is_in_web = true;
    }
    return value;
}

bool StepMaker::is_one_variable(const Operand& a, const Operand& b) const {
    return a.is_word() && b.is_word() && leader_of(a.number) == leader_of(b.number);
}

/// From the end, so that each read knows how far it can sink before it meets the next.
void StepMaker::read_stream_directly(std::vector<Instruction>& instructions) const {
    std::size_t limit = instructions.size();
    for (std::size_t index = instructions.size(); index-- > 0;) {
        Instruction& read = instructions[index];
        if (!read.has_effect() || uses_tmu(read.opcode)) continue;
        const auto rest = std::span(instructions).first(std::exchange(limit, index)).subspan(index + 1);
        if (read.opcode != Opcode::stream_read || values_[read.result.number].uses != 1) continue;
        const auto user = std::ranges::find_if(rest, [&](const Instruction& later) {
            return later.operands[0] == read.result || later.operands[1] == read.result;
        });
        // Whatever sets the flags may be repeated.
        if (user == rest.end() || !is_lanewise(user->opcode) || user->sets_flags) continue;
        std::ranges::replace(user->operands, read.result, Operand::of(Port::uniform));
        read = {};
        limit = &*user - instructions.data();
    }
    std::erase_if(instructions, [](const Instruction& instruction) { return instruction.opcode == Opcode::nop; });
}

void StepMaker::spell_out_operands(Instruction& instruction, std::vector<Instruction>& before) {
    const auto load = [&](Operand& operand, const Operand& into) {
        before.push_back({.opcode = Opcode::mov,
                          .result = into,
                          .operands = {std::exchange(operand, into)},
                          .origin = instruction.origin});
    };
    auto& [a, b] = instruction.operands;
    if (instruction.opcode == Opcode::mov ? instruction.sets_flags : instruction.opcode != Opcode::rotate) {
        for (Operand& operand : instruction.operands) {
            if (operand.is_constant() && !is_small_immediate(operand)) load(operand, new_value());
        }
        if (a.is_constant() && b.is_constant() && a != b) load(a, new_value());
    }
    if (!instruction.is_conditional() || is_one_variable(instruction.kept, instruction.result)) return;
    if (!is_one_variable(a, instruction.result) && !is_one_variable(b, instruction.result)) {
        const Operand start = new_value(instruction.result);
        if (instruction.kept.is_word()) function_.originals.emplace(start.number, instruction.kept.number);
        load(instruction.kept, start);
    } else if (instruction.opcode == Opcode::mov && !instruction.is_masked) {
        std::swap(a, instruction.kept);
        instruction.condition = opposite(instruction.condition);
    }
}

std::vector<Instruction> StepMaker::spell_out(const std::vector<Instruction>& instructions, const BlockFacts& facts) {
    std::vector<Instruction> spelled;
    spelled.reserve(instructions.size() * 3 / 2);
    InFlight in_flight = facts.in_flight;
    std::uint32_t loads = 0;
    for (Instruction instruction : instructions) {
        in_flight.step(instruction);
        if (instruction.opcode == Opcode::tmu_load) {
            const std::uint32_t unit = in_flight.is_empty() ? loads++ % tmu_count : instruction.immediate;
            spelled.push_back(request_of(instruction, unit));
            instruction = receipt_of(instruction, unit);
        }
        if (is_alu_operation(instruction.opcode)) spell_out_operands(instruction, spelled);
        spelled.push_back(instruction);

        const Operand result = instruction.result;
        if (writes_r4(instruction.opcode) &&
            (values_[result.number].is_in_web || std::ranges::binary_search(facts.live_out, result.number))) {
            const Operand in_r4 = spelled.back().result = new_value();
            function_.originals.emplace(in_r4.number, result.number);
            spelled.push_back(
                {.opcode = Opcode::mov, .result = result, .operands = {in_r4}, .origin = instruction.origin});
        }
    }
    return spelled;
}

bool StepMaker::can_take_sequel(const Step& maker, const Instruction& sequel) const {
    const Instruction& made = maker.instruction;
    if (!is_lanewise(made.opcode) || made.is_conditional() || made.has_effect() || maker.sequel) return false;
    if (sequel.sets_flags) return info(made.opcode).unit == Unit::add_alu;
    return values_[made.result.number].uses == 1 && !values_[made.result.number].is_in_web;
}

/// The instruction that makes the value sinks to the move, so its operands must last until there.
void StepMaker::fuse_sequels(Steps& block) const {
    constexpr std::size_t never = SIZE_MAX;
    std::vector<std::size_t> written_at(block.variables.size(), never);
    std::vector<bool> is_read(block.variables.size());
    for (std::size_t index = 0; index < block.steps.size(); ++index) {
        Step& step = block.steps[index];
        const Instruction move = step.instruction;
        const bool tests = move.opcode == Opcode::mov && move.sets_flags;
        const std::optional<std::size_t> operand = tests ? 0 : operand_for_port(move.opcode);
        const VariableId source = operand ? step.reads[*operand] : no_variable;
        if (source != no_variable && written_at[source] != never && !is_read[source]) {
            Step& maker = block.steps[written_at[source]];
            const Instruction& made = maker.instruction;
            const bool operands_last = std::ranges::all_of(maker.reads, [&](VariableId read) {
                return read == no_variable || written_at[read] == never || written_at[read] <= written_at[source];
            });
            if (operands_last && can_take_sequel(maker, move)) {
                step = {made, move, maker.reads, tests ? no_variable : step.reads[1 - *operand],
                        tests ? source : step.writes};
                maker = {};
            }
        }
        for (const VariableId read : {step.reads[0], step.reads[1], step.keeps}) {
            if (read != no_variable) is_read[read] = true;
        }
        if (step.writes == no_variable) continue;
        written_at[step.writes] = index;
        is_read[step.writes] = false;
    }
    std::erase_if(block.steps, [](const Step& step) { return step.instruction.opcode == Opcode::nop; });
}

Steps StepMaker::make(const Block& block, const BlockFacts& facts) {
    std::vector<Instruction> instructions = block.instructions;
    read_stream_directly(instructions);
    instructions = spell_out(instructions, facts);

    Steps made;
    const auto variable_of = [&](const Operand& operand, bool is_read) {
        if (!operand.is_word()) return no_variable;
        const ValueId leader = leader_of(operand.number);
        VariableId& variable = values_[leader].variable;
        if (variable == no_variable) {
            variable = made.variables.size();
            made.variables.push_back({.leader = leader, .is_web = values_[leader].is_in_web, .is_live_in = is_read});
        }
        return variable;
    };
    made.steps.reserve(instructions.size());
    for (const Instruction& instruction : instructions) {
        const auto& [a, b] = instruction.operands;
        const Step& step = made.steps.emplace_back(Step{.instruction = instruction,
                                                        .reads = {variable_of(a, true), variable_of(b, true)},
                                                        .keeps = variable_of(instruction.kept, true),
                                                        .writes = variable_of(instruction.result, false)});
        if (step.writes == no_variable || made.variables[step.writes].is_web) continue;
        made.variables[step.writes].is_uniform = is_same_in_all_lanes(instruction);
    }
    for (const ValueId value : facts.live_out) {
        if (const VariableId variable = values_[leader_of(value)].variable; variable != no_variable)
            made.variables[variable].is_live_out = true;
    }
    for (const Variable& variable : made.variables) values_[variable.leader].variable = no_variable;

    fuse_sequels(made);
    made.readers.resize(made.variables.size());
    for (DependenceGraph::Node node = 0; node < made.steps.size(); ++node) {
        const Step& step = made.steps[node];
        for (const VariableId read : {step.reads[0], step.reads[1], step.keeps}) {
            if (read != no_variable) made.readers[read].push_back(node);
        }
    }
    return made;
}

}  // namespace qpulab::passes
