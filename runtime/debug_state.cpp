#include "runtime/debug_state.h"

#include "isa/instruction.h"

namespace qpulab::runtime {

DebugState::DebugState(const emulator::QpuView& qpu, const isa::DebugInfo& debug, const Dispatch& dispatch)
    : qpu_(qpu),
      debug_(debug),
      dispatch_(dispatch),
      instruction_((qpu.pc - emulator::physical(dispatch.code)) / isa::instruction_bytes) {}

std::optional<emulator::Lanes> DebugState::read(std::span<const isa::Residence> places) const {
    for (const auto& [begin, end, storage] : places) {
        if (instruction_ < begin || instruction_ >= end) continue;
        switch (storage.kind) {
            case isa::Storage::Kind::accumulator:
                return qpu_.accumulators.at(storage.index);
            case isa::Storage::Kind::file_a:
                return qpu_.ra.at(storage.index);
            case isa::Storage::Kind::file_b:
                return qpu_.rb.at(storage.index);
            case isa::Storage::Kind::constant:
                return emulator::broadcast(storage.index);
            default:
                break;
        }
    }
    return std::nullopt;
}

std::optional<std::uint32_t> DebugState::tiles_left() const {
    if (const auto left = read(debug_.tiles_left)) return left->front();
    if (const auto after = read(debug_.tiles_after)) return after->front() + 1;
    return std::nullopt;
}

std::optional<DebugState::ActiveItems> DebugState::active_items() const {
    const auto mask = read(debug_.active_lanes);
    const auto left = tiles_left();
    if (!mask || !left || !dispatch_.plan) return std::nullopt;
    ActiveItems items;
    for (std::uint32_t lane = 0; lane < lane_count; ++lane) {
        if ((*mask)[lane] != 0) items[lane] = dispatch_.plan->work_item(qpu_.program, *left, lane);
    }
    return items;
}

}  // namespace qpulab::runtime
