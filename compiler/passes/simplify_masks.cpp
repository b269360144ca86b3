#include "compiler/passes/simplify_masks.h"

#include <fmt/core.h>

#include <map>
#include <optional>
#include <tuple>

#include "compiler/mir/clean_up.h"
#include "compiler/mir/definitions.h"
#include "compiler/passes/value_facts.h"

namespace qpulab::passes {
namespace {

using namespace mir;

/// A value in the lanes that meet a condition, and 0 in the others.
struct Part {
    Operand whole;
    Operand flags;
    Condition condition = Condition::always;

    auto operator<=>(const Part&) const = default;
};

std::optional<Part> as_part(const Instruction& choice) {
    if (choice.opcode != Opcode::mov || !choice.is_conditional() || choice.has_effect()) return std::nullopt;
    if (choice.kept == zero) return Part{choice.operands[0], choice.flags, choice.condition};
    if (choice.operands[0] == zero && !choice.is_masked)
        return Part{choice.kept, choice.flags, opposite(choice.condition)};
    return std::nullopt;
}

void compute_instead(Instruction& choice, Opcode opcode, const Operand& a, const Operand& b) {
    choice = {.opcode = opcode, .result = choice.result, .operands = {a, b}, .origin = choice.origin};
}

}  // namespace

Changed simplify_masks(Function& function, Remarks& remarks) {
    const Definitions definitions(function);
    const ValueFacts facts(function);
    std::size_t count = 0;
    for (Block& block : function.blocks) {
        std::map<Part, Operand> parts;
        for (Instruction& choice : block.instructions) {
            const std::optional<Part> part = as_part(choice);
            if (!part || part->whole.is_undefined()) continue;
            const Instruction* test = definitions.match(part->flags, Opcode::mov);
            const bool by_mask = test != nullptr && facts.is_mask(test->operands[0]) && part->condition < Condition::cs;
            if (by_mask) {
                const bool where_set = part->condition == Condition::zc || part->condition == Condition::ns;
                // Each byte less 255 stops at 0.
                compute_instead(choice, where_set ? Opcode::bit_and : Opcode::v8subs, part->whole, test->operands[0]);
            } else if (const auto rest = parts.find({part->whole, part->flags, opposite(part->condition)});
                       rest != parts.end()) {
                compute_instead(choice, Opcode::bit_xor, part->whole, rest->second);
            } else {
                parts.emplace(*part, choice.result);
                continue;
            }
            ++count;
        }
    }
    if (count == 0) return Changed::no;
    remarks.add({}, fmt::format("choices turned into arithmetic: {}", count));
    propagate_values(function);
    remove_dead_code(function);
    return Changed::yes;
}

}  // namespace qpulab::passes
