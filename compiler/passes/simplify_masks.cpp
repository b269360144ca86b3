#include "compiler/passes/simplify_masks.h"

#include <fmt/core.h>

#include <map>
#include <optional>

#include "compiler/mir/clean_up.h"
#include "compiler/mir/definitions.h"
#include "compiler/passes/value_facts.h"

namespace qpulab::passes {
namespace {

using namespace mir;

/// A value in the lanes that meet a condition, and a constant in the others.
struct Part {
    Operand whole;
    Operand flags;
    Condition condition = Condition::always;

    auto operator<=>(const Part&) const = default;
};

std::optional<Part> as_part(const Instruction& choice, const Operand& filler) {
    if (choice.opcode != Opcode::mov || !choice.is_conditional() || choice.has_effect()) return std::nullopt;
    const Operand& chosen = choice.operands[0];
    if (chosen.is_undefined() || choice.kept.is_undefined()) return std::nullopt;
    if (choice.kept == filler) return Part{chosen, choice.flags, choice.condition};
    if (chosen == filler && !choice.is_masked) return Part{choice.kept, choice.flags, opposite(choice.condition)};
    return std::nullopt;
}

void compute_instead(Instruction& choice, Opcode opcode, const Operand& a, const Operand& b) {
    choice = {.opcode = opcode, .result = choice.result, .operands = {a, b}, .origin = choice.origin};
}

class Simplifier {
public:
    explicit Simplifier(const Function& function)
        : definitions_(function), facts_(function), uses_(count_uses(function)) {}

    std::size_t run(Block& block, BlockId id) {
        parts_.clear();
        std::size_t count = 0;
        for (Instruction& instruction : block.instructions) {
            const bool is_computed = compute_part(instruction) || compute_union(instruction);
            count += absorb_truth_value(instruction, id) || is_computed ? 1 : 0;
        }
        return count;
    }

private:
    struct MaskTest {
        Operand mask;
        bool holds_where_set = false;
    };

    [[nodiscard]] std::optional<MaskTest> as_mask_test(const Operand& flags, Condition condition) const {
        const Instruction* test = definitions_.match(flags, Opcode::mov);
        if (test == nullptr || !facts_.is_mask(test->operands[0]) || condition >= Condition::cs) return std::nullopt;
        return MaskTest{test->operands[0], condition == Condition::zc || condition == Condition::ns};
    }

    bool compute_part(Instruction& choice) {
        const std::optional<Part> part = as_part(choice, zero);
        if (!part) return false;
        if (const auto test = as_mask_test(part->flags, part->condition)) {
            // Each byte less 255 stops at 0.
            compute_instead(choice, test->holds_where_set ? Opcode::bit_and : Opcode::v8subs, part->whole, test->mask);
            return true;
        }
        const auto rest = parts_.find({part->whole, part->flags, opposite(part->condition)});
        if (rest == parts_.end()) {
            parts_.emplace(*part, choice.result);
            return false;
        }
        compute_instead(choice, Opcode::bit_xor, part->whole, rest->second);
        return true;
    }

    bool compute_union(Instruction& choice) const {
        const std::optional<Part> part = as_part(choice, all_ones);
        const auto test = part ? as_mask_test(part->flags, part->condition) : std::nullopt;
        if (!test || test->holds_where_set) return false;
        compute_instead(choice, Opcode::bit_or, part->whole, test->mask);
        return true;
    }

    /// A comparison that is only there to be combined with a value can set or clear that value's lanes itself.
    bool absorb_truth_value(Instruction& combination, BlockId block) const {
        const bool is_union = combination.opcode == Opcode::bit_or;
        if ((!is_union && combination.opcode != Opcode::bit_and) || combination.is_conditional() ||
            combination.sets_flags || combination.has_effect()) {
            return false;
        }
        for (std::size_t index = 0; index < 2; ++index) {
            const Operand& operand = combination.operands[index];
            const Instruction* maker = definitions_.instruction_of(operand);
            if (maker == nullptr || uses_[operand.number] != 1 || definitions_.block_of(operand) != block) continue;
            const std::optional<Part> truth = as_part(*maker, zero);
            if (!truth || truth->whole != all_ones) continue;
            combination = {.opcode = Opcode::mov,
                           .result = combination.result,
                           .operands = {is_union ? all_ones : zero},
                           .condition = is_union ? truth->condition : opposite(truth->condition),
                           .flags = truth->flags,
                           .kept = combination.operands[1 - index],
                           .origin = combination.origin};
            return true;
        }
        return false;
    }

    Definitions definitions_;
    ValueFacts facts_;
    std::vector<std::uint32_t> uses_;  ///< As they were; a stale count costs time, never correctness.
    std::map<Part, Operand> parts_;
};

}  // namespace

Changed simplify_masks(Function& function, Remarks& remarks) {
    Simplifier simplifier(function);
    std::size_t count = 0;
    for (BlockId id = 0; id < function.blocks.size(); ++id) count += simplifier.run(function.blocks[id], id);
    if (count == 0) return Changed::no;
    remarks.add({}, fmt::format("operations on masks simplified: {}", count));
    propagate_values(function);
    remove_dead_code(function);
    return Changed::yes;
}

}  // namespace qpulab::passes
