#include "emulator/steps.h"

#include <utility>

#include "emulator/sfu.h"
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

static_assert(!HWY_HAVE_SCALABLE, "vector_lanes would be only an upper bound");
constexpr unsigned vector_lanes = hn::MaxLanes(words);

HWY_INLINE Words load(const Lanes& lanes, unsigned first) { return hn::Load(words, lanes.data() + first); }
HWY_INLINE void store(Words value, Lanes& lanes, unsigned first) { hn::Store(value, words, lanes.data() + first); }

/// Makes a routine of a function. It has a copy of the step, since a vector store may alias anything and would make the
/// compiler read the step again.
template <void (*work)(Registers&, Step)>
HWY_FLATTEN HWY_NOINLINE const Step* routine(const Step* step, Registers& registers, Runner& runner) {
    work(registers, *step);
    return go_on(step, registers, runner);
}

/// Writes what `operation` makes of each vector of `a` and `b`.
template <bool conditional, bool sets_flags>
HWY_INLINE void write_results(Registers& registers, const Step& step, auto operation) {
    const Words unwanted = as_words(hn::Set(halves, static_cast<std::uint16_t>(step.unwanted)));
    std::uint64_t active_lanes = 0;
#pragma GCC unroll 4
    for (unsigned first = 0; first < lane_count; first += vector_lanes) {
        const Mask active = hn::MaskFromVec(hn::Xor(load(step.flag.in(registers), first), unwanted));
        const auto write = [&](Lanes& lanes, Words value) HWY_ATTR {
            store(conditional ? hn::IfThenElse(active, value, load(lanes, first)) : value, lanes, first);
        };
        Mask carry = hn::MaskFromVec(hn::Zero(words));
        const Words result = operation(load(step.a.in(registers), first), load(step.b.in(registers), first), carry);
        write(step.target.in(registers), result);
        if constexpr (sets_flags) {
            write(registers[Slot::zero], hn::VecFromMask(words, is_zero(result)));
            write(registers[Slot::negative], hn::VecFromMask(words, is_negative(result)));
            write(registers[Slot::carry], hn::VecFromMask(words, carry));
        }
        if constexpr (conditional) active_lanes += hn::CountTrue(words, active);
    }
    if constexpr (conditional) registers.conditional_lanes += active_lanes;
}

template <auto op, bool conditional, bool sets_flags>
void alu(Registers& registers, Step step) {
    write_results<conditional, sets_flags>(
        registers, step, [](Words a, Words b, Mask& carry) HWY_ATTR { return operate(op, a, b, carry); });
}

/// Tests the host's results for a whole QPU at once, and leaves any that are not the chip's to the general routine.
template <auto op>
const Step* plain_float(const Step* step, Registers& registers, Runner& runner) {
    const Lanes& a = step->a.in(registers);
    const Lanes& b = step->b.in(registers);
    Lanes& target = step->target.in(registers);
    constexpr unsigned parts = lane_count / vector_lanes;
    Words results[parts];  // The constructor of a std::array is not compiled for the vectors' instruction set.
    Words largest = hn::Zero(words);
#pragma GCC unroll 4
    for (unsigned part = 0; part < parts; ++part) {
        results[part] = on_host(op, load(a, part * vector_lanes), load(b, part * vector_lanes));
        largest = hn::Max(largest, magnitude(results[part]));
    }
    if (HWY_UNLIKELY(!all_ordinary(largest))) return routine<alu<op, false, false> >(step, registers, runner);
#pragma GCC unroll 4
    for (unsigned part = 0; part < parts; ++part) store(results[part], target, part * vector_lanes);
    return go_on(step, registers, runner);
}

template <bool conditional, bool sets_flags>
void move(Registers& registers, Step step) {
    write_results<conditional, sets_flags>(registers, step, [](Words a, Words, Mask&) HWY_ATTR { return a; });
}

template <bool conditional>
void load_word(Registers& registers, Step step) {
    write_results<conditional, false>(registers, step,
                                      [&](Words, Words, Mask&) HWY_ATTR { return splat(step.operand); });
}

/// Sets each vector of the target to `function` of the number of its first lane.
HWY_INLINE void fill(Lanes& target, auto function) {
#pragma GCC unroll 4
    for (unsigned first = 0; first < lane_count; first += vector_lanes) store(function(first), target, first);
}

template <isa::LoadKind kind>
void load_lanes(Registers& registers, Step step) {
    fill(step.target.in(registers), [&](unsigned first) HWY_ATTR {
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

void rotate(Registers& registers, Step step) {
    const unsigned distance = step.operand + step.b.in(registers)[0];
    const Lanes& source = step.a.in(registers);
    fill(step.target.in(registers), [&](unsigned first) HWY_ATTR {
        const unsigned from = (first - distance) % lane_count;
        const unsigned low = from - from % vector_lanes;
        return slide(load(source, low), load(source, (low + vector_lanes) % lane_count), from - low);
    });
}

/// Each lane takes the lane of its own quad that the low two bits of `from` name.
HWY_INLINE void shuffle_quads(Registers& registers, const Step& step, Words from) {
    const auto indices =
        hn::IndicesFromVec(words, hn::Or(hn::AndNot(splat(3), hn::Iota(words, 0)), hn::And(from, splat(3))));
    const Lanes& source = step.a.in(registers);
    fill(step.target.in(registers),
         [&](unsigned first) HWY_ATTR { return hn::TableLookupLanes(load(source, first), indices); });
}

void rotate_quads(Registers& registers, Step step) {
    shuffle_quads(registers, step, hn::Sub(hn::Iota(words, 0), splat(step.operand + step.b.in(registers)[0])));
}

void replicate_quads(Registers& registers, Step step) { shuffle_quads(registers, step, hn::Zero(words)); }

void replicate(Registers& registers, Step step) {
    const Words value = splat(step.a.in(registers)[0]);
    fill(step.target.in(registers), [&](unsigned) HWY_ATTR { return value; });
}

HWY_INLINE Words repeat_byte(Words byte) { return hn::Mul(byte, splat(0x01010101)); }

HWY_INLINE Words half_to_float(Words half) {
    const Words field = hn::And(half, splat(0x7c00));
    const Words bias = hn::IfThenElse(hn::Eq(field, splat(0x7c00)), splat(224U << 23), splat(112U << 23));
    const Words widened = hn::ShiftLeft<13>(hn::And(half, splat(0x7fff)));
    return hn::Or(hn::And(half, splat(sign_bit)), hn::Add(widened, hn::IfThenZeroElse(is_zero(field), bias)));
}

template <isa::Unpack mode, bool to_float>
void unpack_lanes(Registers& registers, Step step) {
    const Lanes& source = step.a.in(registers);
    fill(step.target.in(registers), [&](unsigned first) HWY_ATTR {
        const Words word = load(source, first);
        if (mode == isa::Unpack::replicate_d) return repeat_byte(hn::ShiftRight<24>(word));
        if (mode < isa::Unpack::replicate_d) {
            const Words raised = mode == isa::Unpack::half_a ? hn::ShiftLeft<16>(word) : word;
            const Words half = as_words(hn::ShiftRight<16>(as_integers(raised)));
            return to_float ? half_to_float(half) : half;
        }
        const Words byte = hn::And(hn::ShiftRight<8 * (static_cast<int>(mode) & 3)>(word), splat(255));
        return to_float ? as_words(hn::Div(integer_to_float(byte), hn::Set(floats, 255.0F))) : byte;
    });
}

void pack_integer(Registers& registers, Step step) {
    const bool saturates = static_cast<isa::Pack>(step.operand) >= isa::Pack::saturate;
    const auto layout = static_cast<isa::Pack>(step.operand & 7);
    const bool is_half = layout < isa::Pack::bytes;
    const int shift = is_half ? (layout == isa::Pack::half_b ? 16 : 0) : 8 * (static_cast<int>(layout) & 3);
    const Words field = splat((is_half ? 0xffffU : 0xffU) << shift);
    const auto low = hn::Set(integers, is_half ? -32768 : 0);
    const auto high = hn::Set(integers, is_half ? 32767 : 255);
    fill(step.target.in(registers), [&](unsigned first) HWY_ATTR {
        Words value = load(step.a.in(registers), first);
        if (layout == isa::Pack::none) return value;
        if (saturates) value = as_words(hn::Min(hn::Max(as_integers(value), low), high));
        if (layout == isa::Pack::bytes) return repeat_byte(hn::And(value, splat(255)));
        return hn::Or(hn::And(hn::ShiftLeftSame(value, shift), field),
                      hn::AndNot(field, load(step.b.in(registers), first)));
    });
}

/// The packs that convert a float are rare, and use the scalar definition.
template <bool is_colour>
void pack_converted(Registers& registers, Step step) {
    const auto mode = static_cast<isa::Pack>(step.operand);
    for (unsigned lane = 0; lane < lane_count; ++lane) {
        const std::uint32_t value = step.a.in(registers)[lane];
        const std::uint32_t old = step.b.in(registers)[lane];
        step.target.in(registers)[lane] = is_colour ? pack_colour(mode, value, old) : pack(mode, true, {value}, old);
    }
}

/// The host divides and takes roots exactly as the definition does, and its narrowing truncates.
template <bool takes_root>
void reciprocal(Registers& registers, Step step) {
    constexpr hn::Repartition<double, decltype(words)> doubles;
    constexpr hn::Rebind<float, decltype(doubles)> half_floats;
    const auto invert = [&](auto half) HWY_ATTR {
        const auto x = hn::PromoteTo(doubles, half);
        return hn::DemoteTo(half_floats, hn::Div(hn::Set(doubles, sfu_reciprocal_bias), takes_root ? hn::Sqrt(x) : x));
    };
    fill(step.target.in(registers), [&](unsigned first) HWY_ATTR {
        const Words given = load(step.a.in(registers), first);
        const Words x = takes_root ? magnitude(given) : given;
        const Words exact = as_words(hn::Combine(floats, invert(hn::UpperHalf(half_floats, as_floats(x))),
                                                 invert(hn::LowerHalf(half_floats, as_floats(x)))));
        const Words result = without_negative_zero(hn::And(exact, splat(~0U << (23 - sfu_result_bits))));
        return hn::IfThenElse(is_tiny(x), infinity_like(x), hn::IfThenZeroElse(is_infinite(x), result));
    });
}

/// These come from the host's library, a lane at a time. Neighbours are often equal.
template <SpecialFunction function>
void special(Registers& registers, Step step) {
    const Lanes operands = step.a.in(registers);
    Lanes& results = step.target.in(registers);
    for (unsigned lane = 0; lane < lane_count; ++lane) {
        const bool repeats = lane != 0 && operands[lane] == operands[lane - 1];
        results[lane] = repeats ? results[lane - 1] : special_function(function, operands[lane]);
    }
}

template <auto op>
constexpr Variants variants() {
    if constexpr (isa::info(op).operands == 0) {
        return {};
    } else {
        Variants all{{{routine<alu<op, false, false> >, routine<alu<op, false, true> >},
                      {routine<alu<op, true, false> >, routine<alu<op, true, true> >}}};
        if constexpr (is_float_arithmetic(op)) all[0][0] = plain_float<op>;
        return all;
    }
}

template <typename Op, std::size_t... codes>
constexpr std::array<Variants, sizeof...(codes)> all_variants(std::index_sequence<codes...> /*codes*/) {
    return {variants<static_cast<Op>(codes)>()...};
}

template <bool to_float, std::size_t... modes>
constexpr std::array<Routine, sizeof...(modes)> all_unpacks(std::index_sequence<modes...> /*modes*/) {
    return {routine<unpack_lanes<static_cast<isa::Unpack>(modes), to_float> >...};
}

const Routines* routines() {
    static constexpr Routines table{
        .add = all_variants<isa::AddOp>(std::make_index_sequence<32>()),
        .mul = all_variants<isa::MulOp>(std::make_index_sequence<8>()),
        .move = {{{routine<move<false, false> >, routine<move<false, true> >},
                  {routine<move<true, false> >, routine<move<true, true> >}}},
        .load = routine<load_word<false> >,
        .load_where = routine<load_word<true> >,
        .load_signed_lanes = routine<load_lanes<isa::LoadKind::lanes_signed> >,
        .load_unsigned_lanes = routine<load_lanes<isa::LoadKind::lanes_unsigned> >,
        .rotate = routine<rotate>,
        .rotate_quads = routine<rotate_quads>,
        .replicate = routine<replicate>,
        .replicate_quads = routine<replicate_quads>,
        .unpack_integer = all_unpacks<false>(std::make_index_sequence<8>()),
        .unpack_float = all_unpacks<true>(std::make_index_sequence<8>()),
        .pack_integer = routine<pack_integer>,
        .pack_float = routine<pack_converted<false> >,
        .pack_colour = routine<pack_converted<true> >,
        .special = {routine<reciprocal<false> >, routine<reciprocal<true> >, routine<special<SpecialFunction::exp2> >,
                    routine<special<SpecialFunction::log2> >}};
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
