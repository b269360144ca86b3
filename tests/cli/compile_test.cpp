#include <fmt/core.h>

#include "support/files.h"
#include "tests/cli/qpulab.h"

namespace qpulab::testing {
namespace {

class Compile : public ::testing::Test {
protected:
    std::string launch(const std::string& kernel = "scale", int local = 4) const {
        return folder.write("k.toml", fmt::format("source = 'k.cl'\n"
                                                  "kernel = '{}'\n"
                                                  "options = '-DFACTOR=3'\n"
                                                  "global = [4]\n"
                                                  "local = [{}]\n"
                                                  "args.x = [1, 2, 3, 4]\n"
                                                  "expect.x = [3, 6, 9, 12]\n",
                                                  kernel, local));
    }

    ScratchFolder folder;
    std::string source = folder.write("k.cl",
                                      "kernel void scale(global int* x) { x[get_global_id(0)] *= FACTOR; }\n"
                                      "kernel void clear(global int* x) { x[get_global_id(0)] = 0; }\n");
};

TEST_F(Compile, EmitsFormsThatRunAsSources) {
    for (const char* name : {"k.qprog", "k.ll", "k.mir"}) {
        ASSERT_THAT(qpulab({"compile", launch(), "-o", folder.path(name)}), Succeeds());
        EXPECT_THAT(qpulab({"run", launch(), "--verify-each", "--source", folder.path(name)}), Succeeds()) << name;
    }
}

TEST_F(Compile, StoresGeneralVariantsAfterTheLaunchsOwn) {
    const std::string program = folder.path("program");
    const nlohmann::json kernels = json_of(qpulab({"compile", launch(), "-o", program, "--json"}))["kernels"];
    ASSERT_EQ(kernels.size(), 1);
    EXPECT_EQ(kernels[0]["variants"].front()["local_size"], nlohmann::json({4, 1, 1}));
    EXPECT_EQ(kernels[0]["variants"].back()["distinct_buffers"], false);
    EXPECT_THAT(qpulab({"run", launch("scale", 2), "--source", program}), Succeeds());
}

TEST_F(Compile, EmitsBareCodeOfOneKernel) {
    EXPECT_THAT(qpulab({"compile", source, "-D", "FACTOR=2", "--emit", "hex"}), RefusesWith("choose with --kernel"));
    const ProcessResult hex = qpulab({"compile", source, "-DFACTOR=2", "--emit", "hex", "--kernel", "clear"});
    const ProcessResult bin = qpulab({"compile", source, "-DFACTOR=2", "--emit", "bin", "--kernel", "clear"});
    EXPECT_THAT(hex.out, StartsWith("0x"));
    EXPECT_EQ(bin.out.size(), 8 * std::ranges::count(hex.out, '\n'));
}

TEST_F(Compile, WritesNoProgramThatCouldNotBeOpened) {
    const std::string program = folder.write("k.qprog", "earlier");
    EXPECT_THAT(qpulab({"compile", folder.write("empty.cl", ""), "-o", program}), RefusesWith("has no kernel"));
    EXPECT_EQ(read_file(program), "earlier");
}

TEST_F(Compile, NamesAMisspeltKindOfOutput) {
    EXPECT_THAT(qpulab({"compile", launch(), "-o", folder.path("k.hxe")}), RefusesWith("did you mean .hex?"));
    EXPECT_THAT(qpulab({"compile", launch(), "-o", folder.path("k.bc")}), RefusesWith("did you mean .ll?"));
    EXPECT_THAT(qpulab({"compile", launch(), "-o", folder.path("k.hxe"), "--emit", "hex"}), Succeeds());
    EXPECT_THAT(qpulab({"compile", launch(), "-o", folder.path("k.out")}), Succeeds());
}

TEST_F(Compile, ListsAssemblyWithItsSourceLines) {
    EXPECT_THAT(qpulab({"compile", launch()}).out, AllOf(HasSubstr("*= FACTOR"), HasSubstr("thrend")));
}

TEST_F(Compile, LetsTheCommandLineOverrideTheLaunchFile) {
    EXPECT_THAT(qpulab({"run", launch(), "-DFACTOR=2"}).err, StartsWith(folder.path("k.toml:7:8: error: 4 of the 4")));
    const auto size_at = [&](const char* level) {
        return json_of(qpulab(
            {"run", QPULAB_SOURCE_DIR "/kernels/bench/conv3x3.toml", level, "--json"}))["executed"]["instructions"];
    };
    EXPECT_GT(size_at("-O0"), size_at("-O2"));
}

TEST_F(Compile, PointsAtMistakes) {
    EXPECT_THAT(qpulab({"compile", source}), RefusesWith("k.cl:1:59: error: use of undeclared identifier 'FACTOR'"));
    EXPECT_THAT(qpulab({"run", launch("scael")}),
                RefusesWith("k.toml:2:10: error: unknown kernel 'scael'; did you mean 'scale'?"));
    EXPECT_THAT(qpulab({"run", source}), RefusesWith("takes the launch file"));
    EXPECT_THAT(qpulab({"compile", launch(), "-o", source}), RefusesWith("would replace an input"));
}

TEST_F(Compile, GivesTheSameReportOnEveryRun) {
    const auto report = [&] {
        nlohmann::json document = json_of(qpulab({"run", QPULAB_SOURCE_DIR "/kernels/bench/gcd.toml", "--json"}));
        document.erase("host");
        return document;
    };
    const nlohmann::json first = report();
    EXPECT_GT(first["code"]["peak_registers"]["a"], 0);
    EXPECT_EQ(report(), first);
}

TEST_F(Compile, CanDisableExactlyThePassesListedAsOptional) {
    const nlohmann::json passes = json_of(qpulab({"passes", "--json"}))["passes"];
    const std::string listed = qpulab({"passes"}).out;
    ASSERT_FALSE(passes.empty());
    for (const nlohmann::json& pass : passes) {
        const std::string name = pass["name"];
        EXPECT_THAT(listed, HasSubstr(name));
        EXPECT_EQ(qpulab({"run", launch(), "--disable", name}).status, pass["optional"] ? 0 : 2) << name;
    }
    EXPECT_THAT(qpulab({"run", launch(), "--disable", "no-such-pass"}), RefusesWith("unknown pass 'no-such-pass'"));
}

}  // namespace
}  // namespace qpulab::testing
