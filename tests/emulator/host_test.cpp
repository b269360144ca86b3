// What the host sees: memory, boards, the program queue and the V3D's registers.

#include <filesystem>

#include "emulator/v3d_registers.h"
#include "support/error.h"
#include "support/files.h"
#include "tests/emulator/rig.h"

namespace qpulab::emulator {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;

TEST(Memory, AllFourAliasesReachTheSameBytesAndTheEndWraps) {
    Memory memory;
    memory.write_word(0x40001000, 7);
    EXPECT_EQ(memory.read_word(0xc0001000), 7U);
    memory.write_word(0xfffffffe, 0x11223344);
    EXPECT_EQ(memory.read_word(0), 0x1122U);
}

TEST(Memory, RegionsAreAlignedKeptApartAndReused) {
    Memory memory(0xc0000000);
    const Address first = memory.allocate("first", 4096);
    const Address second = memory.allocate("second", 10);
    EXPECT_EQ(second, first + 8192);
    EXPECT_EQ(first >> 30, 3U);
    EXPECT_EQ(memory.region_at(second + 9)->name, "second");
    EXPECT_EQ(memory.region_at(first + 4096), nullptr);
    EXPECT_THAT(memory.describe(second - 4), HasSubstr("4 bytes before 'second'"));
    memory.release(first);
    EXPECT_EQ(memory.allocate("third", 100), first);
}

TEST(Memory, RefusesWhatDoesNotFit) {
    Memory memory;
    memory.add_region("there", 0x20000, 64);
    EXPECT_THROW(memory.allocate("huge", Memory::capacity), InputError);
    EXPECT_THROW(memory.allocate("absurd", ~std::uint64_t{0}), InputError);
    EXPECT_THROW(memory.add_region("overlapping", 0x1fff0, 17), InputError);
}

TEST(Memory, AMappingIsSharedAndNothingOutsideItIsTouched) {
    Words host(48, 1);
    Memory memory(std::as_writable_bytes(std::span(host).subspan(16, 16)), 0x1000);
    const Words twos(48, 2);
    memory.write(0x1000 - 64, std::as_bytes(std::span(twos)));
    EXPECT_EQ(host, words_from([](auto index) { return index / 16 == 1 ? 2 : 1; }, 48));
    host[16] = 3;
    EXPECT_EQ(memory.read_word(0xc0001000), 3U);
    EXPECT_EQ(memory.read_word(0x1040), 0U);
}

TEST(Board, SettingsFollowTheName) {
    const Board board = find_board("pi3,v3d_mhz=400,alias=0x40000000");
    EXPECT_EQ(board.v3d_mhz, 400);
    EXPECT_EQ(board.core_mhz, 400);
    EXPECT_EQ(board.alias, 0x40000000U);
    EXPECT_DOUBLE_EQ(board.seconds(400), 1e-6);
}

TEST(Board, BadDescriptionsNameTheCause) {
    const auto refused = [](const char* description, const char* cause) {
        EXPECT_THAT([&] { (void)find_board(description); }, ThrowsMessage<InputError>(HasSubstr(cause)));
    };
    refused("pi4", "pi3plus");
    refused("pi2,v3d_mzh=1", "did you mean 'v3d_mhz'?");
    refused("pi2,speed=1", "unknown board setting 'speed'");
    refused("pi2,v3d_mhz=fast", "v3d_mhz must be a number from 50 to 2000");
    refused("pi2,v3d_mhz", "v3d_mhz must be");
    refused("pi2,l2c_bytes=1000", "power of two");
}

TEST(Board, AProfileChangesItsBase) {
    const std::filesystem::path path = std::filesystem::path(testing::TempDir()) / "overclocked.toml";
    write_file(path, "base = \"pi1\"\nv3d_mhz = 333\ntmu_latency_clocks = 40.5\n");
    const Board board = find_board(path.string() + ",core_mhz=500");
    EXPECT_EQ(board.name, "overclocked");
    EXPECT_EQ(board.v3d_mhz, 333);
    EXPECT_EQ(board.core_mhz, 500);
    EXPECT_EQ(board.sdram_mhz, 400);
    EXPECT_EQ(board.timing.tmu_latency_clocks, 40.5);

    write_file(path, "base = \"pi1\"\nv3d_mhz = \"fast\"\n");
    EXPECT_THAT([&] { (void)read_board(path); }, ThrowsMessage<InputError>(HasSubstr("overclocked.toml:2:1: error")));
    std::filesystem::remove(path);
}

TEST(Board, ItsSettingsMakeItAgain) {
    for (const Board& original : built_in_boards()) {
        Board copy;
        for (const auto& [key, value] : settings(original)) change_setting(copy, key, value);
        EXPECT_EQ(settings(copy), settings(original));
    }
}

TEST(Queue, ProgramsWaitForAFreeQpu) {
    Rig rig({.timed = false, .qpus = 2});
    rig.run("mov r0, unif", {}, 5);
    EXPECT_EQ(rig.machine.now(), 3 * 16U);
    EXPECT_EQ(rig.machine.programs_completed(), 5U);
    EXPECT_EQ(rig.accumulator(0, 0), all(4));
    EXPECT_EQ(rig.accumulator(0, 1), all(3));
    EXPECT_EQ(rig.machine.results().qpus[2].idle, 3 * 16U);
}

TEST(Queue, CodeThatTheHostRewritesBetweenLaunchesIsReadAgain) {
    Rig rig;
    rig.run("ldi r0, 1");
    rig.machine.memory().write_word(rig.code, 2);
    rig.machine.clear_caches();
    rig.queue(rig.code);
    rig.machine.run();
    EXPECT_EQ(rig.accumulator(0), all(2));
    EXPECT_EQ(rig.machine.results().instructions.at(0).executed, 2U);
}

TEST(Queue, ClearedResultsStartAgain) {
    Rig rig({.timed = false, .max_cycles = 20});
    rig.run("mov mutex, r0");
    rig.machine.pass_time_until(1000);
    rig.machine.clear_results();
    EXPECT_EQ(rig.run("nop\nnop"), Status::finished);
    const Results results = rig.machine.results();
    EXPECT_EQ(results.cycles, 20U);
    EXPECT_EQ(results.instructions.size(), 5U);
    EXPECT_EQ(results.counter(20), 5U);
    EXPECT_EQ(rig.machine.counter(20), 9U);
    EXPECT_FALSE(results.has_errors());
}

TEST(Queue, AnAbsurdWaitEndsInTheCycleLimit) {
    Rig rig;
    rig.machine.pass_time_until(never - 100);
    rig.machine.clear_results();
    EXPECT_EQ(rig.run("nop"), Status::cycle_limit);
}

constexpr std::uint32_t srqpc = 0x430;
constexpr std::uint32_t srqcs = 0x43c;

TEST(V3dRegisters, LaunchProgramsAndCountThem) {
    Rig rig;
    V3dRegisters registers;
    registers.write(rig.machine, 0x410, 1);
    registers.write(rig.machine, 0x434, rig.buffer({5}));
    registers.write(rig.machine, srqpc, rig.load("mov r0, unif\nmov irq, r0"));
    EXPECT_EQ(registers.read(rig.machine, srqcs), 0x000100U);
    rig.machine.run();
    EXPECT_EQ(registers.read(rig.machine, srqcs), 0x010100U);
    EXPECT_EQ(rig.accumulator(0, 1), all(5));
    EXPECT_EQ(registers.read(rig.machine, 0xe30), 2U);
    registers.write(rig.machine, srqcs, 0x010180);
    registers.write(rig.machine, 0xe30, 2);
    EXPECT_EQ(registers.read(rig.machine, srqcs), 0U);
    EXPECT_EQ(registers.read(rig.machine, 0xe30), 0U);
}

TEST(V3dRegisters, AFullQueueOverflowsAndDropsRequests) {
    Rig rig;
    V3dRegisters registers;
    rig.load("nop");
    for (int request = 0; request < 40; ++request) registers.write(rig.machine, srqpc, rig.code);
    EXPECT_EQ(registers.read(rig.machine, srqcs), 28U << 8 | 0x80 | 16);
    rig.machine.run();
    EXPECT_EQ(rig.machine.programs_completed(), 28U);
}

TEST(V3dRegisters, CountersRunOnlyWithBit31) {
    Rig rig;
    V3dRegisters registers;
    const auto count_after_run = [&](std::uint32_t enable) {
        registers.write(rig.machine, 0x674, enable);
        rig.run("nop");
        return registers.read(rig.machine, 0x688);
    };
    registers.write(rig.machine, 0x68c, 16);
    EXPECT_EQ(count_after_run(2), 0U);
    EXPECT_EQ(count_after_run(0x80000002), 16U);
    EXPECT_EQ(count_after_run(0), 16U);
    registers.write(rig.machine, 0x670, 2);
    EXPECT_EQ(registers.read(rig.machine, 0x688), 0U);
}

TEST(Counters, CountAsOnSilicon) {
    Rig rig;
    rig.run(repeated(20, "mov r0, unif"), counting(0, 20), 5);
    const Results results = rig.machine.results();
    EXPECT_EQ(results.counter(16), 5 * 23 * 4U);
    EXPECT_EQ(results.counter(20), 5 * 23U);
    EXPECT_EQ(results.counter(21), 2 * 3U);
    EXPECT_EQ(results.counter(22), 5 * (20 + 2U));
    EXPECT_EQ(results.counter(23), 5 * 2U);
    EXPECT_GT(results.counter(28), 0U);
    EXPECT_EQ(results.counter(28) + results.counter(29), results.counter(21) + results.counter(23));
}

}  // namespace
}  // namespace qpulab::emulator
