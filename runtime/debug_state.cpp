#include "runtime/debug_state.h"

#include "isa/instruction.h"

namespace qpulab::runtime {

const emulator::Lanes& register_in(const emulator::QpuView& qpu, const isa::Storage& storage) {
    if (storage.kind == isa::Storage::Kind::accumulator) return qpu.accumulators.at(storage.index);
    return (storage.kind == isa::Storage::Kind::file_a ? qpu.ra : qpu.rb).at(storage.index);
}

DebugState::DebugState(const emulator::QpuView& qpu, const isa::DebugInfo& debug, const Dispatch& dispatch,
                       const emulator::Machine* machine)
    : qpu_(qpu),
      debug_(debug),
      dispatch_(dispatch),
      machine_(machine),
      instruction_((qpu.pc - emulator::physical(dispatch.code)) / isa::instruction_bytes) {}

std::optional<emulator::Lanes> DebugState::read(const isa::Storage& storage) const {
    using Kind = isa::Storage::Kind;
    const auto [kind, index] = storage;
    if (kind == Kind::accumulator || kind == Kind::file_a || kind == Kind::file_b) return register_in(qpu_, storage);
    if (kind == Kind::constant) return emulator::broadcast(index);
    if (machine_ == nullptr || !dispatch_.plan) return std::nullopt;
    if (kind == Kind::vpm_row)
        return machine_->vpm()[(qpu_.program * dispatch_.plan->vpm_rows + index) % isa::vpm_rows];

    const auto start = dispatch_.private_memory.find({qpu_.program, turn()});
    if (start == dispatch_.private_memory.end()) return std::nullopt;
    emulator::Lanes lanes{};
    machine_->memory().read(start->second + index, std::as_writable_bytes(std::span(lanes.data(), lane_count)));
    return lanes;
}

std::optional<emulator::Lanes> DebugState::read(std::span<const isa::Residence> places) const {
    for (const auto& [begin, end, storage] : places) {
        if (instruction_ < begin || instruction_ >= end) continue;
        if (const auto lanes = read(storage)) return lanes;
    }
    return std::nullopt;
}

std::uint32_t DebugState::turn() const {
    const auto turn = DebugState(qpu_, debug_, dispatch_).read(debug_.turn);
    return turn && turn->front() != 0 ? 1 : 0;
}

std::optional<std::uint32_t> DebugState::tiles_left() const {
    if (const auto left = read(debug_.tiles_left)) return left->front();
    if (const auto after = read(debug_.tiles_after)) return after->front() + 1;
    return std::nullopt;
}

std::optional<DebugState::Items> DebugState::items() const {
    const auto left = tiles_left();
    if (!left || !dispatch_.plan) return std::nullopt;
    const std::uint32_t own_turn = turn();
    Items all;
    for (std::uint32_t lane = 0; lane < lane_count; ++lane) {
        all[lane] = dispatch_.plan->work_item(qpu_.program, *left, lane, own_turn);
    }
    return all;
}

std::optional<DebugState::Items> DebugState::active_items() const {
    const auto mask = read(debug_.active_lanes);
    std::optional<Items> active = mask ? items() : std::nullopt;
    for (std::uint32_t lane = 0; active && lane < lane_count; ++lane) {
        if ((*mask)[lane] == 0) (*active)[lane].reset();
    }
    return active;
}

}  // namespace qpulab::runtime
