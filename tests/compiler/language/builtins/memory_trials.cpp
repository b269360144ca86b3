#include <fmt/core.h>

#include <cmath>
#include <map>

#include "tests/compiler/language/builtins/float_functions.h"
#include "tests/compiler/language/builtins/trials.h"

namespace qpulab::testing {
namespace {

using isa::ScalarType;

constexpr unsigned item_count = 3 * Trial::group_size;

Buffer<Number> random_buffer(Operands& operands, ScalarType type, unsigned length, const Spread& spread = {}) {
    Buffer<Number> buffer{type, length};
    while (buffer.values.size() < item_count * length) buffer.values.push_back(operands.any(type, spread));
    return buffer;
}

Buffer<Expected> untouched_buffer(ScalarType type, unsigned length) {
    return {type, length, std::vector<Expected>(item_count * length)};
}

/// Where in a work-item's array a vector load or store goes: to one of three places, chosen at run time, and with no
/// more alignment than it needs.
struct Places {
    Places(const Declaration& builtin, const Type& vector, const Type& pointer)
        : is_aligned(builtin.has("a_half")),
          step(is_aligned ? vector.step() : vector.width),
          length(4 * vector.step()),
          arguments(fmt::format("get_global_id(0) % 3, ({} {}*)staged + {}", pointer.space, pointer.name(),
                                is_aligned ? 0 : 1)) {}

    [[nodiscard]] unsigned first_of(unsigned item) const {
        return item * length + item % 3 * step + (is_aligned ? 0 : 1);
    }

    bool is_aligned;
    unsigned step;
    unsigned length;
    std::string arguments;
};

Trial load_trial(const Declaration& builtin) {
    const Type& pointer = builtin.parameters[1];
    const Type& vector = builtin.result;
    const Places places(builtin, vector, pointer);
    Operands operands;
    Trial trial{with_staged("in0", pointer, places.length,
                            fmt::format("{} = {}({});", as_vector(vector, "out", 0), builtin.name, places.arguments)),
                {random_buffer(operands, pointer.scalar, places.length)},
                {{vector.scalar, vector.step()}}};
    if (pointer.space == "constant") trial.inputs[0].space = pointer.space;
    for (unsigned item = 0; item < item_count; ++item) {
        for (unsigned i = 0; i < vector.step(); ++i) {
            trial.outputs[0].values.push_back(
                {i < vector.width ? trial.inputs[0].values[places.first_of(item) + i] : unspecified});
        }
    }
    return trial;
}

Number rounded_to_half(Number value, Rounding rounding) {
    const Number rounded = rounded_to_float(value, rounding, 11, -14);
    const Number greatest = runtime::greatest_value(ScalarType::f16);
    if (!std::isfinite(value) || std::abs(rounded) <= greatest) return rounded;
    const bool goes_on =
        rounding == Rounding::to_nearest_even || rounding == (value > 0 ? Rounding::upward : Rounding::downward);
    return std::copysign(goes_on ? HUGE_VALL : greatest, value);
}

/// Halves, and the ties between them.
void move_some_to_ties(std::vector<Number>& values, Operands& operands) {
    for (Number& value : values) {
        if (operands.below(3) == 0)
            value = rounded_to_float(operands.any(ScalarType::f16) * 1.0007L, Rounding::toward_zero, 12, -14);
    }
}

Trial store_trial(const Declaration& builtin) {
    const Type& vector = builtin.parameters[0];
    const Type& pointer = builtin.parameters[2];
    const Places places(builtin, vector, pointer);
    Operands operands;
    Trial trial{with_staged("out0", pointer, places.length,
                            fmt::format("{}({}, {});", builtin.name, as_vector(vector, "in", 0), places.arguments)),
                {random_buffer(operands, vector.scalar, vector.step(), {{-70000, 70000}})},
                {untouched_buffer(pointer.scalar, places.length)}};
    const bool is_half = pointer.scalar == ScalarType::f16;
    if (is_half) move_some_to_ties(trial.inputs[0].values, operands);
    const Rounding rounding = rounding_of(builtin.name, Rounding::to_nearest_even);
    for (unsigned item = 0; item < item_count; ++item) {
        for (unsigned i = 0; i < vector.width; ++i) {
            const Number value = trial.inputs[0].values[item * vector.step() + i];
            trial.outputs[0].values[places.first_of(item) + i] = {is_half ? rounded_to_half(value, rounding) : value};
        }
    }
    return trial;
}

/// Of more elements than the group has work-items, and not a multiple of them.
Trial copy_trial(const Declaration& builtin) {
    constexpr unsigned count = 2 * Trial::group_size - 3;
    const Type& to = builtin.parameters[0];
    const Type& from = builtin.parameters[1];
    const bool is_to_local = to.space == "local";
    const unsigned stride = builtin.has("strided") ? 2 : 1;
    const unsigned length = 4 * to.step();
    const auto groups_part = [&](const Type& pointer, std::string_view own) {
        return fmt::format("({} {}*)({} - {} * get_local_id(0))", pointer.space, pointer.name(), own, length);
    };
    const std::string copy = fmt::format(
        "barrier(CLK_LOCAL_MEM_FENCE);\nevent_t copied = {}({}, {}, {}, {}0);\nwait_group_events(1, &copied);",
        builtin.name, groups_part(to, is_to_local ? "staged" : "out0"),
        groups_part(from, is_to_local ? "in0" : "staged"), count, stride == 1 ? "" : "2, ");
    Operands operands;
    Trial trial{with_staged(is_to_local ? "out0" : "in0", is_to_local ? to : from, length, copy),
                {random_buffer(operands, to.scalar, length)},
                {untouched_buffer(to.scalar, length)}};
    for (unsigned start = 0; start < item_count * length; start += Trial::group_size * length) {
        for (unsigned scalar = 0; scalar < count * to.step(); ++scalar) {
            const unsigned i = scalar % to.step();
            const unsigned packed = start + scalar;
            const unsigned strided = start + (scalar - i) * stride + i;
            trial.outputs[0].values[is_to_local ? packed : strided] = {
                i < to.width ? trial.inputs[0].values[is_to_local ? strided : packed] : unspecified};
        }
    }
    return trial;
}

Trial prefetch_trial(const Declaration& builtin) {
    const Type& pointer = builtin.parameters[0];
    Operands operands;
    Trial trial{fmt::format("prefetch(&{}, 1);\n*out0 = *in0;", as_vector(pointer, "in", 0)),
                {random_buffer(operands, pointer.scalar, pointer.step())},
                {{pointer.scalar}}};
    for (unsigned item = 0; item < item_count; ++item)
        trial.outputs[0].values.push_back({trial.inputs[0].values[item * pointer.step()]});
    return trial;
}

Number after_atomic(const std::string& operation, ScalarType type, Number old, Number x, Number y) {
    if (operation == "xchg") return x;
    if (operation == "cmpxchg") return old == x ? y : old;
    if (operation == "min") return std::min(old, x);
    if (operation == "max") return std::max(old, x);
    const std::uint64_t a = bits_of(old, type);
    const std::uint64_t b = bits_of(x, type);
    const std::map<std::string, std::uint64_t> results{{"add", a + b}, {"sub", a - b}, {"inc", a + 1}, {"dec", a - 1},
                                                       {"and", a & b}, {"or", a | b},  {"xor", a ^ b}};
    return from_bits(results.at(operation), type);
}

/// Each work-item has a word of its own. memory_test.cpp has them contend.
Trial atomic_trial(const Declaration& builtin) {
    const ScalarType type = builtin.result.scalar;
    const std::array<const char*, 3> arguments{"", ", in0[1]", ", in0[1], in0[2]"};
    Operands operands;
    Trial trial{with_staged("out0", builtin.parameters[0], 1,
                            fmt::format("*staged = in0[0];\n*out1 = {}(staged{});", builtin.name,
                                        arguments.at(builtin.parameters.size() - 1))),
                {random_buffer(operands, type, 3)},
                {{type}, {type}}};
    for (unsigned item = 0; item < item_count; ++item) {
        Number* in = &trial.inputs[0].values[3 * item];
        if (item % 3 == 0) in[1] = in[0];
        trial.outputs[0].values.push_back(
            {after_atomic(builtin.name.substr(builtin.name.find('_') + 1), type, in[0], in[1], in[2])});
        trial.outputs[1].values.push_back({in[0]});
    }
    return trial;
}

}  // namespace

std::string as_vector(const Type& type, std::string_view stem, std::size_t index) {
    return fmt::format("*(global {}*){}{}", type.name(), stem, index);
}

std::string with_staged(std::string_view buffer, const Type& pointer, unsigned length, const std::string& statements) {
    const auto scalar = runtime::name_of(pointer.scalar == ScalarType::f16 ? ScalarType::u16 : pointer.scalar);
    if (pointer.space == "global" || pointer.space == "constant")
        return fmt::format("{} {}* staged = {};\n{}", pointer.space, scalar, buffer, statements);
    const bool is_local = pointer.space == "local";
    const std::string for_each = fmt::format("for (int i = 0; i < {}; ++i)", length);
    return fmt::format(
        "{0} {1} room[{2}] __attribute__((aligned(128)));\n{0} {1}* staged = room + {3} * get_local_id(0);\n"
        "{4} staged[i] = {5}[i];\n{6}\n{7}",
        pointer.space, scalar, is_local ? Trial::group_size * length : length, is_local ? length : 0, for_each, buffer,
        statements, buffer.starts_with("out") ? fmt::format("{} {}[i] = staged[i];", for_each, buffer) : "");
}

std::optional<Trial> memory_trial(const Declaration& builtin) {
    if (builtin.has("vload")) return load_trial(builtin);
    if (builtin.has("vstore")) return store_trial(builtin);
    if (builtin.has("async_")) return copy_trial(builtin);
    if (builtin.name == "prefetch") return prefetch_trial(builtin);
    if (builtin.name.starts_with("atom")) return atomic_trial(builtin);
    return std::nullopt;
}

}  // namespace qpulab::testing
