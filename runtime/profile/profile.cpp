#include "runtime/profile/profile.h"

#include <map>

#include "runtime/report/instruction_word.h"

namespace qpulab::profile {

Cost& Cost::operator+=(const Cost& other) {
    executed += other.executed;
    stalls += other.stalls;
    return *this;
}

Profile attribute(const Subject& subject, const emulator::Machine& machine) {
    const emulator::Results results = machine.results();
    Profile profile{.cycles = results.cycles, .files = subject.variant.debug.files};
    for (const emulator::QpuResults& qpu : results.qpus) profile.idle += qpu.idle == results.cycles ? 0 : qpu.idle;

    std::map<std::pair<std::uint32_t, std::uint32_t>, Cost> by_line;
    for (const auto& [address, executed, stalls] : results.instructions) {
        const isa::SourceLine source = subject.line_at(address);
        const Cost cost{executed, stalls};
        profile.instructions.push_back(
            {address - subject.origin, runtime::instruction_word(machine.memory(), address), source, cost});
        by_line[{source.line == 0 ? 0 : source.file, source.line}] += cost;
        profile.total += cost;
    }
    for (const auto& [place, cost] : by_line) profile.lines.push_back({place.first, place.second, cost});
    return profile;
}

Profile make_profile(const Subject& subject, const runtime::Report& report) {
    const emulator::Machine machine = subject.run({});
    Profile profile = attribute(subject, machine);
    if (machine.status() != emulator::Status::finished) return profile;
    profile.bound = find_bound(subject, report);
    if (report.timed) profile.what_ifs = ask_what_if(subject, machine);
    return profile;
}

}  // namespace qpulab::profile
