#include "runtime/launch_checks.h"

#include <fmt/core.h>

#include <algorithm>

#include "runtime/debug_state.h"

namespace qpulab::runtime {

using emulator::Lanes;

LaunchChecks::LaunchChecks(PreparedLaunch& launch)
    : Checks(launch.machine), launch_(launch), debug_(launch.variant().debug) {
    for (const emulator::Address start : launch.dispatch.scratch) add_scratch(start);
    if (const auto& plan = launch.dispatch.plan; plan && !debug_.barriers.empty()) {
        teams_.assign(plan->teams, {std::vector<std::deque<Arrival>>(plan->members)});
    }
}

void LaunchChecks::issuing(const emulator::Site& site, const isa::Instruction& instruction,
                           const emulator::Registers& registers) {
    Checks::issuing(site, instruction, registers);
    const std::uint32_t index = (site.pc - emulator::physical(launch_.dispatch.code)) / isa::instruction_bytes;
    const bool is_barrier =
        !teams_.empty() && std::ranges::find(debug_.barriers, index, &isa::Residence::begin) != debug_.barriers.end();
    if (!is_barrier && launch_.dispatch.scratch.empty()) return;
    const emulator::QpuView qpu = launch_.machine.qpu(site.qpu);
    const DebugState state(qpu, debug_, launch_.dispatch, &launch_.machine);
    move_to(site.qpu, {state.tiles_left(), std::ranges::find(debug_.spills, index) != debug_.spills.end()});
    if (!is_barrier) return;
    const Arrival arrival{site, launch_.dispatch.plan->member(program_on(site.qpu), state.turn()), state.tiles_left()};
    if (const auto mask = state.read(debug_.barriers)) check_lanes(arrival, *mask);
    check_team(arrival);
}

emulator::Diagnostic* LaunchChecks::report(const emulator::Site& site, std::optional<unsigned> lane,
                                           const std::string& detail) {
    return launch_.machine.log().report(
        site, {emulator::Severity::error, emulator::DiagnosticKind::divergent_barrier, lane},
        [&] { return "only some of a group's work-items reach this barrier: " + detail; });
}

void LaunchChecks::check_lanes(const Arrival& arrival, const Lanes& mask) {
    const Plan& plan = *launch_.dispatch.plan;
    const std::uint64_t first_item = arrival.member * lane_count;
    const std::span items(mask.data(), std::min<std::uint64_t>(volume(*plan.range.local) - first_item, lane_count));
    const auto missing = std::ranges::find(items, 0U);
    if (missing == items.end()) return;
    const unsigned lane = missing - items.begin();
    report(arrival.site, lane,
           fmt::format("{} of the {} on this QPU do not, the first with linear local id {}",
                       std::ranges::count(items, 0U), items.size(), first_item + lane));
}

void LaunchChecks::check_team(const Arrival& arrival) {
    const std::uint32_t team_size = launch_.dispatch.plan->team_size;
    auto& [ahead, is_out_of_step] = teams_[program_on(arrival.site.qpu) / team_size];
    if (is_out_of_step) return;
    std::deque<Arrival>& own = ahead.at(arrival.member);
    for (const std::deque<Arrival>& others : ahead) {
        if (others.size() <= own.size()) continue;
        const Arrival& other = others[own.size()];
        const bool is_other_group = other.tiles_left && arrival.tiles_left && other.tiles_left != arrival.tiles_left;
        if (other.site.pc == arrival.site.pc && !is_other_group) continue;
        is_out_of_step = true;
        if (emulator::Diagnostic* kept =
                report(arrival.site, {},
                       other.site.qpu == arrival.site.qpu ? "those of the QPU's other turn went another way"
                                                          : "those on another QPU went another way")) {
            kept->parties = {{other.site.qpu, other.site.pc,
                              is_other_group ? "came here for another group" : "came to this barrier instead"}};
        }
        return;
    }
    own.push_back(arrival);
    if (std::ranges::any_of(ahead, &std::deque<Arrival>::empty)) return;
    for (std::deque<Arrival>& arrivals : ahead) arrivals.pop_front();
}

void LaunchChecks::finish() {
    const emulator::Status status = launch_.machine.status();
    if (status != emulator::Status::finished && status != emulator::Status::deadlock) return;
    for (const auto& [ahead, is_out_of_step] : teams_) {
        const auto waiting = std::ranges::find_if_not(ahead, &std::deque<Arrival>::empty);
        if (is_out_of_step || waiting == ahead.end()) continue;
        const auto absent = std::ranges::find_if(ahead, &std::deque<Arrival>::empty) - ahead.begin();
        report(waiting->front().site, {},
               fmt::format("the one with linear local id {} never does", absent * lane_count));
    }
}

}  // namespace qpulab::runtime
