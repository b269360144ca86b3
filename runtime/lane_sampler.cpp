#include "runtime/lane_sampler.h"

#include <algorithm>
#include <random>

#include "emulator/inspection.h"
#include "runtime/debug_state.h"

namespace qpulab::runtime {
namespace {

using emulator::Cycle;

/// Samples thin out as a run goes on, so that their number grows only with the logarithm of its length.
constexpr Cycle samples_per_span = 256;

std::optional<unsigned> lanes_in_mask(const emulator::Machine& machine, unsigned index, const isa::DebugInfo& debug,
                                      const Dispatch& dispatch) {
    if (!emulator::Inspection(machine).is_issuing(index)) return std::nullopt;
    const emulator::QpuView qpu = machine.qpu(index);
    const auto items = DebugState(qpu, debug, dispatch, &machine).active_items();
    if (!items) return std::nullopt;
    return std::ranges::count_if(*items, &std::optional<isa::Extent>::has_value);
}

}  // namespace

std::optional<double> run_sampling_lanes(WatchedRun& run, const isa::Variant& variant, const Dispatch& dispatch) {
    if (variant.debug.active_lanes.empty() || !dispatch.plan) {
        run.run_until();
        return std::nullopt;
    }
    std::minstd_rand jitter;  // so that the samples do not fall in step with a loop
    const emulator::Machine& machine = run.machine();
    const Cycle start = machine.now();
    Cycle active = 0;
    Cycle total = 0;
    while (run.is_running()) {
        const Cycle slots = 1 + (machine.now() - start) / emulator::slot_clocks / samples_per_span;
        run.run_until(machine.now() + (1 + jitter() % (2 * slots - 1)) * emulator::slot_clocks);
        for (unsigned index = 0; index < emulator::qpu_count; ++index) {
            if (const auto lanes = lanes_in_mask(machine, index, variant.debug, dispatch)) {
                active += slots * *lanes;
                total += slots * emulator::lane_count;
            }
        }
    }
    if (total == 0) return std::nullopt;
    return static_cast<double>(active) / static_cast<double>(total);
}

}  // namespace qpulab::runtime
