// Every release must open what an earlier one stored. So the samples are never edited or made again: a new version of
// a format gets a new folder. Nothing here depends on the cycles that a launch takes today.
//
// The tests of ProgramFile, Capture and OpenClProgram also read samples, member by member or through the OpenCL API.

#include "support/files.h"
#include "tests/cli/qpulab.h"

namespace qpulab::testing {
namespace {

using nlohmann::json;

std::string sample(const std::string& name) { return QPULAB_SOURCE_DIR "/tests/formats/version-1/" + name; }

/// The samples of launch files expect every value of their outputs.
MATCHER_P(Gives, buffers, "") {
    return arg.status == 0 && arg.out.find(std::string("As expected: ") + buffers + ".") != std::string::npos;
}

TEST(Version1, LaunchFilesRun) {
    EXPECT_THAT(qpulab({"run", sample("kernel.toml")}), Gives("out, halves"));
    EXPECT_THAT(qpulab({"run", sample("fill.toml")}), Gives("out"));
}

TEST(Version1, CompiledProgramsAndMachineIrRun) {
    for (const char* name : {"kernel.qprog", "ssa.mir", "lowered.mir"}) {
        EXPECT_THAT(qpulab({"run", sample("kernel.toml"), "--source", sample(name)}), Gives("out, halves")) << name;
    }
}

TEST(Version1, ACompiledProgramKeepsAllThatItHolds) {
    const json stored = json::parse(read_file(sample("kernel.qprog"))).at("kernels").flatten();
    const json read = json_of(qpulab({"compile", sample("kernel.qprog"), "--emit", "program"})).at("kernels").flatten();
    ASSERT_GT(stored.size(), 1000);
    for (const auto& [key, value] : stored.items()) ASSERT_EQ(read.at(key), value) << key;
}

TEST(Version1, BareCodeRuns) {
    for (const char* name : {"fill.hex", "fill.bin"}) {
        EXPECT_THAT(qpulab({"run", sample("fill.toml"), "--source", sample(name)}), Gives("out")) << name;
    }
}

TEST(Version1, ABoardProfileSetsTheClock) {
    const json report = json_of(qpulab({"run", sample("fill.toml"), "--board", sample("board.toml"), "--json"}));
    EXPECT_EQ(report.at("passed"), true);
    EXPECT_DOUBLE_EQ(report.at("seconds"), report.at("cycles").get<double>() / 400e6);
}

TEST(Version1, ACaptureReplays) {
    const json report = json_of(qpulab({"run", sample("host.qcap"), "--json"}));
    EXPECT_EQ(report.at("passed"), true);
    EXPECT_EQ(report.at("kernel"), "pi_host");
    EXPECT_EQ(report.at("executed").at("dma_bytes_stored"), 256);
}

TEST(Version1, ABaselineIsComparedWith) {
    const json results =
        json_of(qpulab({"bench", sample("fill.toml"), "--baseline", sample("baseline.json"), "--json"}));
    EXPECT_EQ(results.at("results").at(0).at("baseline").at("cycles"), 260);
}

TEST(Version1, ShardsMergeWithEveryFigureAsStored) {
    const json merged = json_of(qpulab({"bench", "--merge", sample("shard-1.json"), sample("shard-2.json"), "--json"}));
    ASSERT_EQ(merged.at("results").size(), 2);
    for (const std::size_t shard : {1, 2}) {
        json stored = json::parse(read_file(sample("shard-" + std::to_string(shard) + ".json"))).at("results").at(0);
        stored.erase("best");  // of one shard, and then of both
        const json wanted = stored.flatten();
        const json read = merged.at("results").at(shard - 1).flatten();
        for (const auto& [key, value] : wanted.items()) EXPECT_EQ(read.at(key), value) << key;
    }
}

TEST(LaterVersion, IsRefusedByItsNumber) {
    const ScratchFolder folder;
    const auto later = [&](const std::string& name, const std::string& from, const std::string& to) {
        std::string bytes = read_file(sample(name));
        return folder.write(name, bytes.replace(bytes.find(from), from.size(), to));
    };
    const std::string fill = sample("fill.toml");
    const std::vector<std::vector<std::string>> commands{
        {"run", later("kernel.toml", "version = 1", "new_key = 1\nversion = 99")},
        {"run", fill, "--board", later("board.toml", "version = 1", "new_key = 1\nversion = 99")},
        {"run", later("host.qcap", "QCAP\1", "QCAP\x63")},
        {"disasm", later("kernel.qprog", "\"version\":1", "\"version\":99")},
        {"compile", later("ssa.mir", "version 1", "version 99")},
        {"bench", fill, "--baseline", later("baseline.json", "\"format\": 1", "\"format\": 99")},
        {"bench", "--merge", later("shard-1.json", "\"format\": 1", "\"format\": 99")}};
    for (const auto& command : commands) {
        EXPECT_THAT(qpulab(command), RefusesWith("has format version 99, and this qpulab reads up to"))
            << command.back();
    }
}

}  // namespace
}  // namespace qpulab::testing
