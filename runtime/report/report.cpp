#include "runtime/report/report.h"

#include <algorithm>
#include <utility>

#include "emulator/inspection.h"
#include "isa/disassembler.h"
#include "runtime/report/instruction_word.h"
#include "runtime/report/quantities.h"
#include "runtime/report/text.h"

namespace qpulab::runtime {
namespace {

using emulator::Address;
using isa::instruction_bytes;

/// Turns physical addresses into places in a program.
struct Locator {
    const emulator::Memory& memory;
    const isa::DebugInfo& debug;
    Address start = 0;

    [[nodiscard]] Place place(unsigned qpu, Address address) const {
        Place result{qpu, address - start, isa::disassemble(instruction_word(memory, address))};
        const std::size_t index = result.pc / instruction_bytes;
        if (index < debug.lines.size() && debug.lines[index].line != 0) {
            const isa::SourceLine& line = debug.lines[index];
            result.source = {debug.files.at(line.file), line.line, line.column};
        }
        return result;
    }

    [[nodiscard]] std::vector<Diagnostic> locate(const std::vector<emulator::Diagnostic>& diagnostics) const {
        std::vector<Diagnostic> located;
        for (const emulator::Diagnostic& found : diagnostics) {
            const Place where = place(found.qpu, found.pc);
            located.push_back({found.severity, std::string(name(found.kind)), found.message, where.source, where,
                               found.lane, found.cycle, found.occurrences});
            for (const emulator::Party& party : found.parties) {
                located.back().notes.push_back({place(party.qpu, party.pc), party.what});
            }
        }
        return located;
    }
};

Report start_report(const emulator::Machine& machine, const Locator& locator) {
    Report report{.board = machine.board(),
                  .launch_seconds = machine.board().mailbox_launch_us * 1e-6,
                  .results = machine.results()};
    // Programs can wait for one that the host has yet to queue, so a deadlock counts only while it lasts.
    if (machine.status() != emulator::Status::deadlock) {
        std::erase_if(report.results.diagnostics, [](const emulator::Diagnostic& found) {
            return found.kind == emulator::DiagnosticKind::deadlock;
        });
    }
    report.diagnostics = locator.locate(std::exchange(report.results.diagnostics, {}));
    return report;
}

void add_results(emulator::Results& total, const emulator::Results& more) {
    using Results = emulator::Results;
    for (const auto count : {&Results::cycles, &Results::add_operations, &Results::mul_operations,
                             &Results::active_lanes, &Results::tmu_requests, &Results::dma_loads, &Results::dma_stores,
                             &Results::dma_bytes_loaded, &Results::dma_bytes_stored, &Results::diagnostics_dropped}) {
        total.*count += more.*count;
    }
    for (std::size_t i = 0; i < total.qpus.size(); ++i) {
        total.qpus[i].issuing += more.qpus[i].issuing;
        total.qpus[i].idle += more.qpus[i].idle;
        total.qpus[i].stalls += more.qpus[i].stalls;
        total.qpus[i].instructions += more.qpus[i].instructions;
    }
    const std::vector<emulator::Counter> before = std::exchange(total.counters, more.counters);
    for (std::size_t i = 0; i < before.size(); ++i) total.counters.at(i).value += before[i].value;
}

}  // namespace

unsigned Report::qpus_used() const {
    return std::ranges::count_if(results.qpus, [&](const auto& qpu) { return qpu.idle != results.cycles; });
}

double Report::lanes_enabled() const {
    const std::uint64_t lanes = (results.add_operations + results.mul_operations) * emulator::lane_count;
    return lanes == 0 ? 0 : static_cast<double>(results.active_lanes) / static_cast<double>(lanes);
}

bool Report::failed() const {
    return std::ranges::find(diagnostics, emulator::Severity::error, &Diagnostic::severity) != diagnostics.end();
}

Report make_report(const emulator::Machine& machine, const isa::Variant& variant, Address code) {
    const Address start = emulator::physical(code);
    Report report = start_report(machine, {machine.memory(), variant.debug, start});
    std::vector<std::uint64_t> executions(variant.code.size());
    isa::InstructionCounts strays;
    for (const emulator::InstructionResults& instruction : report.results.instructions) {
        const std::size_t index = (instruction.address - start) / instruction_bytes;
        if (index < executions.size()) {
            executions[index] = instruction.executed;
        } else {
            strays.add(isa::classify(isa::decode(instruction_word(machine.memory(), instruction.address))),
                       instruction.executed);
        }
    }
    report.code = isa::count_code(variant);
    report.executed = isa::count_executed(variant, executions);
    report.executed.add(strays);
    report.peak_registers = variant.peak_registers;
    return report;
}

Report make_report(const emulator::Machine& machine) {
    Report report = start_report(machine, {machine.memory(), {}});
    for (const emulator::InstructionResults& instruction : report.results.instructions) {
        const auto counts = isa::classify(isa::decode(instruction_word(machine.memory(), instruction.address)));
        report.code.add(counts);
        report.executed.add(counts, instruction.executed);
    }
    return report;
}

void add_interruption(Report& report, const emulator::Machine& machine, const isa::DebugInfo& debug, Address code) {
    const Locator locator{machine.memory(), debug, emulator::physical(code)};
    Diagnostic stop{.kind = "interrupted",
                    .message = "the run was interrupted after " + count_of(report.results.cycles, "cycle"),
                    .cycle = machine.now()};
    for (unsigned index = 0; index < emulator::qpu_count; ++index) {
        const emulator::QpuView qpu = machine.qpu(index);
        if (!qpu.running) continue;
        const auto blockage = emulator::Inspection(machine).blockage(index);
        const std::string doing = qpu.stall ? "is stalled: " + std::string(describe(*qpu.stall)) : "is running";
        stop.notes.push_back({locator.place(index, qpu.pc), blockage ? blockage->description : doing});
    }
    if (!stop.notes.empty()) {
        stop.place = stop.notes.front().place;
        stop.source = stop.place->source;
    }
    report.diagnostics.push_back(std::move(stop));
}

void add_diagnostic(Report& report, const Diagnostic& added) {
    std::vector<Diagnostic>& all = report.diagnostics;
    const auto same = std::ranges::find_if(all, [&](const Diagnostic& known) {
        if (known.kind != added.kind || known.severity != added.severity) return false;
        return known.place && added.place ? known.place->pc == added.place->pc : known.message == added.message;
    });
    if (same == all.end()) {
        all.push_back(added);
    } else {
        same->occurrences += added.occurrences;
    }
}

void add_launch(Report& total, const Report& launch) {
    add_results(total.results, launch.results);
    total.executed.add(launch.executed);
    if (launch.code.instructions > total.code.instructions) total.code = launch.code;
    total.launch_seconds += launch.launch_seconds;
    total.launches.insert(total.launches.end(), launch.launches.begin(), launch.launches.end());
    for (const Diagnostic& diagnostic : launch.diagnostics) add_diagnostic(total, diagnostic);
}

}  // namespace qpulab::runtime
