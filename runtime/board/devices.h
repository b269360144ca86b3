#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>

#include "runtime/board/firmware.h"
#include "runtime/board/posix.h"
#include "runtime/board/protocol.h"
#include "runtime/board/vcsm.h"

namespace qpulab::board {

/// The files that stand for the board's devices. That of /dev/mem is its physical memory.
class DeviceFiles {
public:
    DeviceFiles();
    DeviceFiles(const DeviceFiles&) = delete;
    DeviceFiles& operator=(const DeviceFiles&) = delete;
    ~DeviceFiles();

    [[nodiscard]] std::span<std::byte> memory() const { return memory_; }
    [[nodiscard]] int descriptor(BoardDevice device) const { return files_.at(device).number(); }
    [[nodiscard]] std::optional<BoardDevice> device_with(std::uint64_t inode) const;

private:
    std::array<Descriptor, BOARD_SIMULATED_DEVICES> files_;
    std::array<std::uint64_t, BOARD_SIMULATED_DEVICES> inodes_{};
    std::span<std::byte> memory_;
};

/// Answers the calls of protocol.h. Nothing in a message is trusted.
class Devices {
public:
    Devices(VirtualPi& pi, const DeviceFiles& files);

    /// Replaces the message with its answer. Returns the descriptor to send with that, or -1.
    [[nodiscard]] int answer(BoardMessage& message);

private:
    [[nodiscard]] int open(BoardMessage& message);
    [[nodiscard]] int map(BoardMessage& message);
    void control(BoardMessage& message, std::size_t payload_size);
    void read_registers(BoardMessage& message);
    [[nodiscard]] std::uint64_t read_clock(std::uint64_t id);

    VirtualPi& pi_;
    const DeviceFiles& files_;
    Firmware firmware_;
    Vcsm vcsm_;
    /// The host's clocks when the board started, by id, in whole seconds.
    std::array<std::uint64_t, 12> origins_{};
};

}  // namespace qpulab::board
