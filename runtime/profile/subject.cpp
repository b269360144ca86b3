#include "runtime/profile/subject.h"

#include <algorithm>
#include <memory>

#include "isa/instruction.h"
#include "runtime/report/instruction_word.h"

namespace qpulab::profile {
namespace {

using emulator::Machine;
using emulator::Status;
using runtime::Action;

/// A captured launch ends when its host stopped waiting, so it needs no limit.
Machine replay_until_end_of(const runtime::Capture& capture, std::size_t launch, const Experiment& experiment) {
    runtime::Gpu gpu{Machine(capture.board, capture.options)};
    std::size_t ended = 0;
    for (const Action& action : capture.actions) {
        if (action.kind == Action::Kind::end_launch && ++ended == launch) break;
        gpu.apply(action);
        if (action.kind == Action::Kind::begin_launch && ended + 1 == launch) {
            gpu.machine.idealise(experiment.ideals);
            gpu.machine.observe(experiment.observer);
        }
    }
    gpu.machine.observe(nullptr);
    return std::move(gpu.machine);
}

double occupancy_of(const runtime::PreparedLaunch& launch) {
    const std::optional<runtime::Plan>& plan = launch.dispatch.plan;
    if (!plan || launch.variant().vc4c) return 1;
    const std::uint64_t lanes = runtime::volume(plan->tile_count) * plan->members * emulator::lane_count *
                                (plan->tiling == isa::Tiling::row_pairs ? 2 : 1);
    return std::min(1.0, static_cast<double>(runtime::volume(plan->range.global)) / static_cast<double>(lanes));
}

}  // namespace

isa::SourceLine Subject::line_at(Address pc) const {
    const std::size_t index = (pc - code) / isa::instruction_bytes;
    return index < variant.debug.lines.size() ? variant.debug.lines[index] : isa::SourceLine{};
}

Subject subject_of(const runtime::PreparedLaunch& launch, std::optional<std::uint32_t> qpus) {
    const Address code = emulator::physical(launch.dispatch.code);
    Subject subject{.variant = launch.variant(),
                    .code = code,
                    .origin = code,
                    .qpus = qpus.value_or(emulator::qpu_count),
                    .occupancy = occupancy_of(launch)};
    for (const Address address : launch.addresses) {
        if (const emulator::Region* region = launch.machine.memory().region_at(address))
            subject.buffers.push_back(*region);
    }
    subject.run = [start = launch.machine, dispatch = launch.dispatch](const Experiment& experiment) {
        Machine machine = start;
        machine.idealise(experiment.ideals);
        machine.observe(experiment.observer);
        for (std::size_t round = 1;
             machine.run_until(experiment.most_cycles) == Status::finished && round < dispatch.rounds(); ++round) {
            dispatch.start(machine, round);
        }
        machine.observe(nullptr);
        return machine;
    };
    return subject;
}

Subject subject_of(runtime::Capture capture, std::size_t launch) {
    Subject subject{.qpus = capture.options.qpus};
    subject.run = [shared = std::make_shared<const runtime::Capture>(std::move(capture)),
                   launch](const Experiment& experiment) { return replay_until_end_of(*shared, launch, experiment); };

    // The code is known only by having run: from its first instruction to its last in the same block of memory.
    const Machine machine = subject.run({});
    subject.buffers = machine.memory().regions();
    const std::vector<emulator::InstructionResults> reached = machine.results().instructions;
    if (reached.empty()) return subject;
    subject.code = reached.front().address;
    const emulator::Region* block = machine.memory().region_at(subject.code);
    for (const emulator::InstructionResults& instruction : reached) {
        if (block == nullptr || machine.memory().region_at(instruction.address) != block) break;
        std::vector<std::uint64_t>& words = subject.variant.code;
        words.resize((instruction.address - subject.code) / isa::instruction_bytes, isa::nop_word);
        words.push_back(runtime::instruction_word(machine.memory(), instruction.address));
    }
    return subject;
}

}  // namespace qpulab::profile
