#include "runtime/debug/waits.h"

#include <fmt/format.h>

#include <algorithm>

#include "emulator/inspection.h"
#include "runtime/debug/stops.h"
#include "runtime/report/text.h"

namespace qpulab::debug {
namespace {

using emulator::Blockage;
using emulator::Stall;

/// The first instruction found that frees the waiter, along any path from `start`. A computed branch can go anywhere.
std::optional<std::uint32_t> find_release(const std::vector<std::uint64_t>& code, std::uint32_t start,
                                          const Blockage& blockage) {
    const auto before = [&](std::size_t at, std::size_t distance) {
        return isa::decode(at >= distance ? code[at - distance] : isa::nop_word);
    };
    std::vector<bool> is_seen(code.size());
    std::vector<std::size_t> pending{start};
    for (std::size_t next = 0; next < pending.size(); ++next) {
        const std::size_t at = pending[next];
        if (at >= code.size() || is_seen[at]) continue;
        is_seen[at] = true;
        const isa::Instruction instruction = isa::decode(code[at]);
        if (instruction.is_semaphore() && instruction.semaphore_number() == blockage.semaphore &&
            instruction.semaphore_acquires() != blockage.acquires) {
            return at;
        }
        if (before(at, isa::end_delay_slots).ends_program()) continue;
        const isa::Instruction branch = before(at, isa::branch_delay_slots);
        if (!branch.is_branch() || branch.branch_condition != isa::BranchCondition::always) pending.push_back(at + 1);
        if (!branch.is_branch()) continue;
        const auto target = isa::branch_target(branch, static_cast<std::int64_t>(at - isa::branch_delay_slots));
        if (target) pending.push_back(*target);
        for (std::size_t anywhere = 0; !target && anywhere < code.size(); ++anywhere) {
            if (!is_seen[anywhere]) pending.push_back(anywhere);
        }
    }
    return std::nullopt;
}

void explain_semaphore(const Build& build, const emulator::Machine& machine, const Blockage& blockage, Wait& wait) {
    const bool has_teams = build.launch && build.launch->dispatch.plan && !build.variant.vc4c;
    const auto team_of = [&](unsigned qpu) {
        return has_teams ? machine.qpu(qpu).program / build.launch->dispatch.plan->team_size : 0;
    };
    std::optional<std::uint32_t> release;
    for (unsigned other = 0; other < emulator::qpu_count; ++other) {
        const emulator::QpuView view = machine.qpu(other);
        const auto at = view.running ? build.instruction_at(view.pc) : std::nullopt;
        if (other == wait.qpu || !at || team_of(other) != team_of(wait.qpu)) continue;
        const auto found = find_release(build.variant.code, *at, blockage);
        if (found) wait.awaited.push_back(other);
        if (!release) release = found;
    }
    const char* verb = blockage.acquires ? "release" : "acquire";
    if (!release) {
        wait.explanation +=
            fmt::format("; no QPU{} that is still running can {} it", has_teams ? " of its group" : "", verb);
        return;
    }
    const auto line = build.code.line_of(*release);
    wait.explanation += fmt::format("; QPU{} {} could {} it, at {}", wait.awaited.size() == 1 ? "" : "s",
                                    fmt::join(wait.awaited, ", "), verb, describe(line ? CodePlace(*line) : *release));
}

}  // namespace

std::vector<Wait> find_waits(const Build& build, const emulator::Machine& machine) {
    std::vector<Wait> waits;
    for (unsigned qpu = 0; qpu < emulator::qpu_count; ++qpu) {
        const auto blockage = emulator::Inspection(machine).blockage(qpu);
        if (!blockage) continue;
        Wait& wait = waits.emplace_back(Wait{.qpu = qpu,
                                             .pc = machine.qpu(qpu).pc,
                                             .resource = std::string(runtime::describe(blockage->reason)),
                                             .explanation = fmt::format("QPU {} {}", qpu, blockage->description)});
        if (blockage->reason == Stall::mutex) wait.awaited = {machine.mutex_holder().value()};
        if (blockage->reason != Stall::semaphore) continue;
        wait.resource = fmt::format("semaphore {}", blockage->semaphore);
        explain_semaphore(build, machine, *blockage, wait);
    }
    return waits;
}

}  // namespace qpulab::debug
