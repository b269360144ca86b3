// Random kernels against PoCL. QPULAB_SEEDS=FIRST-LAST runs those seeds in place of the quick set, and a kernel that
// fails is left in the current directory as generated-SEED.cl and .toml.

#include <fmt/core.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <span>
#include <sstream>

#include "compiler/compiler.h"
#include "runtime/flags.h"
#include "support/files.h"
#include "tests/differential/generator.h"
#include "tests/differential/random_choice.h"

namespace qpulab::testing {
namespace {

auto seeds() {
    const char* chosen = std::getenv("QPULAB_SEEDS");
    std::istringstream range(chosen == nullptr ? "1-40" : chosen);
    std::uint32_t first = 0;
    std::uint32_t last = 0;
    range >> first;
    range.ignore() >> last;
    return ::testing::Range(first, std::max(first, last) + 1);
}

/// Any use of the lanes, any path for loads, and any number of QPUs that the kernel fits on.
Configuration random_configuration(RandomChoice& random, const RandomKernel& kernel) {
    Configuration chosen;
    chosen.build.lanes = static_cast<compiler::LaneUse>(random.below(runtime::lane_use_names.size()));
    chosen.build.loads = static_cast<compiler::LoadPath>(random.below(runtime::load_path_names.size()));
    const std::uint32_t members = (kernel.items_at_once + 15) / 16;
    chosen.simulation.qpus =
        random.between(members > runtime::max_qpus ? (members + 1) / 2 : members, runtime::max_qpus);
    return chosen;
}

std::vector<Configuration> configurations_for(std::uint32_t seed, const RandomKernel& kernel) {
    RandomChoice random(~seed);
    Configuration thinned = random_configuration(random, kernel);
    thinned.build.level = 3;
    for (const compiler::PassDescription& pass : compiler::describe_passes()) {
        if (pass.optional && random.one_in(3)) thinned.build.disabled_passes.emplace_back(pass.name);
    }
    return {{.build = {.level = 0}}, {.build = {.level = 2}}, thinned, random_configuration(random, kernel)};
}

std::string as_flags(const Configuration& configuration) {
    const auto& [build, simulation] = configuration;
    std::string flags =
        fmt::format("-O{} --lanes {} --loads {} --qpus {}", build.level,
                    runtime::lane_use_names.at(static_cast<std::size_t>(build.lanes)),
                    runtime::load_path_names.at(static_cast<std::size_t>(build.loads)), simulation.machine().qpus);
    for (const std::string& pass : build.disabled_passes) flags += " --disable " + pass;
    return flags;
}

class GeneratedKernel : public ::testing::TestWithParam<std::uint32_t> {
protected:
    void TearDown() override {
        if (!HasFailure()) return;
        const std::string name = fmt::format("generated-{}", GetParam());
        write_file(name + ".cl", kernel_.text.source);
        write_file(name + ".toml", fmt::format("source = \"{}.cl\"\n{}", name, kernel_.text.launch));
    }

    const RandomKernel kernel_ = generate_kernel(GetParam());
};

TEST_P(GeneratedKernel, MatchesPocl) {
    const std::vector<Configuration> configurations = configurations_for(GetParam(), kernel_);
    SCOPED_TRACE(fmt::format("build 2 is {}\nbuild 3 is {}", as_flags(configurations[2]), as_flags(configurations[3])));
    try {
        expect_each_matches_pocl(kernel_.text, configurations);
    } catch (const PoclFailure&) {
        // PoCL 3.1 crashes on about one kernel in 70. Our builds can still be held to one another.
        const runtime::RunResult first = expect_runs_clean(kernel_.text, configurations.front().build);
        for (const auto& [build, simulation] : std::span(configurations).subspan(1)) {
            const runtime::RunResult result = expect_runs_clean(kernel_.text, build, simulation);
            EXPECT_TRUE(std::ranges::equal(first.buffers, result.buffers, {}, &runtime::Buffer::bytes,
                                           &runtime::Buffer::bytes));
        }
        GTEST_SKIP() << "PoCL gave no result";
    }
}

INSTANTIATE_TEST_SUITE_P(Seeds, GeneratedKernel, seeds(), ::testing::PrintToStringParamName());

}  // namespace
}  // namespace qpulab::testing
