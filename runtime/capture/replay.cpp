#include "runtime/capture/replay.h"

#include <fmt/core.h>

#include "runtime/cpu_timer.h"
#include "runtime/report/quantities.h"

namespace qpulab::runtime {
namespace {

std::vector<Buffer> blocks_of(const emulator::Memory& memory) {
    std::vector<Buffer> blocks;
    for (const emulator::Region& region : memory.regions()) {
        blocks.push_back({region.name, builtin_type("uchar").value(), Bytes(region.size)});
        memory.read(region.start, std::as_writable_bytes(std::span(blocks.back().bytes)));
    }
    return blocks;
}

}  // namespace

RunResult replay(const Capture& capture, std::optional<std::size_t> only, const ProgressHandler& on_progress) {
    const std::size_t launches = capture.launch_count();
    const std::size_t last = only.value_or(launches);
    if (launches == 0) throw InputError("the capture holds no launch");
    if (last < 1 || last > launches) {
        throw InputError(fmt::format("there is no launch {}: the capture's are numbered from 1 to {}", last, launches));
    }

    Report total{.kernel = capture.program,
                 .shape = only ? fmt::format("launch {} of {}", last, launches) : count_of(launches, "launch"),
                 .board = capture.board,
                 .timed = capture.options.timed,
                 .jitter = capture.options.jitter};
    const CpuTimer timer;
    Gpu gpu{emulator::Machine(capture.board, capture.options)};
    std::size_t ended = 0;
    WatchedRun run(gpu.machine, on_progress, [&] {
        return last > 1 ? std::optional(static_cast<double>(ended) / static_cast<double>(last)) : std::nullopt;
    });
    for (const Action& action : capture.actions) {
        if (action.kind == Action::Kind::end_launch) {
            ++ended;
            if (!only || ended == last) add_launch(total, gpu.report_launch(static_cast<Route>(action.address)));
            if (ended == last) break;
        }
        if (action.kind == Action::Kind::run) {
            run.run_until(gpu.end_of(action));
        } else {
            gpu.apply(action);
            run.check();
        }
        if (run.is_interrupted()) {
            add_launch(total, make_report(gpu.machine));
            add_interruption(total, gpu.machine);
            break;
        }
    }
    total.simulate_seconds = timer.seconds();
    return {.report = std::move(total), .buffers = blocks_of(gpu.machine.memory())};
}

}  // namespace qpulab::runtime
