#pragma once

#include <cstdint>
#include <vector>

#include "compiler/mir/function.h"

namespace qpulab::passes {

/// What is certain of each value of a function in SSA form, in every lane, whether that is active or not.
class ValueFacts {
public:
    explicit ValueFacts(const mir::Function& function);

    /// How many low bits can be set.
    [[nodiscard]] int width(const mir::Operand& operand) const { return of(operand).width; }
    /// Each lane is 0 or all ones.
    [[nodiscard]] bool is_mask(const mir::Operand& operand) const { return of(operand).is_mask; }
    /// All lanes are equal. Flags can be so too.
    [[nodiscard]] bool is_uniform(const mir::Operand& operand) const { return of(operand).is_uniform; }

private:
    /// By default, the most that could be hoped for.
    struct Facts {
        std::uint8_t width = 0;
        bool is_mask = true;
        bool is_uniform = true;

        [[nodiscard]] Facts common_with(const Facts& other) const;
        bool operator==(const Facts&) const = default;
    };

    [[nodiscard]] Facts of(const mir::Operand& operand) const;
    [[nodiscard]] Facts of_operation(const mir::Instruction& instruction) const;

    std::vector<Facts> facts_;
};

}  // namespace qpulab::passes
