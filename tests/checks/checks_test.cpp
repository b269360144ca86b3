#include <fmt/core.h>
#include <gmock/gmock.h>

#include <set>

#include "runtime/load_program.h"
#include "runtime/report/text.h"
#include "tests/oracle/oracle.h"
#include "tests/oracle/process.h"

namespace qpulab::testing {
namespace {

using ::testing::Contains;
using ::testing::ElementsAre;
using ::testing::IsEmpty;

runtime::RunResult run_text(const std::string& file, const std::string& source, const std::string& launch,
                            const runtime::SimulationOptions& simulation) {
    const ScratchFolder folder;
    folder.write(file, source);
    const std::string path = folder.write("launch.toml", fmt::format("source = '{}'\n{}", file, launch));
    return run_launch(runtime::read_launch_file(path), {}, simulation);
}

/// Each as its kind and its line, and then the line of the other party.
std::vector<std::string> findings(const runtime::RunResult& result) {
    std::vector<std::string> found;
    for (const runtime::Diagnostic& diagnostic : result.report.diagnostics) {
        found.push_back(fmt::format("{} {}", diagnostic.kind, diagnostic.source.line));
        if (diagnostic.notes.size() == 1) found.back() += fmt::format(" {}", diagnostic.notes[0].place.source.line);
    }
    return found;
}

/// The body starts on line 2.
std::vector<std::string> check_kernel(const std::string& body, int group = 48) {
    const std::string source =
        "kernel void k(global int* out, local int* shared) { int id = get_global_id(0), me = get_local_id(0);\n" +
        body + "}";
    const std::string launch = fmt::format(
        "global = [{0}]\nlocal = [{0}]\nargs.out = {{ count = 64 }}\nargs.shared = {{ local = 64 }}", group);
    return findings(run_text("k.cl", source, launch, {.check = true}));
}

runtime::RunResult run_assembly(const std::string& text, int qpus, const runtime::SimulationOptions& simulation) {
    const std::string launch =
        fmt::format("qpus = {}\nuniforms = ['out', '$index']\nargs.out = {{ type = 'uint', count = 16 }}", qpus);
    return run_text("k.qasm", text + "\nmov irq, 1\nthrend\nnop\nnop\n", launch, simulation);
}

std::vector<std::string> check_assembly(const std::string& text, int qpus = 1) {
    return findings(run_assembly(text, qpus, {.check = true}));
}

const std::string store_row_0 = "\nldi vw_setup, 0x80904000\nmov vw_addr, unif\nread vw_wait";

TEST(UninitialisedCheck, FollowsARegisterToTheStoreAndNamesBothLines) {
    const std::string store_r1 = "\nldi vw_setup, 0x1a00\nmov vpm, r1" + store_row_0;
    EXPECT_THAT(check_assembly("add r1, ra5, 1" + store_r1), ElementsAre("uninitialised 5 1"));
    EXPECT_THAT(check_assembly("and r1, ra5, 0" + store_r1), IsEmpty());
    EXPECT_THAT(check_assembly("xor r1, ra5, ra5" + store_r1), IsEmpty());
}

TEST(UninitialisedCheck, KnowsTheBytesThatAMinimumOrMaximumSettles) {
    const auto stored = [](const std::string& operation, const std::string& mask) {
        return check_assembly(fmt::format(
            "ldi r2, {}\nand r1, ra5, -16\nshl r1, r1, 4\n{} r1, r1, r2\nldi vw_setup, 0x1a00\nmov vpm, r1{}", mask,
            operation, store_row_0));
    };
    EXPECT_THAT(stored("v8min", "0xff"), IsEmpty());
    EXPECT_THAT(stored("v8max", "0xffffff00"), IsEmpty());
    EXPECT_THAT(stored("v8min", "0x1ff"), ElementsAre("uninitialised 8 2"));
    EXPECT_THAT(stored("v8max", "0xfffffe00"), ElementsAre("uninitialised 8 2"));
}

TEST(UninitialisedCheck, TracksEachLane) {
    const std::string lanes_below_5 = "sub.setf -, elem_num, 5\nmov.ifn r1, 7\nldi vw_setup, 0x1a00\nmov vpm, r1\n";
    EXPECT_THAT(check_assembly(lanes_below_5 + "ldi vw_setup, 0x80854000\nmov vw_addr, unif\nread vw_wait"), IsEmpty());
    const auto result =
        run_assembly(lanes_below_5 + "ldi vw_setup, 0x80864000\nmov vw_addr, unif\nread vw_wait", 1, {.check = true});
    ASSERT_THAT(findings(result), ElementsAre("uninitialised 6 4"));
    EXPECT_EQ(result.report.diagnostics[0].lane, 5);
}

TEST(UninitialisedCheck, ReportsABranchOnlyIfTheKnownLanesLeaveItOpen) {
    const auto branch = [](const std::string& condition) {
        return check_assembly("sub.setf -, elem_num, 5\nmov.ifn r1, 0\nmov.setf -, r1\nbrr." + condition +
                              " -, r:on\nnop\nnop\nnop\n:on");
    };
    EXPECT_THAT(branch("anyz"), IsEmpty());
    EXPECT_THAT(branch("allz"), ElementsAre("uninitialised 4 3"));
}

TEST(UninitialisedCheck, KnowsTheVpmAndAddresses) {
    EXPECT_THAT(check_assembly("nop" + store_row_0), ElementsAre("uninitialised 3"));
    EXPECT_THAT(check_assembly("and r0, r2, 4\nadd t0s, r0, unif\nldtmu0"), ElementsAre("uninitialised 2 1"));
}

TEST(UninitialisedCheck, KnowsLocalAndPrivateMemory) {
    const std::string fill = "if (me < 47) shared[me] = id; barrier(CLK_LOCAL_MEM_FENCE);\n";
    EXPECT_THAT(check_kernel(fill + "int x = shared[me % 47];\nout[id] = x;"), IsEmpty());
    EXPECT_THAT(check_kernel(fill + "int x = shared[me];\nout[id] = x;"), ElementsAre("uninitialised 4 3"));
    EXPECT_THAT(check_kernel("int table[50]; table[me % 50] = 1;\nint x = table[id % 39];\nout[id] = x;"),
                ElementsAre("uninitialised 4 3"));
}

/// Each team runs several groups. The body starts on line 2.
std::vector<std::string> check_many_groups(const std::string& body, int group) {
    const std::string source =
        "kernel void k(global int* out) { int id = get_global_id(0), me = get_local_id(0), last = id >= 960;\n" + body +
        "}";
    const std::string launch = fmt::format("global = [1024]\nlocal = [{}]\nargs.out = {{ count = 1024 }}", group);
    return findings(run_text("k.cl", source, launch, {.check = true}));
}

TEST(UninitialisedCheck, AGroupInheritsNoLocalMemoryFromTheOneBefore) {
    const auto reverse = [](const std::string& type, const std::string& writers) {
        return check_many_groups(fmt::format("local {} t[64]; if ({}) t[me] = id; barrier(CLK_LOCAL_MEM_FENCE);\n"
                                             "int x = t[63 - me];\nout[id] = x;",
                                             type, writers),
                                 64);
    };
    for (const char* type : {"int", "char"}) {
        EXPECT_THAT(reverse(type, "id >= 0"), IsEmpty());
        EXPECT_THAT(reverse(type, "!last"), ElementsAre("uninitialised 4 3"));
        EXPECT_THAT(reverse(type, "!last || me != 5"), ElementsAre("uninitialised 4 3"));
    }
}

TEST(UninitialisedCheck, ATileInheritsNoPrivateMemoryFromTheOneBefore) {
    const auto pick = [](const std::string& count) {
        return check_many_groups("int p[100]; for (int j = 0; j < (" + count +
                                     "); ++j) p[j] = j * id;\n"
                                     "int x = p[id * 7 % 100];\nout[id] = x;",
                                 16);
    };
    EXPECT_THAT(pick("100 + out[id]"), IsEmpty());
    EXPECT_THAT(pick("last ? 3 : 100"), ElementsAre("uninitialised 4 3"));
}

TEST(UninitialisedCheck, ValuesSpilledBeforeTheFirstTileServeThemAll) {
    std::string parameters;
    std::string launch = "global = [1024]\nargs.out = { count = 1024 }\n";
    std::string sum = "0";
    for (int i = 0; i < 100; ++i) {
        parameters += fmt::format(", int a{}", i);
        launch += fmt::format("args.a{0} = {0}\n", i);
        sum += fmt::format(" + (id ^ a{})", i);
    }
    const auto result = run_text(
        "k.cl",
        fmt::format("kernel void k(global int* out{}) {{ int id = get_global_id(0); out[id] = {}; }}", parameters, sum),
        launch, {.check = true});
    EXPECT_GT(result.report.code.spills, 0U);
    EXPECT_THAT(findings(result), IsEmpty());
}

TEST(Checks, SkipAVariantThatKeepsLocalMemoryInTheVpm) {
    const ScratchFolder folder;
    folder.write("k.cl", "kernel void k(global int* out) { out[get_global_id(0)] = 1; }");
    const auto launch =
        runtime::read_launch_file(folder.write("k.toml", "source = 'k.cl'\nglobal = [16]\nargs.out = { count = 16 }"));
    isa::Program program = runtime::load_program(launch, {}).program;
    std::vector<isa::Variant>& variants = program.kernels[0].variants;
    variants.front().guard.local_in_vpm = true;
    EXPECT_TRUE(prepare_launch(launch, program, {}).variant().guard.local_in_vpm);
    EXPECT_FALSE(prepare_launch(launch, program, {.check = true}).variant().guard.local_in_vpm);
    variants.resize(1);
    EXPECT_THROW((void)prepare_launch(launch, program, {.check = true}), InputError);
}

TEST(RaceCheck, ReportsOnceARaceThatEveryRunSees) {
    const std::string text =
        "ldi vw_setup, 0x1a00\nmov vpm, 1\nldi vw_setup, 0x80904000\nmov vw_addr, unif\n"
        "ldi vw_setup, 0x1a00\nmov vpm, 2\nread vw_wait";
    EXPECT_THAT(findings(run_assembly(text, 1, {})), ElementsAre("race 6 4"));
    const auto checked = run_assembly(text, 1, {.check = true});
    ASSERT_THAT(findings(checked), ElementsAre("race 6 4"));
    EXPECT_EQ(checked.report.diagnostics[0].occurrences, 1U);
}

TEST(RaceCheck, NeedsABarrierBetweenAStoreAndAnotherQpusLoad) {
    const auto exchange = [](const std::string& between) {
        return check_kernel("shared[me] = id;\n" + between + "\nout[id] = shared[47 - me];");
    };
    EXPECT_THAT(exchange("barrier(CLK_LOCAL_MEM_FENCE);"), IsEmpty());
    EXPECT_THAT(exchange(""), Contains(::testing::AnyOf("race 4 2", "race 2 4")));
}

TEST(RaceCheck, TellsAtomicsAndNeighbouringBytesFromRaces) {
    EXPECT_THAT(check_kernel("atomic_inc(out);"), IsEmpty());
    EXPECT_THAT(check_kernel("((global char*)out)[id + 1] = 1;"), IsEmpty());
    EXPECT_THAT(check_kernel("out[0] = id;"), ElementsAre("race 2 2"));
}

TEST(RaceCheck, FindsASharedVpmRowUnlessTheMutexCoversItsDma) {
    const std::string work = "ldi vw_setup, 0x1a00\nmov vpm, elem_num\nldi vw_setup, 0x80904000\nmov vw_addr, unif\n";
    EXPECT_THAT(check_assembly("read mutex\n" + work + "read vw_wait\nmov mutex, 0", 2), IsEmpty());
    EXPECT_THAT(check_assembly("read mutex\n" + work + "mov mutex, 0\nread vw_wait", 2), Contains("race 3 5"));
}

TEST(RaceCheck, FindsAMissingWaitThatTheTimingForgives) {
    const std::string text =
        "ldi vw_setup, 0x1a00\nmov vpm, 1\nldi vw_setup, 0x80904000\nmov vw_addr, unif\n"
        ".rep i, 200\nnop\n.endr\nldi vw_setup, 0x1a00\nmov vpm, 2";
    EXPECT_THAT(findings(run_assembly(text, 1, {})), IsEmpty());
    EXPECT_THAT(check_assembly(text), ElementsAre("race 9 4"));
}

TEST(BarrierCheck, FindsLanesAndWholeQpusThatStayAway) {
    const std::string barrier = "\nbarrier(CLK_GLOBAL_MEM_FENCE);\nout[id] = 1;";
    EXPECT_THAT(check_kernel("if (out[63] + me < 48)" + barrier), IsEmpty());
    EXPECT_THAT(check_kernel("if (me != 5)" + barrier, 12), ElementsAre("divergent-barrier 3"));
    EXPECT_THAT(check_kernel("if (me >= 16)" + barrier), Contains("divergent-barrier 3"));
    EXPECT_THAT(check_kernel("if (me < 16) { out[id] = 2;\nbarrier(CLK_GLOBAL_MEM_FENCE); } else "
                             "{\nbarrier(CLK_GLOBAL_MEM_FENCE); out[id] = 3; }"),
                Contains(::testing::AnyOf("divergent-barrier 3 4", "divergent-barrier 4 3")));
}

TEST(Jitter, ShakesOutAnOrderThatTheUsualTimingHides) {
    const std::string last_writer_wins =
        "mov r0, unif\nread mutex\nldi vw_setup, 0x1a00\nmov vpm, unif\nldi vw_setup, 0x80904000\n"
        "mov vw_addr, r0\nread vw_wait\nmov mutex, 0";
    std::set<runtime::Number> winners;
    for (std::uint32_t seed = 0; seed < 12; ++seed) {
        const auto result = run_assembly(last_writer_wins, 4, {.jitter = seed});
        EXPECT_EQ(run_assembly(last_writer_wins, 4, {.jitter = seed}).report.results, result.report.results);
        winners.insert(values_of(result, "out")[0]);
    }
    EXPECT_GT(winners.size(), 1);
}

class ShippedKernel : public ::testing::TestWithParam<std::filesystem::path> {};

TEST_P(ShippedKernel, TripsNoCheckAndIsUnmovedByJitter) {
    const runtime::LaunchFile launch = runtime::read_launch_file(GetParam());
    bool has_local_in_vpm = false;
    const runtime::RunResult plain = run_launch(launch, {}, {}, [&](const runtime::PreparedLaunch& prepared) {
        has_local_in_vpm = prepared.variant().guard.local_in_vpm;
    });
    const runtime::RunResult checked = run_launch(launch, {}, {.check = true});
    EXPECT_EQ(runtime::to_text(checked.report.diagnostics), "");
    EXPECT_TRUE(has_local_in_vpm || checked.report.results == plain.report.results);

    const runtime::RunResult shaken = run_launch(launch, {}, {.jitter = 1});
    EXPECT_EQ(runtime::to_text(shaken.report.diagnostics), "");
    EXPECT_TRUE(
        std::ranges::equal(shaken.buffers, plain.buffers, {}, &runtime::Buffer::bytes, &runtime::Buffer::bytes));
}

INSTANTIATE_TEST_SUITE_P(Kernels, ShippedKernel, ::testing::ValuesIn(launch_files_in("")), [](const auto& test) {
    return test.param.parent_path().filename().string() + "_" + test.param.stem().string();
});

}  // namespace
}  // namespace qpulab::testing
