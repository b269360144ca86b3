#pragma once

#include <cstddef>
#include <map>
#include <string>

#include "runtime/capture/capture_file.h"

namespace qpulab::runtime {

/// Makes a capture of all that happens to a Gpu whose memory the host writes directly.
///
/// The host's writes are found by comparing memory with a copy, just before the QPUs run. What the QPUs write is
/// not stored, since a replay writes it again.
class Recorder {
public:
    /// Recording stops after the last launch that fits in `size_limit` bytes.
    Recorder(std::string program, const emulator::Board& board, const emulator::MachineOptions& options,
             std::size_t size_limit);

    /// For any action but running the QPUs.
    void record(const Action& action);
    /// Call after the QPUs have run for `clocks`, or to their end, with memory as they left it.
    void record_run(emulator::Cycle clocks, const emulator::Memory& memory);
    /// Call before the QPUs run.
    void record_host_writes(const emulator::Memory& memory);

    [[nodiscard]] const Capture& capture() const { return capture_; }
    [[nodiscard]] bool is_full() const { return full_; }

private:
    void append(Action action);
    /// Brings the copy up to date, and stores the changes if they are the host's.
    void compare(const emulator::Memory& memory, bool by_host);

    Capture capture_;
    std::size_t room_;
    bool full_ = false;
    std::map<emulator::Address, std::string> copies_;  ///< Of each block, by its start.
};

}  // namespace qpulab::runtime
