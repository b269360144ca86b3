#include "runtime/report/text.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "isa/disassembler.h"
#include "runtime/report/quantities.h"
#include "runtime/report/table.h"

namespace qpulab::runtime {
namespace {

using emulator::Cycle;
using emulator::Stall;

constexpr int bar_width = 30;

std::string percent(double fraction) { return fmt::format("{:.0f}%", 100 * fraction); }

std::string bar(double fraction) {
    constexpr std::array<std::string_view, 8> eighths{"", "▏", "▎", "▍", "▌", "▋", "▊", "▉"};
    const auto length = static_cast<std::size_t>(std::lround(fraction * bar_width * eighths.size()));
    std::string text = length == 0 ? "" : "  ";
    for (std::size_t i = 0; i < length / eighths.size(); ++i) text += "█";
    return text.append(eighths.at(length % eighths.size()));
}

std::string memory_rows(const emulator::Results& results) {
    std::vector<std::string> parts;
    if (results.tmu_requests != 0) parts.push_back(count_of(results.tmu_requests, "TMU lookup"));
    const auto add_transfers = [&](std::uint64_t count, const std::string& noun, std::uint64_t bytes) {
        if (count != 0) parts.push_back(fmt::format("{}, {} in all", count_of(count, noun), format_bytes(bytes)));
    };
    add_transfers(results.dma_loads, "DMA load", results.dma_bytes_loaded);
    add_transfers(results.dma_stores, "DMA store", results.dma_bytes_stored);
    std::string text;
    for (const std::string& part : parts) text += labelled(text.empty() ? "Memory" : "", part);
    return text;
}

std::string summary(const Report& report) {
    const emulator::Results& results = report.results;
    const std::uint64_t issued = results.instructions_executed();
    std::string text =
        labelled("Cycles", with_commas(results.cycles) + (report.timed ? "" : ", with no unit's latency"));
    if (report.jitter)
        text += labelled("Jitter", fmt::format("seed {}, so these figures say nothing of a board", *report.jitter));
    if (report.timed) {
        text += labelled("Time", fmt::format("{} on the QPUs, {} with launching", format_seconds(report.seconds()),
                                             format_seconds(report.seconds() + report.launch_seconds)));
    }
    text += labelled("Instructions", fmt::format("{} executed, {} of them nops; {} in the code", with_commas(issued),
                                                 percent(share_of(report.executed.nops, issued)),
                                                 with_commas(report.code.instructions)));
    text += labelled("ALUs", fmt::format("add in {} of instructions, mul in {}, both in {}",
                                         percent(share_of(results.add_operations, issued)),
                                         percent(share_of(results.mul_operations, issued)),
                                         percent(share_of(report.executed.dual_issued, issued))));
    text += labelled("Lanes", report.lanes_in_mask ? percent(*report.lanes_in_mask) + " running a work-item"
                                                   : percent(report.lanes_enabled()) + " enabled by their conditions");
    if (const auto& peak = report.peak_registers) {
        text += labelled("Registers", fmt::format("at most {} in file A, {} in file B and {}; {}", peak->a, peak->b,
                                                  count_of(peak->accumulators, "accumulator"),
                                                  count_of(report.code.spills, "spill")));
    }
    return text + memory_rows(results);
}

std::string where_clocks_went(const Report& report) {
    const emulator::Results& results = report.results;
    const Cycle total = results.cycles * report.qpus_used();
    const emulator::Stalls stalls = results.stalls();
    Cycle issuing = 0;
    for (const emulator::QpuResults& qpu : results.qpus) issuing += qpu.issuing;

    std::vector<std::pair<Cycle, std::string>> uses;
    uses.reserve(stalls.size() + 2);
    for (std::size_t i = 0; i < stalls.size(); ++i) {
        uses.emplace_back(stalls[i], fmt::format("stalled: {}", describe(static_cast<Stall>(i))));
    }
    std::ranges::sort(uses, std::greater{});
    uses.emplace(uses.begin(), issuing, "issuing");
    uses.emplace_back(total - issuing - stalls.total(), "idle");

    std::string text = fmt::format("Where the clocks of {} went\n", count_of(report.qpus_used(), "QPU"));
    for (const auto& [clocks, label] : uses) {
        if (clocks == 0) continue;
        text += fmt::format("  {:<27}{:>{}}{:>7.1f}%{}\n", label, with_commas(clocks), with_commas(total).size(),
                            100 * share_of(clocks, total), bar(share_of(clocks, total)));
    }
    return text;
}

std::string launch_table(const Report& report) {
    constexpr std::size_t most_shown = 10;
    const std::vector<Cycle>& launches = report.launches;
    if (launches.size() < 2) return "";
    std::string text = "\nCycles of each launch\n";
    for (std::size_t i = 0; i < std::min(launches.size(), most_shown); ++i) {
        text +=
            fmt::format("  {:<4}{:>{}}\n", i + 1, with_commas(launches[i]), with_commas(report.results.cycles).size());
    }
    if (launches.size() > most_shown) {
        text += fmt::format("  and {} more, which --json lists\n", with_commas(launches.size() - most_shown));
    }
    return text;
}

std::string verdict(const Report& report) {
    const auto errors = std::ranges::count(report.diagnostics, emulator::Severity::error, &Diagnostic::severity);
    const std::size_t warnings = report.diagnostics.size() - errors;

    std::string text;
    if (!report.matched.empty()) text += fmt::format("As expected: {}.\n", fmt::join(report.matched, ", "));
    if (warnings != 0) text += count_of(warnings, "warning") + ".\n";
    if (const std::uint64_t dropped = report.results.diagnostics_dropped; dropped != 0) {
        text += fmt::format("{} of the same kinds {} not listed.\n", count_of(dropped, "more diagnostic"),
                            dropped == 1 ? "is" : "are");
    }
    if (errors != 0) text += fmt::format("Failed, with {}.\n", count_of(errors, "error"));
    return text.empty() ? text : '\n' + text;
}

std::string quote_source(const SourcePosition& position, const isa::SourceReader& source) {
    const std::string line = position.line == 0 ? "" : source(position.file, position.line);
    const std::size_t start = line.find_first_not_of(" \t");
    return start == std::string::npos ? "" : fmt::format("{:>6} | {}\n", position.line, line.substr(start));
}

std::string diagnostic_text(const Diagnostic& diagnostic, const isa::SourceReader& source) {
    std::string text = fmt::format(
        "{} [{}]\n", format_message(diagnostic.source, name(diagnostic.severity), diagnostic.message), diagnostic.kind);
    if (!diagnostic.place) return text;
    const Place& place = *diagnostic.place;
    text += quote_source(place.source, source);
    text += fmt::format("{:>#6x} | {}\n", place.pc, place.instruction);
    text += fmt::format(
        "       on QPU {}{} at cycle {}{}\n", place.qpu,
        diagnostic.lane ? fmt::format(", lane {},", *diagnostic.lane) : "", with_commas(diagnostic.cycle),
        diagnostic.occurrences > 1 ? fmt::format("; {} times in all", with_commas(diagnostic.occurrences)) : "");
    for (const auto& [other, what] : diagnostic.notes) {
        text += format_message(other.source, "note", fmt::format("QPU {}, at {:#x}, {}\n", other.qpu, other.pc, what));
    }
    return text;
}

}  // namespace

std::string to_text(const Report& report) {
    return fmt::format("{}: {}, on a {} at {} MHz\n\n{}\n{}{}{}", printable(report.kernel), report.shape,
                       report.board.name, report.board.v3d_mhz, summary(report), where_clocks_went(report),
                       launch_table(report), verdict(report));
}

std::string to_text(const std::vector<Diagnostic>& diagnostics, const isa::SourceReader& source) {
    std::string text;
    for (const Diagnostic& diagnostic : diagnostics) text += diagnostic_text(diagnostic, source);
    return text;
}

std::string_view describe(Stall stall) {
    switch (stall) {
        case Stall::instruction_cache:
            return "instruction fetch";
        case Stall::uniform:
            return "uniform fetch";
        case Stall::tmu_result:
            return "TMU result";
        case Stall::tmu_request:
            return "TMU queue full";
        case Stall::sfu:
            return "SFU busy";
        case Stall::vpm_read:
            return "VPM read";
        case Stall::vpm_write:
            return "VPM write";
        case Stall::dma_load:
            return "DMA load";
        case Stall::dma_store:
            return "DMA store";
        default:
            return name(stall);
    }
}

}  // namespace qpulab::runtime
