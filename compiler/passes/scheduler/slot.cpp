#include "compiler/passes/scheduler/slot.h"

#include <algorithm>

#include "compiler/mir/machine.h"
#include "compiler/passes/build_constants.h"

namespace qpulab::passes {
namespace {

using namespace mir;

constexpr std::int32_t slots_held_for_each_read = 4;
constexpr std::ptrdiff_t most_held_at_once = 3;

}  // namespace

Demand Demand::of(const Step& step) {
    const Instruction instruction = built_constant(step.instruction).value_or(step.instruction);
    const Opcode opcode = step.last().opcode;
    if (opcode == Opcode::tmu_receive) return {.units = 1, .signal = true};

    const Unit unit = info(instruction.opcode).unit;
    const bool loads_immediate = std::ranges::any_of(instruction.operands, [](const Operand& operand) {
        return operand.is_constant() && !is_small_immediate(operand);
    });
    // The flags come from the mul ALU only if the add ALU is idle.
    const bool takes_both = loads_immediate || is_semaphore(opcode) || (step.sets_flags() && unit == Unit::mul_alu);
    return {.add_alu = !takes_both && (unit == Unit::add_alu || step.sets_flags()),
            .mul_alu = !takes_both && unit == Unit::mul_alu,
            .alus = static_cast<std::uint8_t>(takes_both ? 2 : 1),
            .units = is_special_function(opcode) || (info(opcode).has_effect && !uses_stream(opcode)),
            .immediate = opcode == Opcode::rotate ||
                         std::ranges::any_of(instruction.operands,
                                             [](const Operand& operand) { return operand.is_constant(); })};
}

bool Slot::holds(VariableId variable) const {
    return std::ranges::find(accumulators_, variable, &Accumulator::holder) != accumulators_.end();
}

bool Slot::reserve(VariableId variable, const Context& context) {
    const VariableState& state = context.variables[variable];
    // What has no position yet is being written now.
    const std::uint32_t born_at = state.born_at == 0 ? UINT32_MAX : state.born_at;
    Accumulator* best = nullptr;
    for (Accumulator& accumulator : accumulators_) {
        if (accumulator.holder != no_variable || accumulator.free_from > born_at) continue;
        const bool is_r5 = accumulator.index == r5.index;
        if (is_r5 ? state.is_uniform : best == nullptr || accumulator.free_from > best->free_from) best = &accumulator;
    }
    if (best == nullptr) return false;
    best->holder = variable;
    for (auto* accesses : {&reads_, &writes_}) {
        const auto found = std::ranges::find(accesses->items(), variable, &Access::variable);
        if (found != accesses->items().end()) accesses->remove(found - accesses->items().begin());
    }
    return true;
}

/// One that lives on keeps its accumulator from others, so it has to be read again soon.
bool Slot::claim(VariableId variable, const Context& context) {
    if (variable == no_variable || !context.variables[variable].may_take_accumulator) return false;
    const VariableState& state = context.variables[variable];
    const auto reads_after = [&](VariableId other) {
        return static_cast<std::int32_t>(context.variables[other].reads_left -
                                         std::ranges::count(mentions_.items(), other));
    };
    if (const std::int32_t later = reads_after(variable); later > 0) {
        const auto held = std::ranges::count_if(accumulators_, [&](const Accumulator& accumulator) {
            return accumulator.holder != no_variable && reads_after(accumulator.holder) > 0;
        });
        if (held >= most_held_at_once || state.last_deadline - deadline_ > later * slots_held_for_each_read)
            return false;
    }
    return reserve(variable, context);
}

Slot::Fit Slot::add_read(const Operand& operand, VariableId variable, const Context& context) {
    Access access;
    if (variable != no_variable) {
        const VariableState& state = context.variables[variable];
        if (state.written_in == context.slot) return Fit::too_soon;
        if (state.is_in_r4 || holds(variable)) return Fit::yes;
        if (state.written_in + 1 == context.slot) return claim(variable, context) ? Fit::yes : Fit::too_soon;
        access = {.variable = variable, .member = state.member};
    } else if (is_small_immediate(operand)) {
        access = {.constant = operand.number, .member = FileSplit::file_b};
    } else if (operand.kind == Operand::Kind::fixed) {
        access = {.member = FileSplit::file_a, .is_stream = operand == Operand::of(Port::uniform)};
        // Two operations would get the same word.
        if (access.is_stream && std::ranges::count(reads_.items(), access) != 0) return Fit::full;
    } else {
        return Fit::yes;
    }
    if (std::ranges::count(reads_.items(), access) == 0) reads_.push_back(access);
    return Fit::yes;
}

bool Slot::fit_reads(const Context& context) {
    const std::span<const Access> reads = reads_.items();
    if (reads.size() < 2) return true;
    if (reads.size() == 2 &&
        (reads[0].is_stream || reads[1].is_stream || context.split.can_part(reads[0].member, reads[1].member))) {
        return true;
    }
    ShortList<VariableId, 5> choices;
    for (const Access& read : reads) {
        if (read.variable != no_variable && context.variables[read.variable].may_take_accumulator)
            choices.push_back(read.variable);
    }
    while (!choices.items().empty()) {
        const auto cheapest = std::ranges::max_element(choices.items(), {}, [&](VariableId variable) {
            const VariableState& state = context.variables[variable];
            return std::pair(state.reads_left == std::ranges::count(mentions_.items(), variable), state.born_at);
        });
        if (Slot trial = *this; trial.claim(*cheapest, context) && trial.fit_reads(context)) {
            *this = trial;
            return true;
        }
        choices.remove(cheapest - choices.items().begin());
    }
    return false;
}

bool Slot::fit_writes(const Context& context) {
    const std::span<const Access> writes = writes_.items();
    return writes.size() < 2 || context.split.can_part(writes[0].member, writes[1].member) ||
           claim(writes[1].variable, context) || claim(writes[0].variable, context);
}

Slot::Fit Slot::add_reads(const Step& step, const Context& context) {
    const Opcode opcode = step.instruction.opcode;
    std::array operands = step.instruction.operands;
    if (const std::optional<Instruction> built = built_constant(step.instruction)) operands = built->operands;
    if (opcode == Opcode::uniform || opcode == Opcode::stream_read) operands[0] = Operand::of(Port::uniform);
    if (operands[0] == operands[1]) operands[1] = {};
    if (opcode == Opcode::rotate) {
        const VariableId source = step.reads[0];
        if (source != no_variable) {
            if (context.variables[source].written_in + 1 >= context.slot) return Fit::too_soon;
            if (!holds(source) && !context.variables[source].is_in_r4) claim(source, context);
        }
        operands[1] = zero;
    }
    // The two operands of a sequence go to their ports in different instructions.
    for (std::size_t index = !is_alu_operation(opcode) && operands[1].exists() ? 1 : 0; index < operands.size();
         ++index) {
        const VariableId variable = operands[index].is_word() ? step.reads[index] : no_variable;
        if (const Fit fit = add_read(operands[index], variable, context); fit != Fit::yes) return fit;
    }
    return fit_reads(context) ? Fit::yes : Fit::no_ports;
}

Slot::Fit Slot::add(const Step& step, std::int32_t deadline, const Context& context) {
    const Demand demand = Demand::of(step);
    if (!has_room_for(demand)) return Fit::full;
    Slot trial = *this;
    trial.taken_ = taken_ + demand;
    trial.deadline_ = deadline;
    for (const VariableId variable : {step.reads[0], step.reads[1], step.keeps}) {
        if (variable != no_variable) trial.mentions_.push_back(variable);
    }
    if (const Fit fit = trial.add_reads(step, context); fit != Fit::yes) return fit;

    if (step.writes != no_variable && !writes_r4(step.last().opcode) && !trial.holds(step.writes))
        trial.writes_.push_back({.variable = step.writes, .member = context.variables[step.writes].member});
    if (step.last().opcode == Opcode::stream_seek) trial.writes_.push_back({.member = FileSplit::file_a});
    if (!trial.fit_writes(context)) return Fit::no_ports;
    *this = trial;
    return Fit::yes;
}

void Slot::commit(FileSplit& split) const {
    for (const std::span<const Access> pair : {reads_.items(), writes_.items()}) {
        if (pair.size() == 2 && !pair[0].is_stream && !pair[1].is_stream) split.part(pair[0].member, pair[1].member);
    }
}

}  // namespace qpulab::passes
