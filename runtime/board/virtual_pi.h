#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>

#include "runtime/capture/recorder.h"

namespace qpulab::board {

inline constexpr std::uint32_t page_bytes = 4096;
inline constexpr emulator::Address pi1_peripheral_base = 0x20000000;

/// The GPU's memory starts here. A Pi 1 shows it again from pi1_peripheral_base, where it must clear the peripherals.
inline constexpr emulator::Address gpu_memory_start = 16 << 20;

/// The GPU of a board on which a host program runs, and that program's time.
///
/// Time passes only when the program waits for the GPU, sleeps or reads a clock, so a run is repeatable.
class VirtualPi {
public:
    struct Hooks {
        /// Told of each diagnostic, the first time that it is seen.
        std::function<void(const runtime::Diagnostic&)> on_diagnostic;
        /// Asked now and then during a long launch.
        std::function<bool()> is_interrupted;
    };

    /// `memory` is the board's physical memory from address 0. `recorder` may be null.
    VirtualPi(const emulator::Board& board, const emulator::MachineOptions& options, std::span<std::byte> memory,
              runtime::Recorder* recorder, Hooks hooks);

    [[nodiscard]] const emulator::Board& board() const { return gpu_.machine.board(); }
    [[nodiscard]] const emulator::Memory& memory() const { return gpu_.machine.memory(); }

    /// Whole pages of zeros. Returns the physical address, or nothing when there is no room.
    [[nodiscard]] std::optional<emulator::Address> allocate(std::uint32_t size, std::uint32_t alignment);
    void release(emulator::Address start);

    /// Switching the V3D on resets it. py-videocore's tests rely on that to clear the stride of DMA stores.
    void set_power(bool on);

    /// The firmware's launch: `control` holds `count` pairs of uniforms and code. Returns whether they all ended in
    /// time.
    bool execute(std::uint32_t count, emulator::Address control, double timeout_seconds);

    /// Offsets are from the start of the peripherals. Reading has no effect; a host that reads also calls poll().
    [[nodiscard]] std::uint32_t read_register(std::uint32_t offset) const;
    void write_register(std::uint32_t offset, std::uint32_t value);

    /// Lets running programs go on for a moment, which grows as long as the host does nothing but look.
    void poll();
    void wait(double seconds);
    [[nodiscard]] double now() const { return board().seconds(gpu_.machine.now()); }

    [[nodiscard]] bool is_launching() const { return launch_.has_value(); }
    /// The host keeps polling programs that can never end.
    [[nodiscard]] bool is_hung() const;
    /// Lets a launch that the host left behind run to its end.
    void shut_down();

    /// Of something that the host did, rather than a QPU.
    void warn(std::string kind, std::string message);

    /// All launches so far.
    [[nodiscard]] const runtime::Report& report() const { return total_; }

private:
    void act(const runtime::Action& action);
    /// Before the QPUs can next read memory, which they do as soon as a program is queued.
    void record_host_writes() const;
    void begin_launch(runtime::Route route);
    /// Ends the launch if its programs end.
    void run_for(emulator::Cycle clocks);
    void end_launch();
    void announce_diagnostics_from(std::size_t first) const;
    [[nodiscard]] emulator::Cycle clocks_in(double seconds) const;

    runtime::Gpu gpu_;
    runtime::Recorder* recorder_;
    Hooks hooks_;
    runtime::Report total_;
    std::optional<runtime::Route> launch_;
    bool powered_ = false;
    emulator::Cycle polling_since_ = 0;
    unsigned futile_polls_ = 0;
    unsigned blocks_allocated_ = 0;
};

/// As the firmware and /proc/cpuinfo give it.
[[nodiscard]] std::uint32_t revision_code(const emulator::Board& board);

}  // namespace qpulab::board
