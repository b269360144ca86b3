#pragma once

// Which bits of a result depend on bits that were never given a value, after Seward and Nethercote, "Using Valgrind to
// Detect Undefined Value Errors with Bit-Precision" (USENIX 2005). Code under lane masks computes with garbage in its
// idle lanes all the time and then masks it away, so anything coarser would cry wolf.

#include <cstdint>

#include "isa/instruction.h"

namespace qpulab::emulator {

struct Bits {
    std::uint32_t value = 0;
    std::uint32_t unknown = 0;

    [[nodiscard]] std::uint32_t known_ones() const { return value & ~unknown; }
    /// Whether it could be zero, and could also not be.
    [[nodiscard]] bool zero_is_unknown() const { return unknown != 0 && known_ones() == 0; }
};

/// `is_one_source` says that both operands are the same register.
[[nodiscard]] Bits compute_bits(isa::AddOp op, Bits a, Bits b, bool is_one_source);
[[nodiscard]] Bits compute_bits(isa::MulOp op, Bits a, Bits b, bool is_one_source);

[[nodiscard]] Bits unpack_bits(isa::Unpack mode, bool to_float, Bits word);

/// The unknown bits of a register after `result` is packed into it.
[[nodiscard]] std::uint32_t pack_unknown(isa::Pack mode, bool converts, std::uint32_t result, std::uint32_t old);

}  // namespace qpulab::emulator
