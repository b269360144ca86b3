#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <numeric>

#include "tests/compiler/language/builtins/operands.h"
#include "tests/compiler/language/builtins/trials.h"

namespace qpulab::testing {
namespace {

using Vector = std::vector<Number>;
using Vectors = std::vector<Vector>;

Number dot_of(const Vector& a, const Vector& b) { return std::inner_product(a.begin(), a.end(), b.begin(), 0.0L); }

Number length_of(const Vector& a) { return std::sqrt(dot_of(a, a)); }

/// OpenCL 1.2 leaves the bounds to follow from those of the operations that define each function.
Expected geometric_component(const Declaration& builtin, Vectors in, unsigned i) {
    const double bound = builtin.has("fast_") ? 8192 : 8;
    if (builtin.has("distance")) std::ranges::transform(in[0], in[1], in[0].begin(), std::minus());
    const Number length = length_of(in[0]);
    if (builtin.has("normalize")) return {length == 0 ? 0 : in[0][i] / length, bound};
    if (builtin.has("length") || builtin.has("distance")) return {length, bound};
    const Number unit = length * length_of(in[1]) * FLT_EPSILON;
    if (builtin.name == "dot") return {dot_of(in[0], in[1]), bound, unit};
    if (i == 3) return {0};
    return {in[0][(i + 1) % 3] * in[1][(i + 2) % 3] - in[0][(i + 2) % 3] * in[1][(i + 1) % 3], bound, unit};
}

Expected shuffled_component(const Declaration& builtin, Vectors in, unsigned i) {
    if (in.size() == 3) in[0].insert(in[0].end(), in[1].begin(), in[1].end());
    return {in[0][bits_of(in.back()[i], builtin.parameters.back().scalar) % in[0].size()]};
}

Expected sign_summary(const Declaration& builtin, Vectors in, unsigned /*i*/) {
    const std::size_t negatives = std::ranges::count_if(in[0], [](Number value) { return value < 0; });
    return {negatives >= (builtin.name == "any" ? 1 : in[0].size()) ? 1.0L : 0.0L};
}

/// The full-precision lengths must neither overflow nor underflow on the way.
Vectors geometric_operands(const Declaration& builtin, Operands& operands) {
    const bool is_robust = !builtin.has("fast_") && builtin.name != "dot" && builtin.name != "cross";
    const int exponent = static_cast<int>(operands.between(is_robust ? Interval{-100, 125} : Interval{-30, 30}));
    Vectors in;
    for (const Type& parameter : builtin.parameters) {
        for (in.emplace_back(); in.back().size() < parameter.width;) {
            const bool is_zero = operands.below(6) == 0 || (builtin.name == "cross" && in.back().size() == 3);
            in.back().push_back(is_zero ? 0 : std::ldexp(operands.between({-1, 1}), exponent));
        }
    }
    return in;
}

Vectors any_operands(const Declaration& builtin, Operands& operands) {
    Vectors in;
    for (const Type& parameter : builtin.parameters) {
        for (in.emplace_back(); in.back().size() < parameter.width;)
            in.back().push_back(operands.any(parameter.scalar));
    }
    return in;
}

/// Mostly of one sign, or else no wide vector would give both answers.
Vectors like_signed_operands(const Declaration& builtin, Operands& operands) {
    Vectors in = any_operands(builtin, operands);
    const bool is_negative = operands.below(2) == 0;
    for (Number& value : in[0]) {
        if ((value < 0) != is_negative && operands.below(in[0].size() + 1) != 0) value = -value - 1;
    }
    return in;
}

Trial trial_by(const Declaration& builtin, Vectors (*draw)(const Declaration&, Operands&),
               Expected (*component)(const Declaration&, Vectors, unsigned)) {
    Trial trial{.outputs = {{builtin.result.scalar, builtin.result.step()}}};
    std::vector<std::string> arguments;
    for (const Type& parameter : builtin.parameters) {
        arguments.push_back(as_vector(parameter, "in", trial.inputs.size()));
        trial.inputs.push_back({parameter.scalar, parameter.step()});
    }
    trial.body =
        fmt::format("{} = {}({});", as_vector(builtin.result, "out", 0), builtin.name, fmt::join(arguments, ", "));
    Operands operands;
    for (unsigned left = items_for(1000, builtin.result.width); left > 0; --left) {
        const Vectors in = draw(builtin, operands);
        for (std::size_t p = 0; p < in.size(); ++p) {
            Vector& values = trial.inputs[p].values;
            values.insert(values.end(), in[p].begin(), in[p].end());
            if (in[p].size() == 3) values.push_back(untouched);
        }
        for (unsigned i = 0; i < builtin.result.step(); ++i)
            trial.outputs[0].values.push_back(i < builtin.result.width ? component(builtin, in, i)
                                                                       : Expected{unspecified});
    }
    return trial;
}

}  // namespace

std::optional<Trial> whole_vector_trial(const Declaration& builtin) {
    if (builtin.has("shuffle")) return trial_by(builtin, any_operands, shuffled_component);
    if (builtin.name == "any" || builtin.name == "all") return trial_by(builtin, like_signed_operands, sign_summary);
    for (const char* name : {"dot", "cross", "length", "distance", "normalize"}) {
        if (builtin.has(name)) return trial_by(builtin, geometric_operands, geometric_component);
    }
    return std::nullopt;
}

}  // namespace qpulab::testing
