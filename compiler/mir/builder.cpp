#include "compiler/mir/builder.h"

#include "compiler/mir/control_flow.h"
#include "compiler/mir/fold.h"

namespace qpulab::mir {
namespace {

Instruction flag_setter(const Test& test) {
    return {.opcode = test.opcode, .operands = {test.a, test.b}, .sets_flags = true};
}

}  // namespace

Builder::Builder(Function& function) : function_(function) { begin(new_block()); }

BlockId Builder::new_block() {
    function_.blocks.emplace_back();
    return function_.blocks.size() - 1;
}

void Builder::begin(BlockId block) {
    current_ = block;
    order_.push_back(block);
}

void Builder::finish() {
    std::vector<Instruction>& first = function_.blocks.front().instructions;
    for (Instruction& read : first_reads_) read.origin = first.back().origin;
    first.insert(first.begin(), first_reads_.begin(), first_reads_.end());
    reorder_blocks(function_, order_);
    remove_unreachable_blocks(function_);
}

void Builder::append(Instruction instruction) {
    instruction.origin = origin_;
    function_.blocks[current_].instructions.push_back(instruction);
}

Operand Builder::compute(Opcode opcode, Operand a, Operand b) {
    Instruction instruction{.opcode = opcode, .operands = {a, b}};
    if (const auto folded = fold(instruction); folded && folded->is_constant()) return *folded;
    instruction.result = function_.new_value();
    append(instruction);
    return instruction.result;
}

void Builder::perform(Opcode opcode, Operand a, Operand b, std::uint32_t immediate) {
    append({.opcode = opcode, .operands = {a, b}, .immediate = immediate});
}

Operand Builder::read_vpm(Operand setup, std::uint32_t row) {
    const Operand result = function_.new_value();
    append({.opcode = Opcode::vpm_read, .result = result, .operands = {setup}, .immediate = row});
    return result;
}

Operand Builder::set_flags(const Test& test) {
    Instruction setter = flag_setter(test);
    setter.result = function_.new_value(Operand::Kind::flags);
    append(setter);
    return setter.result;
}

Operand Builder::select(const Test& test, Operand chosen, Operand otherwise) {
    if (const auto holds = fold_condition(flag_setter(test), test.condition)) {
        return snapshot(*holds ? chosen : otherwise);
    }
    const Operand result = function_.new_value();
    append({Opcode::mov, result, {chosen}, test.condition, set_flags(test), otherwise});
    return result;
}

Operand Builder::read_first(Instruction instruction) {
    instruction.result = function_.new_value();
    first_reads_.push_back(instruction);
    return instruction.result;
}

Operand Builder::uniform(isa::Uniform uniform) {
    Operand& value = uniforms_[uniform];
    if (!value.exists()) value = read_first({.opcode = Opcode::uniform, .uniform = uniform});
    return value;
}

Operand Builder::lane() {
    if (!lane_.exists()) lane_ = read_first({.opcode = Opcode::mov, .operands = {Operand::of(Port::lane)}});
    return lane_;
}

Operand Builder::new_variable(Operand initial) {
    const Operand variable = function_.new_value();
    assign(variable, initial);
    return variable;
}

void Builder::assign(Operand variable, Operand value) { append({Opcode::mov, variable, {value}}); }

void Builder::assign_masked(Operand variable, Operand value, Operand mask) {
    const Test active = Test::is_set(mask);
    append({Opcode::mov, variable, {value}, active.condition, set_flags(active), variable, true});
}

Operand Builder::snapshot(Operand variable) { return compute(Opcode::mov, variable); }

void Builder::jump(BlockId target) {
    append({.opcode = Opcode::jump});
    function_.blocks[current_].successors = {target};
}

void Builder::branch_if_any(const Test& test, BlockId taken, BlockId otherwise) {
    const std::optional<bool> holds = taken == otherwise ? true : fold_condition(flag_setter(test), test.condition);
    if (holds) {
        jump(*holds ? taken : otherwise);
        return;
    }
    append({.opcode = Opcode::branch, .condition = test.condition, .flags = set_flags(test)});
    function_.blocks[current_].successors = {taken, otherwise};
}

void Builder::end() { append({.opcode = Opcode::end}); }

}  // namespace qpulab::mir
