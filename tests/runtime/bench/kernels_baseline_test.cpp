// Cycles are the same on every machine, so this is a test and not a timing.

#include <map>

#include "tests/runtime/bench/workshop.h"

namespace qpulab::testing {
namespace {

std::map<std::string, Json> cycles_by_name(const Json& document) {
    std::map<std::string, Json> cycles;
    for (const Json& result : document.at("results")) cycles[result.at("name")] = result.at("cycles");
    return cycles;
}

/// A gain must be recorded too, or it could later be lost unseen.
TEST(Kernels, TakeTheCyclesOfTheBaseline) {
    const std::string kernels = QPULAB_SOURCE_DIR "/kernels";
    const ProcessResult run = qpulab({"bench", kernels, "--json"});
    ASSERT_EQ(run.status, 0) << run.err;
    std::map<std::string, Json> measured = cycles_by_name(json_of(run));
    std::map<std::string, Json> saved = cycles_by_name(Json::parse(read_text(kernels + "/baseline.json")));
    for (const auto& [name, cycles] : measured) saved.try_emplace(name);

    std::string changes;
    for (const auto& [name, cycles] : saved) {
        if (cycles != measured[name])
            changes += fmt::format("  {}: {} -> {}\n", name, cycles.dump(), measured[name].dump());
    }
    EXPECT_TRUE(changes.empty()) << changes << "If that is meant, run:\n"
                                 << "  build/bin/qpulab bench kernels --save-baseline kernels/baseline.json";
}

}  // namespace
}  // namespace qpulab::testing
