// Random kernels against PoCL. QPULAB_SEEDS=FIRST-LAST runs those seeds in place of the quick set, and a kernel that
// fails is left in the current directory as generated-SEED.cl and .toml.

#include <fmt/core.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <cstdlib>
#include <span>
#include <sstream>

#include "compiler/compiler.h"
#include "support/files.h"
#include "tests/differential/generator.h"
#include "tests/differential/random_choice.h"

namespace qpulab::testing {
namespace {

auto seeds() {
    const char* chosen = std::getenv("QPULAB_SEEDS");
    std::istringstream range(chosen == nullptr ? "1-24" : chosen);
    std::uint32_t first = 0;
    std::uint32_t last = 0;
    range >> first;
    range.ignore() >> last;
    return ::testing::Range(first, std::max(first, last) + 1);
}

compiler::Options with_random_passes_off(std::uint32_t seed) {
    RandomChoice random(seed);
    compiler::Options options{.level = 3};
    for (const compiler::PassDescription& pass : compiler::describe_passes()) {
        if (pass.optional && random.one_in(3)) options.disabled_passes.emplace_back(pass.name);
    }
    return options;
}

class GeneratedKernel : public ::testing::TestWithParam<std::uint32_t> {
protected:
    void TearDown() override {
        if (!HasFailure()) return;
        const std::string name = fmt::format("generated-{}", GetParam());
        write_file(name + ".cl", kernel_.source);
        write_file(name + ".toml", fmt::format("source = \"{}.cl\"\n{}", name, kernel_.launch));
    }

    const KernelText kernel_ = generate_kernel(GetParam());
};

TEST_P(GeneratedKernel, MatchesPocl) {
    std::vector<compiler::Options> builds = both_levels();
    builds.push_back(with_random_passes_off(GetParam()));
    std::string flags;
    for (const std::string& pass : builds.back().disabled_passes) flags += " --disable " + pass;
    SCOPED_TRACE("build 2 is -O3" + flags);
    try {
        expect_matches_pocl(kernel_, builds);
    } catch (const PoclFailure&) {
        // PoCL 3.1 crashes on about one kernel in 70. Our builds can still be held to one another.
        const runtime::RunResult first = expect_runs_clean(kernel_, builds.front());
        for (const compiler::Options& build : std::span(builds).subspan(1)) {
            const runtime::RunResult result = expect_runs_clean(kernel_, build);
            EXPECT_TRUE(std::ranges::equal(first.buffers, result.buffers, {}, &runtime::Buffer::bytes,
                                           &runtime::Buffer::bytes));
        }
        GTEST_SKIP() << "PoCL gave no result";
    }
}

INSTANTIATE_TEST_SUITE_P(Seeds, GeneratedKernel, seeds(), ::testing::PrintToStringParamName());

}  // namespace
}  // namespace qpulab::testing
