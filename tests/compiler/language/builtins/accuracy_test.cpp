// Each test prints a function's worst error, for docs/maths.md. QPULAB_SAMPLES sets the size of the sweep.

#include <fmt/core.h>
#include <gtest/gtest.h>

#include <algorithm>

#include "tests/compiler/language/builtins/float_functions.h"
#include "tests/compiler/language/builtins/trials.h"

namespace qpulab::testing {
namespace {

Declaration scalar_form_of(std::string_view name) {
    if (name == "divide") return parse_declaration("float divide(float, float)");
    if (name == "divide_by_constant") return parse_declaration("float divide_by_constant(float)");
    return *std::ranges::find_if(builtin_declarations(), [&](const Declaration& builtin) {
        return builtin.name == name && builtin.text.find("float") != std::string::npos && builtin.result.width == 1;
    });
}

compiler::Options with_operators() {
    return {.build_options = {"-Ddivide(x,y)=x/(y)", "-Ddivide_by_constant(x)=x/255.0f"}};
}

/// Gives each work-item a copy of the body, with its operands written out.
void spell_out_operands(Trial& trial) {
    std::string body;
    for (std::size_t item = 0; item < trial.outputs[0].values.size(); ++item) {
        std::string copy = trial.body;
        for (std::size_t i = 0; i < trial.inputs.size(); ++i) {
            const Type type{trial.inputs[i].type};
            const std::string operand = as_vector(type, "in", i);
            copy.replace(copy.find(operand), operand.size(),
                         fmt::format("as_{}({}u)", type.name(), bits_of(trial.inputs[i].values[item], type.scalar)));
        }
        body += fmt::format("if (get_global_id(0) == {}) {{ {} }}\n", item, copy);
    }
    trial.body = body;
}

class Accuracy : public ::testing::TestWithParam<FloatFunction> {};

TEST_P(Accuracy, IsWithinItsBound) {
    const FloatFunction& function = GetParam();
    const Trial trial = componentwise_trial(scalar_form_of(function.name), setting("QPULAB_SAMPLES", 16384)).value();
    const Verdict verdict = run_trial(trial, with_operators());
    EXPECT_TRUE(verdict.faults.empty()) << verdict.faults;
    fmt::print("{}: {:.2f} ulp, of {}\n", function.name, verdict.worst_error, function.bound);
}

// LLVM then does part of the work, and rounds to nearest.
TEST_P(Accuracy, HoldsForConstantOperands) {
    Trial trial =
        componentwise_trial(scalar_form_of(GetParam().name), setting("QPULAB_CONSTANTS", Trial::group_size)).value();
    spell_out_operands(trial);
    if (GetParam().name == "fdim" || GetParam().name == "fract") {
        for (Expected& expected : trial.outputs[0].values) expected.bound = 1;
    }
    const Verdict verdict = run_trial(trial, with_operators());
    EXPECT_TRUE(verdict.faults.empty()) << verdict.faults;
}

INSTANTIATE_TEST_SUITE_P(Floats, Accuracy, ::testing::ValuesIn(float_functions()),
                         [](const auto& test) { return std::string(test.param.name); });

}  // namespace
}  // namespace qpulab::testing
