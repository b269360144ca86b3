#include "compiler/passes/value_facts.h"

#include <algorithm>
#include <bit>
#include <utility>

#include "compiler/mir/control_flow.h"

namespace qpulab::passes {

using namespace mir;

namespace {

constexpr std::uint8_t word_bits = 32;

}  // namespace

ValueFacts::Facts ValueFacts::Facts::common_with(const Facts& other) const {
    return {std::max(width, other.width), is_mask && other.is_mask, is_uniform && other.is_uniform};
}

ValueFacts::Facts ValueFacts::of(const Operand& operand) const {
    if (operand.is_value() && operand.number < facts_.size()) return facts_[operand.number];
    if (operand.is_constant())
        return {static_cast<std::uint8_t>(std::bit_width(operand.number)), operand == zero || operand == all_ones,
                true};
    if (operand == Operand::of(Port::lane)) return {4, false, false};
    return operand.exists() ? Facts{word_bits, false, false} : Facts{};
}

ValueFacts::Facts ValueFacts::of_operation(const Instruction& instruction) const {
    const Facts a = of(instruction.operands[0]);
    const Facts b = of(instruction.operands[1]);
    const Facts both = a.common_with(b);
    const auto within = [&](int bits) {
        return Facts{static_cast<std::uint8_t>(std::clamp<int>(bits, 0, word_bits)), false, both.is_uniform};
    };
    const bool has_count = instruction.operands[1].is_constant();
    const int count = static_cast<int>(instruction.operands[1].number % word_bits);
    switch (instruction.opcode) {
        case Opcode::mov:
        case Opcode::bit_or:
        case Opcode::bit_xor:
        case Opcode::v8max:
        case Opcode::v8subs:
        case Opcode::max:
        case Opcode::min:
            return both;
        case Opcode::bit_and:
        case Opcode::v8min:
            return {std::min(a.width, b.width), both.is_mask, both.is_uniform};
        case Opcode::bit_not:
            return {word_bits, a.is_mask, a.is_uniform};
        case Opcode::add:
            return within(both.width + 1);
        case Opcode::mul24:
            return within(a.width + b.width);
        case Opcode::shl:
            return within(has_count ? a.width + count : word_bits);
        case Opcode::shr:
            return within(has_count ? a.width - count : a.width);
        case Opcode::asr:
            return {a.width, has_count && count == word_bits - 1, both.is_uniform};
        case Opcode::uniform:
        case Opcode::broadcast:
        case Opcode::stream_read:
            return {word_bits, false, true};
        case Opcode::tmu_receive:
        case Opcode::vpm_read:
            return of(Operand::undefined());
        default:
            return within(word_bits);
    }
}

// Starts from the best and gives up what a pass over the function refutes, so that what a loop keeps true is found.
ValueFacts::ValueFacts(const Function& function) : facts_(function.value_count) {
    const std::vector<BlockId> order = reverse_post_order(function);
    for (bool is_first = true, changed = true; changed; is_first = false) {
        changed = false;
        for (const BlockId block : order) {
            for (const Phi& phi : function.blocks[block].phis) {
                Facts& known = facts_[phi.result.number];
                Facts now = known;
                for (const Phi::Input& input : phi.inputs) now = now.common_with(of(input.value));
                // A counter would take a pass for each bit.
                if (!is_first && now.width > known.width) now.width = word_bits;
                changed |= std::exchange(known, now) != now || is_first;
            }
            for (const Instruction& instruction : function.blocks[block].instructions) {
                if (!instruction.result.is_value()) continue;
                Facts& facts = facts_[instruction.result.number] =
                    of_operation(instruction).common_with(of(instruction.kept));
                facts.is_uniform &= of(instruction.flags).is_uniform;
            }
        }
    }
}

}  // namespace qpulab::passes
