#include <fmt/core.h>

#include <filesystem>

#include "tests/cli/qpulab.h"

namespace qpulab::testing {
namespace {

class LongRun : public ::testing::Test {
protected:
    /// Runs an endless launch within the shell command `around`, and interrupts it. A signal that comes too early finds
    /// nothing to say, so it comes later each time until standard error has `awaited`.
    ProcessResult interrupt(const std::string& arguments, std::string_view around, std::string_view awaited,
                            double seconds = 0.2) const {
        ProcessResult result;
        for (; result.err.find(awaited) == std::string::npos && seconds < 15; seconds *= 2) {
            const std::string command =
                fmt::format("timeout --preserve-status --signal=INT {} '{}' run {} --max-cycles=1000000000000000",
                            seconds, QPULAB_PROGRAM, arguments);
            result = in_shell(fmt::format(fmt::runtime(around), command));
        }
        return result;
    }

    [[nodiscard]] ProcessResult in_shell(const std::string& command) const {
        return run_process({"sh", "-c", fmt::format("cd '{}' || exit\n{}", folder.path(), command)});
    }

    void SetUp() override {
        folder.write("spin.qasm", "mov.always -, mutex\n:loop\nbrr -, r:loop\nnop\nnop\nnop\n");
        folder.write("spin.toml", "source = 'spin.qasm'\nqpus = 2");
    }

    ScratchFolder folder;
};

TEST_F(LongRun, SaysWhereEachQpuStoodAtCtrlC) {
    const ProcessResult result = interrupt("spin.toml --save saved", "{}", "interrupted");
    EXPECT_EQ(result.status, 130);
    EXPECT_THAT(result.err, AllOf(HasSubstr("the run was interrupted after"), HasSubstr("note: QPU 0, at 0x"),
                                  HasSubstr("note: QPU 1, at 0x0, waits for the mutex, which QPU 0 holds"),
                                  Not(HasSubstr("Simulating"))));
    EXPECT_THAT(result.out, HasSubstr("stalled: mutex"));
    EXPECT_FALSE(std::filesystem::exists(folder.path("saved")));
}

TEST_F(LongRun, SaysSoThoughTheReaderOfWhatTheKernelPrintedHasGone) {
    folder.write("k.cl", R"(kernel void k(volatile global int* go) { printf("waiting\n"); while (*go == 0) {} })");
    folder.write("k.toml", "source = 'k.cl'\nglobal = [1]\nargs.go = [0]");
    EXPECT_THAT(interrupt("k.toml", "{} | true", "interrupted").err, HasSubstr("note: QPU 0, at 0x"));
}

TEST_F(LongRun, ShowsProgressOnATerminalInALineThatCannotWrap) {
    const std::string shown = interrupt("spin.toml", "script -qc \"{}\" /dev/null >&2", "Simulating", 1.3).err;
    EXPECT_THAT(shown, AllOf(StartsWith("\x1b[?7l\rSimulating: "), HasSubstr("on the board\x1b[K\r\x1b[?7h\r\x1b[K")));
}

TEST_F(LongRun, KeepsItsReportAtCtrlCDuringTheProfile) {
    // The buffers are saved once the launch has ended, and the signal is caught again once the study has begun.
    constexpr std::string_view command =
        "(until [ -e saved ] && grep -qs 'SigCgt:.*[2367abef]$' /proc/$$/status; do\n"
        "    [ -e /proc/$$ ] || exit; sleep 0.01; done; kill -INT $$) &\n"
        "exec '{}' run spin.toml --profile --trace trace.json --json --save saved --max-cycles={}";
    ProcessResult result;
    std::uint64_t cycles = 50'000'000;
    for (; cycles < 5'000'000'000; cycles *= 2) {
        std::filesystem::remove(folder.path("saved"));
        std::filesystem::remove(folder.path("trace.json"));
        result = in_shell(fmt::format(command, QPULAB_PROGRAM, cycles));
        if (result.status == 130) break;
    }
    ASSERT_THAT(result.err, HasSubstr("interrupted after the launch had ended"));
    EXPECT_EQ(json_of(result)["cycles"], cycles);
    EXPECT_FALSE(json_of(result).contains("profile"));
    EXPECT_FALSE(std::filesystem::exists(folder.path("trace.json")));
}

}  // namespace
}  // namespace qpulab::testing
