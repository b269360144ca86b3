// Host programs write to physical addresses, so none may reach the real machine's.

#include <fmt/core.h>
#include <linux/landlock.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <filesystem>

#include "support/files.h"
#include "tests/cli/hosts.h"
#include "tests/cli/qpulab.h"

namespace qpulab::testing {
namespace {

namespace fs = std::filesystem;

constexpr const char* static_program = QPULAB_HOSTS "/static_program";

std::string probe(const std::string& how, const std::string& path) {
    return qpulab({"exec", "--", probe_program, how, path}).out;
}

std::string executable(const ScratchFolder& folder, const std::string& name, const std::string& bytes,
                       unsigned mode = 0755) {
    std::string path = folder.write(name, bytes);
    fs::permissions(path, static_cast<fs::perms>(mode));
    return path;
}

/// Runs a shell command in a mount namespace of its own, where /dev holds only stand-ins that anyone may open.
ProcessResult with_mock_devices(const std::string& command) {
    return run_process({"unshare", "--mount", "sh", "-ec",
                        "mount -t tmpfs mock /dev; (cd /dev; umask 0; touch mem vcio vcsm vchiq other); " + command,
                        QPULAB_PROGRAM, probe_program});
}

TEST(ExecSafety, GivesUpRootAndEveryWayBackToIt) {
    const std::string status = qpulab({"exec", "--", "cat", "/proc/self/status"}).out;
    EXPECT_THAT(status, ::testing::ContainsRegex("Uid:(\t[1-9][0-9]*){4}\n"));
    EXPECT_THAT(status, AllOf(HasSubstr("CapPrm:\t0000000000000000\n"), HasSubstr("CapAmb:\t0000000000000000\n"),
                              HasSubstr("NoNewPrivs:\t1\n")));
}

TEST(ExecSafety, BecomesTheUserWhoCalledSudo) {
    if (getuid() != 0) GTEST_SKIP() << "only root can become another user";
    const auto identity = [](const char* user) {
        return run_process({"env", user, "SUDO_GID=4321", QPULAB_PROGRAM, "exec", "--", "sh", "-c", "id -u; id -G"})
            .out;
    };
    EXPECT_EQ(identity("SUDO_UID=1234"), "1234\n4321\n");
    EXPECT_EQ(identity("SUDO_UID=0"), "65534\n65534\n");
}

TEST(ExecSafety, RefusesAProgramThatItCannotIntercept) {
    const ScratchFolder folder;
    std::string for_arm = read_file(probe_program);
    for_arm[18] = 40;  // e_machine
    const std::vector<std::pair<std::string, std::string>> cases{
        {static_program, "linked statically"},
        {executable(folder, "script", fmt::format("#!{}\n", static_program)), "linked statically"},
        {executable(folder, "by-env", fmt::format("#!/usr/bin/env {}\n", static_program)), "linked statically"},
        {executable(folder, "arm", for_arm), "another kind of machine"},
        {executable(folder, "setuid", read_file(probe_program), 04700), "set-user-ID"},
        {executable(folder, "text", "echo started\n"), "neither a binary nor a script"},
        {"no-such-program-anywhere", "there is no program"},
    };
    for (const auto& [program, reason] : cases) {
        const ProcessResult result = qpulab({"exec", "--", program});
        EXPECT_THAT(result, RefusesWith(reason));
        EXPECT_EQ(result.out, "");
    }
    EXPECT_EQ(qpulab({"exec", "--", executable(folder, "fine", "#!/bin/sh\necho started\n")}).out, "started\n");
}

TEST(ExecSafety, SimulatesADeviceHoweverItIsNamed) {
    const ScratchFolder folder;
    fs::create_symlink("/dev/vcio", folder.path("link"));
    fs::create_symlink("link", folder.path("link-to-link"));
    for (const std::string& path : std::vector<std::string>{"/dev/mem", "//dev/./vcsm", "/dev/../dev/vcio", "char_dev",
                                                            folder.path("link-to-link")}) {
        EXPECT_EQ(probe("open", path), "simulated\n") << path;
    }
    EXPECT_EQ(probe("fopen", "/dev/mem"), "simulated\n");
    EXPECT_EQ(probe("openat", "mem"), "simulated\n");
    EXPECT_EQ(probe("open", "/dev/vcsm-cma"), "ENOENT\n");
    EXPECT_EQ(probe("open", "/dev/null"), "host\n");
}

TEST(ExecSafety, HasTheKernelRefuseTheMailboxRequest) {
    EXPECT_EQ(run_process({probe_program, "ioctl", "/dev/null"}).out, "ENOTTY\n");
    EXPECT_EQ(probe("ioctl", "/dev/null"), "EPERM\n");
}

TEST(ExecSafety, ClosesInheritedFiles) {
    const char* command = "exec 7</dev/null; \"$0\" exec -- test -e /proc/self/fd/7";
    EXPECT_EQ(run_process({"sh", "-c", command, QPULAB_PROGRAM}).status, 1);
}

TEST(ExecSafety, NeverOpensTheHostsDevices) {
    if (with_mock_devices("true").status != 0) GTEST_SKIP() << "making a mount namespace needs root";
    EXPECT_EQ(with_mock_devices("\"$1\" open /dev/vcio").out, "host\n");
    EXPECT_EQ(with_mock_devices("for d in mem vcio vcsm vchiq other; do \"$0\" exec -- \"$1\" open /dev/$d; done").out,
              "simulated\nsimulated\nsimulated\nENOENT\nhost\n");

    if (syscall(SYS_landlock_create_ruleset, nullptr, 0, LANDLOCK_CREATE_RULESET_VERSION) < 2) {
        GTEST_SKIP() << "the rest needs a kernel with Landlock";
    }
    EXPECT_EQ(
        with_mock_devices("for d in mem vcio vcsm vchiq other; do \"$0\" exec -- \"$1\" syscall /dev/$d; done").out,
        "EACCES\nEACCES\nEACCES\nEACCES\nhost\n");
}

}  // namespace
}  // namespace qpulab::testing
