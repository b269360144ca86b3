#include "emulator/checks/shadow_alu.h"

#include <bit>

#include "emulator/alu.h"

namespace qpulab::emulator {
namespace {

using isa::AddOp;
using isa::MulOp;

std::uint32_t all_if(std::uint32_t unknown) { return unknown != 0 ? ~0U : 0; }

/// A carry can take doubt to any higher bit.
std::uint32_t and_above(std::uint32_t unknown) { return unknown | -unknown; }

std::uint32_t whole_bytes(std::uint32_t unknown) {
    std::uint32_t bytes = 0;
    for (std::uint32_t byte = 0xff; byte != 0; byte <<= 8) bytes |= (unknown & byte) != 0 ? byte : 0;
    return bytes;
}

std::uint32_t unknown_of(AddOp op, Bits a, Bits b, bool is_one_source) {
    const std::uint32_t either = a.unknown | b.unknown;
    switch (op) {
        case AddOp::bit_and:
            return either & (a.value | a.unknown) & (b.value | b.unknown);
        case AddOp::bit_or:
            return either & ~a.known_ones() & ~b.known_ones();
        case AddOp::bit_xor:
            return is_one_source ? 0 : either;
        case AddOp::bit_not:
            return a.unknown;
        case AddOp::add:
            return and_above(either);
        case AddOp::sub:
            return is_one_source ? 0 : and_above(either);
        case AddOp::shr:
        case AddOp::asr:
        case AddOp::ror:
        case AddOp::shl:
            return all_if(b.unknown & 31) | compute(op, a.unknown, b.value).value;
        case AddOp::clz:
            return a.unknown == 0 || std::countl_zero(a.known_ones()) < std::countl_zero(a.unknown) ? 0 : 63;
        case AddOp::v8adds:
            return whole_bytes(either);
        case AddOp::v8subs:
            return is_one_source ? 0 : whole_bytes(either);
        case AddOp::ftoi:
        case AddOp::itof:
            return all_if(a.unknown);
        default:
            return all_if(either);
    }
}

std::uint32_t unknown_of(MulOp op, Bits a, Bits b, bool is_one_source) {
    const std::uint32_t either = a.unknown | b.unknown;
    const bool has_zero_factor = (a.value | a.unknown) == 0 || (b.value | b.unknown) == 0;
    switch (op) {
        case MulOp::fmul:
            return has_zero_factor ? 0 : all_if(either);
        case MulOp::mul24:
            return has_zero_factor ? 0 : and_above(either & 0xffffff);
        // A byte that is known to be 0, or 255, settles the result.
        case MulOp::v8min:
            return is_one_source
                       ? either
                       : whole_bytes(either) & whole_bytes(a.value | a.unknown) & whole_bytes(b.value | b.unknown);
        case MulOp::v8max:
            return is_one_source ? either
                                 : whole_bytes(either) & whole_bytes(~a.known_ones()) & whole_bytes(~b.known_ones());
        case MulOp::v8subs:
            return is_one_source ? 0 : whole_bytes(either);
        default:
            return whole_bytes(either);
    }
}

}  // namespace

Bits compute_bits(AddOp op, Bits a, Bits b, bool is_one_source) {
    return {compute(op, a.value, b.value).value, unknown_of(op, a, b, is_one_source)};
}

Bits compute_bits(MulOp op, Bits a, Bits b, bool is_one_source) {
    return {compute(op, a.value, b.value).value, unknown_of(op, a, b, is_one_source)};
}

Bits unpack_bits(isa::Unpack mode, bool to_float, Bits word) {
    const std::uint32_t moved = unpack(mode, false, word.unknown);
    return {unpack(mode, to_float, word.value), to_float && mode != isa::Unpack::none ? all_if(moved) : moved};
}

std::uint32_t pack_unknown(isa::Pack mode, bool converts, std::uint32_t result, std::uint32_t old) {
    if (mode == isa::Pack::none) return result;
    const auto field = static_cast<isa::Pack>(static_cast<unsigned>(mode) % static_cast<unsigned>(isa::Pack::saturate));
    return pack(field, false, {converts || field != mode ? all_if(result) : result}, old);
}

}  // namespace qpulab::emulator
