// What a user is told of the mistakes that are easiest to make.

#include <gmock/gmock.h>

#include "tests/oracle/oracle.h"
#include "tests/oracle/process.h"

namespace qpulab::testing {
namespace {

using ::testing::HasSubstr;

runtime::RunResult run_mistaken(const std::string& file, const std::string& source, const std::string& launch) {
    const ScratchFolder folder;
    folder.write(file, source);
    return run_launch(runtime::read_launch_file(folder.write("k.toml", "source = '" + file + "'\n" + launch)));
}

TEST(Overruns, AreReportedAgainstTheirOwnBufferAndReachNoOther) {
    for (const char* index : {"96", "1024", "3000", "100000", "-1024"}) {
        const auto result = run_mistaken(
            "k.cl",
            std::string("kernel void k(global int* a, global int* o, global int* b) {\n o[") + index + "] = 1; }",
            "global = [1]\nargs = { a = { count = 64 }, o = { count = 64 }, b = { count = 64 } }");
        ASSERT_EQ(result.report.diagnostics.size(), 1) << index;
        EXPECT_EQ(result.report.diagnostics[0].kind, "out-of-bounds");
        EXPECT_THAT(result.report.diagnostics[0].message, HasSubstr("'o'"));
        EXPECT_EQ(result.report.diagnostics[0].source.line, 2);
    }
}

TEST(LeavingTheCode, IsBlamedOnTheLastInstructionOrTheBranch) {
    EXPECT_EQ(run_mistaken("k.qasm", "nop\nnop\n", "").report.diagnostics.at(0).source.line, 2);
    const auto wild = run_mistaken("k.qasm", "nop\nbra -, 0x100\nnop\nnop\nnop\nnop\n", "").report.diagnostics.at(0);
    EXPECT_EQ(wild.source.line, 2);
    EXPECT_THAT(wild.message, HasSubstr("at 0x00000100"));
}

TEST(UseOfLanes, CountsTheLanesPastTheEndOfTheRange) {
    const auto share = [](int items) {
        return run_mistaken("k.cl",
                            "kernel void k(global int* o) { int x = get_global_id(0); for (int i = 0; i < 999; ++i) x "
                            "= x * x + i; o[get_global_id(0)] = x; }",
                            "global = [" + std::to_string(items) + "]\nargs.o = { count = 32 }")
            .report.lanes_in_mask.value();
    };
    EXPECT_DOUBLE_EQ(share(1), 1.0 / 16);
    EXPECT_NEAR(share(17), 17.0 / 32, 0.05);
    EXPECT_DOUBLE_EQ(share(32), 1);
}

TEST(LaunchMistakes, NameTheirCauseAndItsLine) {
    const auto refuses = [](const std::string& launch, const std::string& message) {
        EXPECT_THAT([&] { run_mistaken("k.cl", "kernel void k(global int* o) {}", "global = [1]\n" + launch); },
                    ::testing::ThrowsMessage<InputError>(::testing::ContainsRegex(message)));
    };
    refuses("options = '-foo'\nargs.o = { count = 1 }", "k.toml:3:[0-9]+: error: unknown build option '-foo'");
    refuses("args.o = { count = 1, fill = 'randon', min = 1 }", "k.toml:3:[0-9]+: error: unknown fill 'randon'");
}

TEST(StructArguments, TakeTheFieldsOfAnAnonymousUnionAsTheirOwn) {
    const auto result = run_mistaken("k.cl",
                                     "typedef struct { int c; union { int a; float b; }; } S;"
                                     "kernel void k(global int* o, S s) { o[0] = s.a + s.c; }",
                                     "global = [1]\nargs = { o = { count = 1 }, s = { b = 1.0, c = 2 } }");
    EXPECT_EQ(values_of(result, "o").at(0), 0x3f800002);
}

}  // namespace
}  // namespace qpulab::testing
