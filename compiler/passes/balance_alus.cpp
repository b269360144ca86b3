#include "compiler/passes/balance_alus.h"

#include <fmt/core.h>

#include <algorithm>
#include <optional>

#include "compiler/passes/value_facts.h"

namespace qpulab::passes {
namespace {

using namespace mir;

constexpr int mul24_bits = 24;
/// The greatest power of two among the small immediates is 8.
constexpr std::uint32_t longest_shift = 3;

struct Form {
    Opcode opcode = Opcode::mov;
    Operand a;
    Operand b;
};

bool has_whole_bytes(const Operand& operand, const ValueFacts& facts) {
    const std::uint32_t low_bits = operand.number & 0x01010101;
    return operand.is_constant() ? low_bits * 0xff == operand.number : facts.is_mask(operand);
}

std::optional<Form> form_for_mul_alu(const Instruction& instruction, const ValueFacts& facts) {
    const auto& [a, b] = instruction.operands;
    const auto when = [](bool holds, const Form& form) { return holds ? std::optional(form) : std::nullopt; };
    const bool masks_bytes = has_whole_bytes(a, facts) || has_whole_bytes(b, facts);
    const int width = std::max(facts.width(a), facts.width(b));
    switch (instruction.opcode) {
        case Opcode::bit_and:
            if (b.is_constant((1U << mul24_bits) - 1)) return Form{Opcode::mul24, a, Operand::constant(1)};
            return when(masks_bytes, {Opcode::v8min, a, b});
        case Opcode::bit_or:
            return when(masks_bytes, {Opcode::v8max, a, b});
        case Opcode::bit_not:
            return Form{Opcode::v8subs, all_ones, a};
        case Opcode::shl:
            if (!b.is_constant() || b.number > longest_shift) return std::nullopt;
            return when(facts.width(a) <= mul24_bits, {Opcode::mul24, a, Operand::constant(1U << b.number)});
        case Opcode::add:
            if (a == b && width <= mul24_bits) return Form{Opcode::mul24, a, Operand::constant(2)};
            return when(width < 8, {Opcode::v8adds, a, b});
        case Opcode::min:
            return when(width <= 8, {Opcode::v8min, a, b});
        case Opcode::max:
            return when(width <= 8, {Opcode::v8max, a, b});
        default:
            return std::nullopt;
    }
}

int excess_on_add_alu(const Block& block) {
    int excess = 0;
    for (const Instruction& instruction : block.instructions) {
        const Unit unit = info(instruction.opcode).unit;
        excess += unit == Unit::add_alu || instruction.sets_flags ? 1 : unit == Unit::mul_alu ? -1 : 0;
    }
    return excess;
}

}  // namespace

Changed balance_alus(Function& function, Remarks& remarks) {
    const ValueFacts facts(function);
    // Only the add ALU can set the flags beside another operation.
    std::vector<bool> is_tested(function.value_count);
    for (const Block& block : function.blocks) {
        for (const Instruction& test : block.instructions) {
            if (test.sets_flags && test.opcode == Opcode::mov && test.operands[0].is_word())
                is_tested[test.operands[0].number] = true;
        }
    }
    std::size_t count = 0;
    for (Block& block : function.blocks) {
        int excess = excess_on_add_alu(block);
        for (Instruction& instruction : block.instructions) {
            if (excess < 2) break;
            if (!instruction.result.is_word() || is_tested[instruction.result.number]) continue;
            if (const std::optional<Form> form = form_for_mul_alu(instruction, facts)) {
                instruction.opcode = form->opcode;
                instruction.operands = {form->a, form->b};
                excess -= 2;
                ++count;
            }
        }
    }
    if (count != 0) remarks.add({}, fmt::format("operations given to the mul ALU: {}", count));
    return changed_if(count != 0);
}

}  // namespace qpulab::passes
