#pragma once

// How an ALU can make a constant, by running an operation on two copies of a small immediate: 64 is `mul24 8, 8`.

#include <cstdint>
#include <span>

#include "isa/instruction.h"

namespace qpulab::assembler {

struct Recipe {
    std::uint8_t code = 0;  ///< Of the small immediate.
    isa::AddOp add_op = isa::AddOp::nop;
    isa::MulOp mul_op = isa::MulOp::nop;
    /// Pack::bytes needs a destination in file A; Pack::saturate_bytes is the mul ALU's colour pack.
    isa::Pack pack = isa::Pack::none;

    [[nodiscard]] bool on_mul() const { return mul_op != isa::MulOp::nop; }
};

/// The ways to make a value other than zero, in vc4asm's order of preference for each ALU.
[[nodiscard]] std::span<const Recipe> recipes_for(std::uint32_t value);

}  // namespace qpulab::assembler
