// Each overload of each built-in, against exact arithmetic on the host. The suite takes a sample; for all of them:
//
//     QPULAB_ONE_IN=1 build/tests/bin/builtins_tests --gtest_filter='*Overloads*'

#include <fmt/core.h>
#include <gtest/gtest.h>

#include <algorithm>

#include "tests/compiler/language/builtins/trials.h"

namespace qpulab::testing {
namespace {

std::optional<Trial> trial_of(const Declaration& builtin) {
    if (auto trial = memory_trial(builtin)) return trial;
    if (auto trial = whole_vector_trial(builtin)) return trial;
    return componentwise_trial(builtin, 1500);
}

/// work_items_test.cpp and printf_test.cpp have these; waiting for events is part of each async copy's trial.
bool is_tested_elsewhere(const Declaration& builtin) {
    return builtin.name.starts_with("get_") || builtin.has("mem_fence") || builtin.name == "barrier" ||
           builtin.name == "printf" || builtin.name == "wait_group_events";
}

void expect_right(const Declaration& builtin) {
    const std::optional<Trial> trial = trial_of(builtin);
    ASSERT_TRUE(trial.has_value()) << "nothing tests " << builtin.text;
    const bool has_vector = builtin.result.width > 1 || builtin.parameters[0].width > 1;
    const bool works_as_group = builtin.text.find("__local") != std::string::npos;
    for (const auto lanes : {compiler::LaneUse::items, compiler::LaneUse::vector}) {
        if (lanes == compiler::LaneUse::vector && (!has_vector || works_as_group)) continue;
        std::string faults;
        try {
            faults = run_trial(*trial, {.level = static_cast<int>(setting("QPULAB_LEVEL", 2)), .lanes = lanes}).faults;
        } catch (const std::exception& error) {
            faults = error.what();
        }
        EXPECT_TRUE(faults.empty()) << builtin.text << (lanes == compiler::LaneUse::vector ? " --lanes vector\n" : "\n")
                                    << faults;
    }
}

struct Family {
    const char* name;
    bool (*has)(const Declaration&);
    unsigned one_in;  ///< A prime, so that the sample does not fall in step with the widths.
};

/// A built-in belongs to the first that has it.
const std::array<Family, 8> families{{
    {"Conversions", [](const Declaration& builtin) { return builtin.has("convert_"); }, 89},
    {"Halves", [](const Declaration& builtin) { return builtin.has("_half"); }, 17},
    {"LoadsAndStores", [](const Declaration& builtin) { return builtin.has("vload") || builtin.has("vstore"); }, 23},
    {"CopiesAndAtomics", [](const Declaration& builtin) { return memory_trial(builtin).has_value(); }, 23},
    {"Shuffles", [](const Declaration& builtin) { return builtin.has("shuffle"); }, 37},
    {"Geometric", [](const Declaration& builtin) { return whole_vector_trial(builtin).has_value(); }, 5},
    {"Floats", [](const Declaration& builtin) { return builtin.text.find("float") != std::string::npos; }, 29},
    {"Integers", [](const Declaration&) { return true; }, 29},
}};

class Overloads : public ::testing::TestWithParam<Family> {};

TEST_P(Overloads, AreRight) {
    const unsigned one_in = setting("QPULAB_ONE_IN", GetParam().one_in);
    unsigned seen = 0;
    unsigned tried = 0;
    for (const Declaration& builtin : builtin_declarations()) {
        if (is_tested_elsewhere(builtin) || !GetParam().has(builtin)) continue;
        const auto* family = std::ranges::find_if(families, [&](const Family& each) { return each.has(builtin); });
        if (family->has != GetParam().has || seen++ % one_in != 0) continue;
        expect_right(builtin);
        ++tried;
    }
    fmt::print("{}: {} of {} overloads\n", GetParam().name, tried, seen);
    EXPECT_GT(tried, 0);
}

INSTANTIATE_TEST_SUITE_P(BuiltIns, Overloads, ::testing::ValuesIn(families),
                         [](const auto& test) { return test.param.name; });

TEST(BuiltIns, OneHalfHasTheAlignedFormsThatClangLeavesOut) {
    expect_right(parse_declaration("float vloada_half(size_t, const __global half*)"));
    for (const char* suffix : {"", "_rte", "_rtz", "_rtp", "_rtn"})
        expect_right(parse_declaration(fmt::format("void vstorea_half{}(float, size_t, __global half*)", suffix)));
}

}  // namespace
}  // namespace qpulab::testing
