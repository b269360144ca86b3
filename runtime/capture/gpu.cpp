#include "runtime/capture/gpu.h"

#include <algorithm>
#include <array>

namespace qpulab::runtime {
namespace {

using emulator::Cycle;
using emulator::Status;

/// Leaves pages that were never used untouched, so that they take no memory.
void zero_and_release(emulator::Memory& memory, emulator::Address start) {
    static constexpr std::array<std::byte, 4096> zeros{};
    const emulator::Region* region = memory.region_at(start);
    if (region == nullptr) return;
    std::array<std::byte, zeros.size()> page{};
    for (std::uint32_t done = 0; done < region->size; done += zeros.size()) {
        const std::span part = std::span(zeros).first(std::min<std::size_t>(zeros.size(), region->size - done));
        memory.read(region->start + done, page);
        if (page != zeros) memory.write(region->start + done, part);
    }
    memory.release(start);
}

}  // namespace

double launch_seconds(const emulator::Board& board, Route route) {
    return (route == Route::mailbox ? board.mailbox_launch_us : board.direct_launch_us) * 1e-6;
}

Cycle Gpu::end_of(const Action& action) const {
    return machine.now() + std::min(action.value, emulator::never - machine.now());
}

void Gpu::apply(const Action& action) {
    switch (action.kind) {
        case Action::Kind::allocate:
            machine.memory().add_region(action.bytes, action.address, action.value);
            break;
        case Action::Kind::release:
            zero_and_release(machine.memory(), action.address);
            break;
        case Action::Kind::write_memory:
            machine.memory().write(action.address, std::as_bytes(std::span(action.bytes)));
            break;
        case Action::Kind::write_register:
            registers.write(machine, action.address, action.value);
            break;
        case Action::Kind::clear_caches:
            machine.clear_caches();
            break;
        case Action::Kind::begin_launch:
        case Action::Kind::end_launch:
            if (machine.status() != Status::finished) machine.abort();
            machine.clear_results();
            break;
        case Action::Kind::queue:
            machine.queue(action.address, action.value);
            break;
        case Action::Kind::run:
            machine.run_until(end_of(action));
            break;
        case Action::Kind::power_on:
            machine.abort();
            machine.clear_caches();
            break;
        case Action::Kind::idle:
            machine.pass_time_until(end_of(action));
            break;
    }
}

Report Gpu::report_launch(Route route) const {
    Report report = make_report(machine);
    report.launch_seconds = launch_seconds(machine.board(), route);
    report.launches = {report.results.cycles};
    if (machine.status() == Status::running) {
        report.diagnostics.push_back(
            {.kind = "timeout", .message = "the host stopped waiting before the programs had ended"});
    }
    return report;
}

}  // namespace qpulab::runtime
