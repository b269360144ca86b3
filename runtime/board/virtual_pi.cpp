#include "runtime/board/virtual_pi.h"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <utility>

namespace qpulab::board {
namespace {

using emulator::Address;
using emulator::Cycle;
using emulator::Status;
using runtime::Route;
using Kind = runtime::Action::Kind;

constexpr std::uint32_t v3d_page = 0xc00000;
constexpr std::uint32_t v3d_srqpc = 0x430;
/// The system timer counts microseconds in these two words (BCM2835 ARM Peripherals, section 12).
constexpr std::uint32_t timer_low = 0x3004;
constexpr std::uint32_t timer_high = 0x3008;

constexpr Cycle shortest_poll = 64;
constexpr Cycle clocks_between_interruptions = 1 << 20;
constexpr unsigned most_futile_polls = 100;

emulator::Memory gpu_memory(const emulator::Board& board, std::span<std::byte> physical) {
    if (board.peripheral_base <= gpu_memory_start || board.peripheral_base >= physical.size()) {
        throw InputError(
            fmt::format("the board's peripherals must lie between {:#x} and {:#x}", gpu_memory_start, physical.size()));
    }
    return {physical.first(board.peripheral_base).subspan(gpu_memory_start), gpu_memory_start};
}

bool is_v3d(std::uint32_t offset) { return offset - v3d_page < page_bytes; }

}  // namespace

VirtualPi::VirtualPi(const emulator::Board& board, const emulator::MachineOptions& options, std::span<std::byte> memory,
                     runtime::Recorder* recorder, Hooks hooks)
    : gpu_{emulator::Machine(board, options, gpu_memory(board, memory))},
      recorder_(recorder),
      hooks_(std::move(hooks)),
      total_{.board = board, .timed = options.timed} {}

std::optional<Address> VirtualPi::allocate(std::uint32_t size, std::uint32_t alignment) {
    if (size == 0 || alignment > emulator::Memory::capacity) return std::nullopt;
    const std::string name = fmt::format("block{}", ++blocks_allocated_);
    const std::uint64_t whole_pages = (std::uint64_t{size} + page_bytes - 1) / page_bytes * page_bytes;
    try {
        const Address start =
            gpu_.machine.memory().allocate(name, whole_pages, std::bit_ceil(std::max(alignment, page_bytes)));
        if (recorder_ != nullptr) recorder_->record({Kind::allocate, start, whole_pages, name});
        return start;
    } catch (const InputError&) {
        return std::nullopt;
    }
}

void VirtualPi::release(Address start) { act({Kind::release, start}); }

void VirtualPi::set_power(bool on) {
    if (std::exchange(powered_, on) == on) return;
    if (launch_) end_launch();
    if (on) act({Kind::power_on});
}

bool VirtualPi::execute(std::uint32_t count, Address control, double timeout_seconds) {
    const Cycle timeout = clocks_in(timeout_seconds);
    if (launch_) run_for(timeout);
    if (launch_) end_launch();

    const std::uint64_t completed = gpu_.machine.programs_completed();
    const Cycle start = gpu_.machine.now();
    gpu_.machine.clear_interrupts(~0U);
    begin_launch(Route::mailbox);
    // Even when asked not to flush: QPULib rewrites its uniforms between such launches, and works on real boards.
    act({Kind::clear_caches});
    for (std::uint32_t i = 0; i < count; ++i) {
        act({Kind::queue, memory().read_word(control + 8 * i + 4), memory().read_word(control + 8 * i)});
    }
    run_for(timeout);
    if (gpu_.machine.programs_completed() - completed != count) {
        if (launch_) end_launch();
        act({.kind = Kind::idle, .value = timeout - std::min(timeout, gpu_.machine.now() - start)});
        return false;
    }
    if (gpu_.machine.interrupts() == 0) {
        warn("no-interrupt", "no program interrupted the host, so a board's firmware would wait for its timeout");
    }
    return true;
}

std::uint32_t VirtualPi::read_register(std::uint32_t offset) const {
    const auto microseconds = static_cast<std::uint64_t>(now() * 1e6);
    if (offset == timer_low) return microseconds;
    if (offset == timer_high) return microseconds >> 32;
    return is_v3d(offset) ? gpu_.registers.read(gpu_.machine, offset - v3d_page) : 0;
}

void VirtualPi::write_register(std::uint32_t offset, std::uint32_t value) {
    if (!is_v3d(offset)) {
        warn("unsupported", fmt::format("a write to the peripheral at {:#x} was dropped: only the V3D is simulated",
                                        offset / page_bytes * page_bytes));
        return;
    }
    if (launch_) {
        record_host_writes();
    } else if (offset == v3d_page + v3d_srqpc) {
        begin_launch(Route::registers);
    }
    act({Kind::write_register, offset - v3d_page, value});
    polling_since_ = gpu_.machine.now();
    futile_polls_ = 0;
}

void VirtualPi::poll() {
    if (!launch_) {
        act({.kind = Kind::idle, .value = shortest_poll});
        return;
    }
    // The clock stops when the last program ends, so a long step does not make that seem late.
    run_for(std::max(shortest_poll, emulator::next_slot((gpu_.machine.now() - polling_since_) / 4)));
    if (launch_ && gpu_.machine.status() != Status::running) ++futile_polls_;
}

void VirtualPi::wait(double seconds) {
    const Cycle end = gpu_.machine.now() + clocks_in(seconds);
    if (launch_) run_for(end - gpu_.machine.now());
    const bool stopped = gpu_.machine.status() != Status::running;
    if (stopped && gpu_.machine.now() < end) act({.kind = Kind::idle, .value = end - gpu_.machine.now()});
}

bool VirtualPi::is_hung() const { return futile_polls_ > most_futile_polls; }

void VirtualPi::shut_down() {
    if (launch_) run_for(emulator::never - gpu_.machine.now());
    if (launch_) end_launch();
}

void VirtualPi::warn(std::string kind, std::string message) {
    const runtime::Diagnostic warning{emulator::Severity::warning, std::move(kind), std::move(message)};
    const std::size_t known = total_.diagnostics.size();
    runtime::add_diagnostic(total_, warning);
    announce_diagnostics_from(known);
}

void VirtualPi::act(const runtime::Action& action) {
    if (recorder_ != nullptr) recorder_->record(action);
    gpu_.apply(action);
}

void VirtualPi::record_host_writes() const {
    if (recorder_ != nullptr) recorder_->record_host_writes(memory());
}

void VirtualPi::begin_launch(Route route) {
    if (!powered_) warn("not-enabled", "the program launched without enabling the QPUs, which on a board can be off");
    launch_ = route;
    record_host_writes();
    act({Kind::begin_launch});
}

void VirtualPi::run_for(Cycle clocks) {
    emulator::Machine& machine = gpu_.machine;
    const Cycle start = machine.now();
    if (machine.status() == Status::running) {
        record_host_writes();
        do {
            machine.run_until(machine.now() + std::min(clocks_between_interruptions, clocks - (machine.now() - start)));
        } while (machine.status() == Status::running && machine.now() - start < clocks && !hooks_.is_interrupted());
        // A replay on a slower board must also run to the end.
        const Cycle recorded = machine.status() == Status::running ? machine.now() - start : emulator::never;
        if (recorder_ != nullptr) recorder_->record_run(recorded, memory());
    }
    if (machine.status() == Status::finished) end_launch();
}

void VirtualPi::end_launch() {
    const Route route = std::exchange(launch_, std::nullopt).value();
    const runtime::Report launch = gpu_.report_launch(route);
    const std::size_t known = total_.diagnostics.size();
    runtime::add_launch(total_, launch);
    announce_diagnostics_from(known);
    act({Kind::end_launch, static_cast<std::uint32_t>(route), launch.results.cycles});
    act({.kind = Kind::idle, .value = clocks_in(launch.launch_seconds)});
}

void VirtualPi::announce_diagnostics_from(std::size_t first) const {
    for (std::size_t i = first; i < total_.diagnostics.size(); ++i) hooks_.on_diagnostic(total_.diagnostics[i]);
}

Cycle VirtualPi::clocks_in(double seconds) const {
    return emulator::next_slot(static_cast<Cycle>(std::llround(seconds * board().v3d_mhz * 1e6)));
}

std::uint32_t revision_code(const emulator::Board& board) {
    if (board.name.starts_with("pi3plus")) return 0xa020d3;
    if (board.name.starts_with("pi3")) return 0xa02082;
    if (board.name.starts_with("zero")) return 0x9000c1;
    return board.peripheral_base == pi1_peripheral_base ? 0x00000e : 0xa01041;
}

}  // namespace qpulab::board
