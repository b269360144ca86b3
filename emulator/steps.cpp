#include "emulator/steps.h"

#include <utility>

#include "isa/operations.h"

// Highway compiles the rest of this file once for each instruction set.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "emulator/steps.cpp"
#include <hwy/foreach_target.h>

#include "emulator/simd_alu-inl.h"

HWY_BEFORE_NAMESPACE();
namespace qpulab::emulator::HWY_NAMESPACE {

#if HWY_TARGET == HWY_SCALAR

const Routines* routines() { return nullptr; }

#else

constexpr unsigned vector_lanes = hn::MaxLanes(words);

HWY_INLINE Words load(const Lanes& lanes, unsigned first) { return hn::Load(words, lanes.data() + first); }
HWY_INLINE void store(Words value, Lanes& lanes, unsigned first) { hn::Store(value, words, lanes.data() + first); }

template <auto op, bool conditional, bool sets_flags>
HWY_FLATTEN void alu(Registers& registers, const Step& given) {
    const Step step = given;  // A vector store may alias anything, and would make the compiler read it again.
    std::uint64_t active_lanes = 0;
#pragma GCC unroll 4
    for (unsigned first = 0; first < lane_count; first += vector_lanes) {
        const Mask active = hn::MaskFromVec(hn::Xor(load(registers[step.flag], first), splat(step.operand)));
        const auto write = [&](Slot slot, Words value) HWY_ATTR {
            store(conditional ? hn::IfThenElse(active, value, load(registers[slot], first)) : value, registers[slot],
                  first);
        };
        Mask carry = hn::MaskFromVec(hn::Zero(words));
        const Words result = operate(op, load(registers[step.a], first), load(registers[step.b], first), carry);
        write(step.target, result);
        if constexpr (sets_flags) {
            write(Slot::zero, hn::VecFromMask(words, is_zero(result)));
            write(Slot::negative, hn::VecFromMask(words, is_negative(result)));
            write(Slot::carry, hn::VecFromMask(words, carry));
        }
        if constexpr (conditional) active_lanes += hn::CountTrue(words, active);
    }
    if constexpr (conditional) registers.conditional_lanes += active_lanes;
}

/// Sets each vector of the target to `function` of the number of its first lane.
HWY_INLINE void fill(Lanes& target, auto function) {
#pragma GCC unroll 4
    for (unsigned first = 0; first < lane_count; first += vector_lanes) store(function(first), target, first);
}

void load_word(Registers& registers, const Step& step) {
    const Words value = splat(step.operand);
    fill(registers[step.target], [&](unsigned) HWY_ATTR { return value; });
}

template <isa::LoadKind kind>
void load_lanes(Registers& registers, const Step& step) {
    fill(registers[step.target], [&](unsigned first) HWY_ATTR {
        const Words shifted = hn::Shr(splat(step.operand), hn::Iota(words, first));
        const Words low = hn::And(shifted, splat(1));
        const Words high = hn::And(hn::ShiftRight<lane_count - 1>(shifted), splat(2));
        return kind == isa::LoadKind::lanes_signed ? hn::Sub(low, high) : hn::Add(low, high);
    });
}

/// Each lane of the result comes from `offset` lanes on in the source's vectors `low` and `high`, laid end to end.
HWY_INLINE Words slide(Words low, Words high, unsigned offset) {
    const Words from = hn::Add(hn::Iota(words, 0), splat(offset));
    const auto indices = hn::IndicesFromVec(words, hn::And(from, splat(vector_lanes - 1)));
    return hn::IfThenElse(greater(splat(vector_lanes), from), hn::TableLookupLanes(low, indices),
                          hn::TableLookupLanes(high, indices));
}

void rotate(Registers& registers, const Step& step) {
    const unsigned distance = step.operand + registers[step.b][0];
    const Lanes& source = registers[step.a];
    fill(registers[step.target], [&](unsigned first) HWY_ATTR {
        const unsigned from = (first - distance) % lane_count;
        const unsigned low = from - from % vector_lanes;
        return slide(load(source, low), load(source, (low + vector_lanes) % lane_count), from - low);
    });
}

/// Each lane takes the lane of its own quad that the low two bits of `from` name.
HWY_INLINE void shuffle_quads(Registers& registers, const Step& step, Words from) {
    const auto indices =
        hn::IndicesFromVec(words, hn::Or(hn::AndNot(splat(3), hn::Iota(words, 0)), hn::And(from, splat(3))));
    const Lanes& source = registers[step.a];
    fill(registers[step.target],
         [&](unsigned first) HWY_ATTR { return hn::TableLookupLanes(load(source, first), indices); });
}

void rotate_quads(Registers& registers, const Step& step) {
    shuffle_quads(registers, step, hn::Sub(hn::Iota(words, 0), splat(step.operand + registers[step.b][0])));
}

void replicate_quads(Registers& registers, const Step& step) { shuffle_quads(registers, step, hn::Zero(words)); }

void replicate(Registers& registers, const Step& step) {
    const Words value = splat(registers[step.a][0]);
    fill(registers[step.target], [&](unsigned) HWY_ATTR { return value; });
}

HWY_INLINE Words repeat_byte(Words byte) { return hn::Mul(byte, splat(0x01010101)); }

HWY_INLINE Words half_to_float(Words half) {
    const Words field = hn::And(half, splat(0x7c00));
    const Words bias = hn::IfThenElse(hn::Eq(field, splat(0x7c00)), splat(224U << 23), splat(112U << 23));
    const Words widened = hn::ShiftLeft<13>(hn::And(half, splat(0x7fff)));
    return hn::Or(hn::And(half, splat(sign_bit)), hn::Add(widened, hn::IfThenZeroElse(is_zero(field), bias)));
}

template <bool to_float>
void unpack_lanes(Registers& registers, const Step& step) {
    const auto mode = static_cast<isa::Unpack>(step.operand);
    const Lanes& source = registers[step.a];
    fill(registers[step.target], [&](unsigned first) HWY_ATTR {
        const Words word = load(source, first);
        if (mode == isa::Unpack::replicate_d) return repeat_byte(hn::ShiftRight<24>(word));
        if (mode < isa::Unpack::replicate_d) {
            const Words raised = mode == isa::Unpack::half_a ? hn::ShiftLeft<16>(word) : word;
            const Words half = as_words(hn::ShiftRight<16>(as_integers(raised)));
            return to_float ? half_to_float(half) : half;
        }
        const Words byte = hn::And(hn::ShiftRightSame(word, 8 * (static_cast<int>(mode) & 3)), splat(255));
        return to_float ? as_words(hn::Div(integer_to_float(byte), hn::Set(floats, 255.0F))) : byte;
    });
}

void pack_integer(Registers& registers, const Step& step) {
    const bool saturates = static_cast<isa::Pack>(step.operand) >= isa::Pack::saturate;
    const auto layout = static_cast<isa::Pack>(step.operand & 7);
    const bool is_half = layout < isa::Pack::bytes;
    const int shift = is_half ? (layout == isa::Pack::half_b ? 16 : 0) : 8 * (static_cast<int>(layout) & 3);
    const Words field = splat((is_half ? 0xffffU : 0xffU) << shift);
    const auto low = hn::Set(integers, is_half ? -32768 : 0);
    const auto high = hn::Set(integers, is_half ? 32767 : 255);
    fill(registers[step.target], [&](unsigned first) HWY_ATTR {
        Words value = load(registers[step.a], first);
        if (layout == isa::Pack::none) return value;
        if (saturates) value = as_words(hn::Min(hn::Max(as_integers(value), low), high));
        if (layout == isa::Pack::bytes) return repeat_byte(hn::And(value, splat(255)));
        return hn::Or(hn::And(hn::ShiftLeftSame(value, shift), field),
                      hn::AndNot(field, load(registers[step.b], first)));
    });
}

/// The packs that convert a float are rare, and use the scalar definition.
template <bool is_colour>
void pack_converted(Registers& registers, const Step& step) {
    const auto mode = static_cast<isa::Pack>(step.operand);
    for (unsigned lane = 0; lane < lane_count; ++lane) {
        const std::uint32_t value = registers[step.a][lane];
        const std::uint32_t old = registers[step.b][lane];
        registers[step.target][lane] = is_colour ? pack_colour(mode, value, old) : pack(mode, true, {value}, old);
    }
}

template <auto op>
constexpr Variants variants() {
    if constexpr (isa::info(op).operands == 0) {
        return {};
    } else {
        return {{{alu<op, false, false>, alu<op, false, true>}, {alu<op, true, false>, alu<op, true, true>}}};
    }
}

template <typename Op, std::size_t... codes>
constexpr std::array<Variants, sizeof...(codes)> all_variants(std::index_sequence<codes...> /*codes*/) {
    return {variants<static_cast<Op>(codes)>()...};
}

const Routines* routines() {
    static constexpr Routines table{.add = all_variants<isa::AddOp>(std::make_index_sequence<32>()),
                                    .mul = all_variants<isa::MulOp>(std::make_index_sequence<8>()),
                                    .load = load_word,
                                    .load_signed_lanes = load_lanes<isa::LoadKind::lanes_signed>,
                                    .load_unsigned_lanes = load_lanes<isa::LoadKind::lanes_unsigned>,
                                    .rotate = rotate,
                                    .rotate_quads = rotate_quads,
                                    .replicate = replicate,
                                    .replicate_quads = replicate_quads,
                                    .unpack_integer = unpack_lanes<false>,
                                    .unpack_float = unpack_lanes<true>,
                                    .pack_integer = pack_integer,
                                    .pack_float = pack_converted<false>,
                                    .pack_colour = pack_converted<true>};
    return &table;
}

#endif  // HWY_TARGET == HWY_SCALAR

}  // namespace qpulab::emulator::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace qpulab::emulator {

HWY_EXPORT(routines);

const Routines* simd_routines() { return HWY_DYNAMIC_DISPATCH(routines)(); }

}  // namespace qpulab::emulator
#endif
