#include "runtime/report/lane_sampler.h"

#include <algorithm>
#include <random>

namespace qpulab::runtime {
namespace {

using emulator::Cycle;

/// Samples thin out as a run goes on, so that their number grows only with the logarithm of its length.
constexpr Cycle samples_per_span = 256;

std::optional<emulator::Lanes> read(const emulator::QpuView& qpu, const isa::Storage& storage) {
    switch (storage.kind) {
        case isa::Storage::Kind::accumulator:
            return qpu.accumulators.at(storage.index);
        case isa::Storage::Kind::file_a:
            return qpu.ra.at(storage.index);
        case isa::Storage::Kind::file_b:
            return qpu.rb.at(storage.index);
        case isa::Storage::Kind::constant:
            return emulator::broadcast(storage.index);
        default:
            return std::nullopt;
    }
}

std::optional<unsigned> lanes_in_mask(const emulator::QpuView& qpu, const isa::DebugInfo& debug,
                                      emulator::Address code) {
    if (!qpu.running || qpu.stall) return std::nullopt;
    const std::uint32_t instruction = (qpu.pc - emulator::physical(code)) / sizeof(std::uint64_t);
    for (const isa::Residence& residence : debug.active_lanes) {
        if (instruction < residence.begin || instruction >= residence.end) continue;
        if (const auto mask = read(qpu, residence.storage)) return emulator::lane_count - std::ranges::count(*mask, 0U);
    }
    return std::nullopt;
}

}  // namespace

std::optional<double> run_sampling_lanes(emulator::Machine& machine, const isa::Variant& variant,
                                         emulator::Address code) {
    if (variant.debug.active_lanes.empty()) {
        machine.run();
        return std::nullopt;
    }
    std::minstd_rand jitter;  // so that the samples do not fall in step with a loop
    const Cycle start = machine.now();
    Cycle active = 0;
    Cycle total = 0;
    while (machine.status() == emulator::Status::running) {
        const Cycle slots = 1 + (machine.now() - start) / emulator::slot_clocks / samples_per_span;
        machine.run_until(machine.now() + (1 + jitter() % (2 * slots)) * emulator::slot_clocks);
        for (unsigned index = 0; index < emulator::qpu_count; ++index) {
            if (const auto lanes = lanes_in_mask(machine.qpu(index), variant.debug, code)) {
                active += slots * *lanes;
                total += slots * emulator::lane_count;
            }
        }
    }
    if (total == 0) return std::nullopt;
    return static_cast<double>(active) / static_cast<double>(total);
}

}  // namespace qpulab::runtime
