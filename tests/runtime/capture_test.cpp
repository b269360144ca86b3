#include "runtime/capture/recorder.h"
#include "runtime/capture/replay.h"
#include "support/files.h"
#include "tests/runtime/helpers.h"

namespace qpulab::runtime {
namespace {

using ActionKind = Action::Kind;

constexpr const char* sample_capture = QPULAB_SOURCE_DIR "/tests/formats/version-1/host.qcap";

TEST(Capture, OpensTheSampleOfVersion1) {
    const RunResult result = replay(parse_capture_file(read_file(sample_capture), ""));
    EXPECT_EQ(result.report.board.name, "pi3");
    EXPECT_EQ(result.report.launches.size(), 2);
    EXPECT_EQ(result.report.executed.instructions, 2 * 2 * 17);
    EXPECT_EQ(load_scalar(&result.buffers.at(0).bytes.at(31 * 4), isa::ScalarType::u32), 1003);
}

TEST(Capture, RefusesEveryTruncationAndFlippedBit) {
    const std::string file = read_file(sample_capture);
    for (std::size_t at = 0; at < file.size(); ++at) {
        std::string flipped = file;
        flipped[at] ^= 1 << at % 8;
        ASSERT_THAT(error_of([&] { return parse_capture_file(flipped, "a"); }), StartsWith("a: error: "));
        ASSERT_THAT(error_of([&] { return parse_capture_file(file.substr(0, at), "a"); }), StartsWith("a: error: "));
    }
    EXPECT_THAT(error_of([] { return parse_capture_file({"QCAP\2\0\0\0", 8}, "a"); }), HasSubstr("format version 2"));
}

TEST(Recorder, StoresWhatTheHostChangedAndNotWhatTheQpusDid) {
    emulator::Memory memory;
    const emulator::Address block = memory.allocate("block", 4096);
    Recorder recorder("host", emulator::find_board("pi2"), {}, max_file_bytes);
    memory.write_word(block + 64, 1);
    memory.write_word(block + 128, 2);
    recorder.record_host_writes(memory);
    memory.write_word(block + 1024, 3);
    recorder.record_run(100, memory);
    recorder.record_host_writes(memory);

    const std::vector<Action>& actions = recorder.capture().actions;
    ASSERT_EQ(actions.size(), 2);
    EXPECT_EQ(actions[0].address, block + 64);
    EXPECT_EQ(actions[0].bytes.size(), 128);
    EXPECT_EQ(parse_capture_file(to_capture_file(recorder.capture()), "").actions, actions);
}

TEST(Recorder, KeepsTheWholeLaunchesThatFit) {
    const std::size_t limit = 25'000;
    Recorder recorder("host", emulator::find_board("pi2"), {}, limit);
    for (int launch = 0; launch < 4; ++launch) {
        recorder.record({ActionKind::begin_launch});
        recorder.record({.kind = ActionKind::write_memory, .bytes = std::string(10'000, 'x')});
        recorder.record({ActionKind::end_launch});
    }
    EXPECT_TRUE(recorder.is_full());
    EXPECT_EQ(recorder.capture().actions.size(), 6);
    EXPECT_LE(to_capture_file(recorder.capture()).size(), limit);
}

}  // namespace
}  // namespace qpulab::runtime
