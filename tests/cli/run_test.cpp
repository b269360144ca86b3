#include <fmt/core.h>

#include "support/files.h"
#include "tests/cli/hosts.h"
#include "tests/cli/qpulab.h"

namespace qpulab::testing {
namespace {

constexpr const char* saxpy = QPULAB_SOURCE_DIR "/kernels/bench/saxpy.toml";

class Run : public ::testing::Test {
protected:
    /// A launch that adds 5 to a row of `count` words.
    std::string add_to_row(const std::string& more = "", int count = 16) const {
        folder.write("add.qasm", read_file(add_to_row_source));
        return folder.write("add.toml", fmt::format("source = 'add.qasm'\n"
                                                    "uniforms = ['row', '$index', 5]\n"
                                                    "args.row = {{ type = 'uint', count = {}, fill = 1 }}\n{}",
                                                    count, more));
    }

    ScratchFolder folder;
};

TEST_F(Run, SaysWhereTheCyclesWent) {
    const ProcessResult result = qpulab({"run", add_to_row("expect.row = { fill = 6 }")});
    EXPECT_THAT(result, Succeeds());
    EXPECT_THAT(result.out, AllOf(StartsWith("add: 1 program, on a pi2 at 250 MHz\n"), HasSubstr("17 executed"),
                                  HasSubstr("stalled: DMA store"), HasSubstr("As expected: row.")));
    EXPECT_EQ(result.err, "");
}

TEST_F(Run, ShowsWhatAKernelPrints) {
    folder.write("hello.cl", R"(kernel void hello() { printf("\"item\" %d", (int)get_global_id(0)); })");
    const std::string launch = folder.write("hello.toml", "source = 'hello.cl'\nglobal = [1]");
    EXPECT_THAT(qpulab({"run", launch}).out, StartsWith("\"item\" 0\n\nhello: 1 work-item"));
    EXPECT_EQ(json_of(qpulab({"run", launch, "--json"}))["printed"], "\"item\" 0");

    const std::string stored = folder.path("hello.qprog");
    ASSERT_THAT(qpulab({"compile", launch, "-o", stored}), Succeeds());
    EXPECT_EQ(json_of(qpulab({"run", launch, "--source", stored, "--json"}))["printed"], "\"item\" 0");
}

TEST_F(Run, SaysThatItWasJittered) {
    const std::string launch = add_to_row();
    EXPECT_THAT(qpulab({"run", launch, "--jitter", "7"}).out, ::testing::ContainsRegex("Jitter +seed 7"));
    EXPECT_EQ(json_of(qpulab({"run", launch, "--jitter", "7", "--json"}))["jitter"], 7);
    EXPECT_TRUE(json_of(qpulab({"run", launch, "--json"})).at("jitter").is_null());
}

TEST_F(Run, WritesOverNothingThatItReads) {
    ASSERT_THAT(qpulab({"run", add_to_row(), "--save", folder.path("data")}), Succeeds());
    const std::string launch = add_to_row("expect.row = { file = 'data/row.npy' }");
    EXPECT_THAT(qpulab({"run", launch, "--save", folder.path("data")}), RefusesWith("would replace an input"));
    EXPECT_THAT(qpulab({"run", launch, "--trace", folder.path("add.qasm")}), RefusesWith("would replace an input"));
    EXPECT_THAT(qpulab({"run", "--trace", folder.write("other.toml", ""), launch}), RefusesWith("a .toml file"));
    EXPECT_THAT(qpulab({"compile", "-o", folder.write("other.cl", ""), saxpy}), RefusesWith("a .cl file"));
    EXPECT_THAT(qpulab({"run", launch, "--trace", folder.write("old.json", "")}), Succeeds());
}

TEST_F(Run, SaysHowToAskForTheRemarksOfOnePass) {
    EXPECT_THAT(qpulab({"run", "--remarks", "pair-alus", saxpy}), RefusesWith("write --remarks=pair-alus"));
    EXPECT_THAT(qpulab({"run", "--remarks", saxpy}), Succeeds());
}

TEST_F(Run, ReportsEveryClockOfEveryQpuAsJson) {
    const nlohmann::json report = json_of(qpulab({"run", add_to_row(), "--json", "--board", "pi3"}));
    EXPECT_EQ(report["format"], 1);
    EXPECT_DOUBLE_EQ(report["seconds"].get<double>(), report["cycles"].get<double>() / 300e6);
    EXPECT_GT(report["seconds_with_launch"], report["seconds"]);
    EXPECT_EQ(report["code"]["constant_loads"], 3);
    EXPECT_EQ(report["executed"]["tmu_requests"], 1);
    EXPECT_EQ(report["executed"]["dma_stores"], 1);
    int clocks = 4 * report["executed"]["instructions"].get<int>();
    for (const auto& stall : report["stalls"]) clocks += stall.get<int>();
    for (const auto& qpu : report["qpus"]) clocks += qpu["idle"].get<int>();
    EXPECT_EQ(clocks, 12 * report["cycles"].get<int>());
}

TEST_F(Run, FailsOnAWrongResult) {
    const ProcessResult result = qpulab({"run", add_to_row("expect.row = { fill = 7 }"), "--json"});
    EXPECT_EQ(result.status, 1);
    EXPECT_THAT(result.err,
                HasSubstr("add.toml:4:8: error: 16 of the 16 values of 'row' are wrong: row[0] is 6, not 7"));
    EXPECT_EQ(json_of(result)["diagnostics"][0]["kind"], "wrong-result");
    EXPECT_THAT(qpulab({"run", add_to_row("expect.row = { fill = 7, abs = 1 }")}), Succeeds());
}

TEST_F(Run, GivesADeadlockItsQpuAddressAndLine) {
    const ProcessResult result = qpulab({"run", add_to_row(), "-DWAIT_FOR_EVER", "--json"});
    EXPECT_EQ(result.status, 1);
    const nlohmann::json diagnostic = json_of(result)["diagnostics"][0];
    EXPECT_EQ(diagnostic["kind"], "deadlock");
    EXPECT_EQ(diagnostic["qpu"], 0);
    EXPECT_EQ(diagnostic["pc"], 7 * 8);
    EXPECT_EQ(diagnostic["file"], folder.path("add.qasm"));
    EXPECT_EQ(diagnostic["line"], 10);
    EXPECT_THAT(result.err, HasSubstr("    10 | sacq -, 3\n"));
}

TEST_F(Run, CatchesAStorePastTheEndOfABuffer) {
    const ProcessResult result = qpulab({"run", add_to_row("", 15)});
    EXPECT_EQ(result.status, 1);
    EXPECT_THAT(result.err, ::testing::ContainsRegex("add.qasm:16:[0-9:]* error: .*row.*out-of-bounds"));
}

TEST_F(Run, StopsAtTheCycleLimit) {
    const ProcessResult result = qpulab({"run", add_to_row(), "--max-cycles", "20", "--json"});
    EXPECT_EQ(result.status, 1);
    EXPECT_EQ(json_of(result)["diagnostics"][0]["kind"], "cycle-limit");
}

TEST_F(Run, SavesBuffersThatALaunchFileCanExpect) {
    ASSERT_THAT(qpulab({"run", add_to_row(), "--save", folder.path("out/new")}), Succeeds());
    EXPECT_THAT(qpulab({"run", add_to_row("expect.row.file = 'out/new/row.npy'")}).out, HasSubstr("As expected: row."));
}

TEST_F(Run, RunsEveryFormOfAssembledCodeAlike) {
    const std::string launch = add_to_row("expect.row = { fill = 6 }");
    const nlohmann::json cycles = json_of(qpulab({"run", launch, "--json"}))["cycles"];
    for (const char* name : {"add.hex", "add.bin", "add.qprog"}) {
        ASSERT_THAT(qpulab({"asm", folder.path("add.qasm"), "-o", folder.path(name)}), Succeeds());
        const ProcessResult result = qpulab({"run", launch, "--json", "--source", folder.path(name)});
        EXPECT_THAT(result, Succeeds());
        EXPECT_EQ(json_of(result)["cycles"], cycles);
    }
}

TEST_F(Run, PrintsOneDocumentEvenForUnusableInput) {
    for (const std::string& word : {folder.path("absent.toml"), std::string("--no-such-option")}) {
        const ProcessResult result = qpulab({"run", "--json", word});
        EXPECT_EQ(result.status, 2);
        EXPECT_EQ(json_of(result)["diagnostics"][0]["kind"], "input");
    }
}

TEST(CommandLine, NamesWhatWasMeant) {
    EXPECT_THAT(qpulab({"rnu"}), RefusesWith("did you mean 'run'?"));
    EXPECT_THAT(qpulab({"run", saxpy, "--borad", "pi3"}), RefusesWith("did you mean '--board'?"));
    EXPECT_THAT(qpulab({"run", saxpy, "--loads", "tnu"}), RefusesWith("did you mean 'tmu'?"));
    EXPECT_THAT(qpulab({"run", saxpy, "--qpus", "13"}), RefusesWith("--qpus"));
    EXPECT_THAT(qpulab({"run", saxpy, "--max-cycles", "-1"}), RefusesWith("--max-cycles"));
    EXPECT_THAT(qpulab({}), RefusesWith("Usage"));
}

TEST(CommandLine, HasAVersionAndAnExampleForEachCommand) {
    EXPECT_THAT(qpulab({"--version"}).out, ::testing::MatchesRegex("qpulab [0-9]+\\.[0-9]+\\.[0-9]+\n"));
    for (const std::string command :
         {"init", "run", "bench", "exec", "compile", "asm", "disasm", "passes", "opt", "bisect"}) {
        EXPECT_THAT(qpulab({command, "--help"}).out, HasSubstr("Example:\n  qpulab " + command));
    }
}

TEST(Asm, WritesHexThatDisassemblesAndAssemblesAgain) {
    const ScratchFolder folder;
    const ProcessResult hex = qpulab({"asm", add_to_row_source});
    EXPECT_THAT(hex.out, StartsWith("0x15827d80, 0x10020027,\n"));
    const ProcessResult listing = qpulab({"disasm", folder.write("a.hex", hex.out)});
    EXPECT_EQ(qpulab({"asm", folder.write("a.s", listing.out)}).out, hex.out);
}

TEST(Asm, WarnsOfABrokenRestrictionAndKeepsItsInput) {
    const ScratchFolder folder;
    const std::string source = folder.write("a.qasm", "mov ra0, r0\nmov r1, ra0\n");
    const ProcessResult result = qpulab({"asm", source});
    EXPECT_THAT(result, Succeeds());
    EXPECT_THAT(result.err, AllOf(HasSubstr("a.qasm:2:"), HasSubstr("warning")));
    EXPECT_THAT(qpulab({"asm", source, "-o", source}), RefusesWith("would replace an input"));
}

}  // namespace
}  // namespace qpulab::testing
