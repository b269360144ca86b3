#pragma once

// What one lane of a QPU computes: the readable definition, and the oracle for the SIMD code. It uses integers
// only, so nothing depends on the host's floating point. The rules are those of the results that the VC4C project
// captured on silicon (its test/opcode_test.h, opcode_pack_test.h and unpack_test.h).

#include <cstdint>

#include "isa/instruction.h"

namespace qpulab::emulator {

inline constexpr std::uint32_t sign_bit = 0x80000000;
inline constexpr std::uint32_t float_infinity = 0x7f800000;
inline constexpr std::uint32_t float_one = 0x3f800000;

struct AluResult {
    std::uint32_t value = 0;
    bool carry = false;
    bool overflow = false;  ///< Of a signed add or sub. No flag stores it, but packing sees it.
};

[[nodiscard]] AluResult compute(isa::AddOp op, std::uint32_t a, std::uint32_t b);
[[nodiscard]] AluResult compute(isa::MulOp op, std::uint32_t a, std::uint32_t b);

[[nodiscard]] std::uint32_t unpack(isa::Unpack mode, bool to_float, std::uint32_t word);

/// A register of file A after a result is packed into it.
[[nodiscard]] std::uint32_t pack(isa::Pack mode, bool is_float, AluResult result, std::uint32_t old);

/// A register after the mul ALU's result, read as a float, is packed into it as a colour.
[[nodiscard]] std::uint32_t pack_colour(isa::Pack mode, std::uint32_t result, std::uint32_t old);

}  // namespace qpulab::emulator
