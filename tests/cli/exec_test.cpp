#include <fmt/core.h>

#include <filesystem>

#include "support/files.h"
#include "tests/cli/hosts.h"
#include "tests/cli/qpulab.h"

namespace qpulab::testing {
namespace {

class Exec : public ::testing::Test {
protected:
    /// Runs the host program. `flags` are those of `exec`.
    ProcessResult host(const std::string& route, std::vector<std::string> flags = {}, int launches = 1,
                       const std::string& definition = "NOTHING") const {
        const std::string code = folder.path("code.bin");
        EXPECT_THAT(qpulab({"asm", add_to_row_source, "-D", definition, "-o", code}), Succeeds());
        std::filesystem::permissions(code, std::filesystem::perms::others_read, std::filesystem::perm_options::add);
        flags.insert(flags.begin(), "exec");
        flags.insert(flags.end(), {"--", pi_host_program, route, code, std::to_string(launches)});
        return qpulab(flags);
    }

    static double printed(const std::string& text, const std::string& label) {
        return std::stod(text.substr(text.find(label) + label.size()));
    }

    static nlohmann::json without_host_times(nlohmann::json report) {
        report.erase("host");
        return report;
    }

    ScratchFolder folder;
    std::string capture = folder.path("pi_host.qcap");
};

class ExecRoute : public Exec, public ::testing::WithParamInterface<const char*> {};

TEST_P(ExecRoute, ComputesOnEachKindOfBoard) {
    for (const char* board : {"pi1", "pi3"}) {
        const ProcessResult result = host(GetParam(), {"--board", board}, 3);
        EXPECT_THAT(result, Succeeds());
        EXPECT_THAT(result.out, HasSubstr("words 6 1006\n"));
        EXPECT_EQ(result.err, "");
    }
}

TEST_P(ExecRoute, ReplaysItsCaptureToTheSameReport) {
    const ProcessResult live =
        host(GetParam(), {"--json", "--board", "pi3,v3d_mhz=400", "--capture", folder.path()}, 3);
    const ProcessResult replayed = qpulab({"run", capture, "--json", "--save", folder.path()});
    ASSERT_THAT(replayed, Succeeds());
    EXPECT_EQ(json_of(live)["launches"].size(), 3);
    EXPECT_EQ(without_host_times(json_of(replayed)), without_host_times(json_of(live)));
    EXPECT_EQ(read_file(folder.path("block1.npy")).substr(128, 4), std::string("\6\0\0\0", 4));
}

INSTANTIATE_TEST_SUITE_P(Routes, ExecRoute, ::testing::Values("mailbox", "registers", "watch", "vcsm"),
                         [](const auto& route) { return route.param; });

TEST_F(Exec, ShowsTheProgramSimulatedTime) {
    for (const char* route : {"mailbox", "registers"}) {
        const ProcessResult result = host(route, {"--json"}, 5);
        const double reading_the_clock = 1000;
        EXPECT_NEAR(printed(result.err, "nanoseconds"),
                    json_of(result)["seconds_with_launch"].get<double>() * 1e9 + reading_the_clock, 100);
    }
    EXPECT_EQ(qpulab({"exec", "--", probe_program, "sleep"}).out, "2501\n");
}

TEST_F(Exec, LetsSimulatedTimePassInEveryWaitThatRunsOut) {
    for (const char* way : {"select", "ppoll", "condition", "semaphore"}) {
        EXPECT_NEAR(std::stoi(qpulab({"exec", "--", probe_program, "sleep", way}).out), 2501, 2) << way;
    }
}

TEST_F(Exec, ReachesTheRegistersWithSignalsBlocked) {
    EXPECT_EQ(qpulab({"exec", "--", probe_program, "blocked"}).out, "02443356\n");
}

TEST_F(Exec, NamesTheWindowsLineEndOfAScript) {
    const std::string script = folder.write("script", "#!/bin/sh\r\nexit 0\r\n");
    std::filesystem::permissions(script, std::filesystem::perms::all);
    EXPECT_THAT(qpulab({"exec", "--", script}), RefusesWith("CRLF"));
}

TEST_F(Exec, LetsTheProgramReadTheRegistersAndCounters) {
    const ProcessResult result = host("registers", {"--json"});
    EXPECT_THAT(result.err, HasSubstr("ident 02443356\n"));
    EXPECT_EQ(printed(result.err, "executing"), 4 * json_of(result)["executed"]["instructions"].get<int>());
}

TEST_F(Exec, TimesOutAMailboxLaunchThatDeadlocks) {
    const ProcessResult result = host("mailbox", {"--capture", folder.path()}, 2, "WAIT_FOR_EVER");
    EXPECT_EQ(result.status, 1);
    EXPECT_THAT(result.out, StartsWith("status 80000000\nstatus 80000000\n"));
    EXPECT_GE(printed(result.out, "nanoseconds"), 100e6);
    EXPECT_THAT(result.err, AllOf(HasSubstr("[deadlock]"), HasSubstr("semaphore 3")));
    EXPECT_EQ(json_of(qpulab({"run", capture, "--json"}))["diagnostics"][0]["kind"], "deadlock");
}

TEST_F(Exec, EndsAProgramThatWouldPollADeadlockForEver) {
    for (const char* route : {"registers", "watch"}) {
        const ProcessResult result = host(route, {}, 1, "WAIT_FOR_EVER");
        EXPECT_EQ(result.status, 1);
        EXPECT_THAT(result.err, HasSubstr("[deadlock]"));
    }
}

TEST_F(Exec, PassesOnArgumentsAndTheProgramsStatus) {
    const ProcessResult result = qpulab({"exec", "--", "sh", "-c", "echo \"$@\"; exit 7", "sh", "--json", "[a,b]"});
    EXPECT_EQ(result.out, "--json [a,b]\n");
    EXPECT_EQ(result.status, 7);
    EXPECT_EQ(qpulab({"exec", "--", probe_program, "crash"}).status, 128 + SIGSEGV);
}

TEST_F(Exec, StandsInForBcmHostUnderEachOfItsNames) {
    for (const char* name : {"libbcm_host.so", "libbcm_host.so.0", "/opt/vc/lib/libbcm_host.so"}) {
        EXPECT_EQ(qpulab({"exec", "--", probe_program, "dlopen", name}).out, "loaded\n");
    }
}

TEST_F(Exec, ReplaysOneLaunchOrOnAnotherBoard) {
    const nlohmann::json live = json_of(host("registers", {"--json", "--capture", folder.path()}, 3));
    EXPECT_EQ(json_of(qpulab({"run", capture, "--json", "--launch", "2"}))["cycles"], live["launches"][1]["cycles"]);
    EXPECT_THAT(qpulab({"run", capture, "--launch", "4"}), RefusesWith("numbered from 1 to 3"));

    const nlohmann::json slower = json_of(qpulab({"run", capture, "--json", "--board", "pi2,sdram_mhz=100"}));
    EXPECT_EQ(slower["executed"], live["executed"]);
    EXPECT_GT(slower["cycles"], live["cycles"]);
}

}  // namespace
}  // namespace qpulab::testing
