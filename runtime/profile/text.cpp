#include "runtime/profile/text.h"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <span>

#include "runtime/report/quantities.h"
#include "runtime/report/table.h"
#include "runtime/report/text.h"

namespace qpulab::profile {
namespace {

using runtime::format_share;
using runtime::labelled;
using runtime::Table;
using runtime::with_commas;
using Row = std::vector<std::string>;

constexpr auto left = Table::Align::left;

Cycle all_clocks(const Profile& profile) { return profile.total.clocks() + profile.idle; }

std::string limit_text(const Profile& profile) {
    const auto share = [&](Cycle clocks) { return format_share(clocks, all_clocks(profile)); };
    const Limit limit = profile.bound->limit;
    const Cycle clocks =
        clocks_by_limit(profile.total.issuing(), profile.total.stalls).at(static_cast<std::size_t>(limit));
    std::string text =
        labelled("Limit", fmt::format("{}, with {} of the QPUs' clocks", describe(limit), share(clocks)));
    const Cycle waiting = profile.total.stalls.of(emulator::Stall::semaphore) + profile.idle;
    if (waiting > clocks) {
        text += labelled(
            "", fmt::format("but {} go on waiting for each other: the work is unevenly shared", share(waiting)));
    }
    return text;
}

std::string floor_text(const Floor& floor, Cycle cycles, const emulator::Board& board) {
    if (floor.cycles() == 0) return labelled("Floor", "none: there is no arithmetic, and no buffer is used");
    const auto rate = [&](double per_clock) { return fmt::format("{:.2f} GB/s", per_clock * board.v3d_mhz / 1000); };
    std::string text = labelled(
        "Floor", fmt::format("{} cycles, set by {}; the launch takes {:.1f} times that", with_commas(floor.cycles()),
                             floor.memory > floor.arithmetic ? "memory" : "arithmetic",
                             static_cast<double>(cycles) / static_cast<double>(floor.cycles())));
    text += labelled("  arithmetic", fmt::format("{} cycles for {} add, {} mul and {} SFU operations on 16 lanes",
                                                 with_commas(floor.arithmetic), with_commas(floor.add_operations),
                                                 with_commas(floor.mul_operations), with_commas(floor.sfu_operations)));
    if (floor.memory == 0) return text;
    return text +
           labelled("  memory", fmt::format("{} cycles to read {} at {} and write {} at {}", with_commas(floor.memory),
                                            runtime::format_bytes(floor.bytes_read), rate(floor.bandwidth.read),
                                            runtime::format_bytes(floor.bytes_written), rate(floor.bandwidth.write)));
}

std::string what_if_text(const Profile& profile) {
    if (profile.what_ifs.empty()) return "";
    Table table{.columns = {{"With", left}, {"Cycles"}, {"Change"}, {"", left}}};
    for (const auto& [name, description, cycles, has_same_results] : profile.what_ifs) {
        table.rows.push_back({std::string(description), cycles ? with_commas(*cycles) : "",
                              cycles ? runtime::format_change(profile.cycles, *cycles) : "",
                              !cycles            ? "it would not end"
                              : has_same_results ? ""
                                                 : "but the results would differ"});
    }
    return "\nWhat if\n" + to_text(table);
}

/// The greatest stall, unless it is a trifle.
std::string main_stall(const Cost& cost) {
    const auto* greatest = std::ranges::max_element(cost.stalls);
    if (*greatest * 20 < cost.clocks() || *greatest == 0) return "";
    return fmt::format("{:3.0f}% {}", 100 * static_cast<double>(*greatest) / static_cast<double>(cost.clocks()),
                       runtime::describe(static_cast<emulator::Stall>(greatest - cost.stalls.begin())));
}

Table cost_table(std::initializer_list<Table::Column> more) {
    Table table{.columns = {{"Share"}, {"Clocks"}, {"Executed"}, {"Of which stalled", left}}};
    table.columns.insert(table.columns.end(), more);
    return table;
}

Row cost_row(const Profile& profile, const Cost& cost, std::initializer_list<std::string> more) {
    Row row(4);
    if (cost.clocks() != 0) {
        row = {format_share(cost.clocks(), all_clocks(profile)), with_commas(cost.clocks()), with_commas(cost.executed),
               main_stall(cost)};
    }
    row.insert(row.end(), more);
    return row;
}

std::string without_tabs(const std::string& line) {
    constexpr std::size_t tab_width = 4;
    std::string text;
    for (const char c : line) {
        if (c == '\t') text.append(tab_width - text.size() % tab_width, ' ');
        if (c != '\t' && c != '\r') text += c;
    }
    return text;
}

/// The lines of one file that have a cost, and those near them.
void annotate(Table& table, const Profile& profile, std::span<const LineCost> lines, const isa::SourceReader& source) {
    constexpr std::uint32_t context = 2;
    const std::string& file = profile.files.at(lines.front().file);
    table.rows.push_back(cost_row(profile, {}, {"", file}));
    std::uint32_t shown = 0;
    const auto show_until = [&](std::uint32_t last, const Cost& cost) {
        while (shown < last) {
            ++shown;
            table.rows.push_back(cost_row(profile, shown == last ? cost : Cost{},
                                          {std::to_string(shown), without_tabs(source(file, shown))}));
        }
    };
    for (const LineCost& line : lines) {
        if (line.line - shown > 3 * context) {
            if (shown != 0) show_until(shown + context, {});
            table.rows.push_back(cost_row(profile, {}, {"", "..."}));
            shown = line.line - context - 1;
        }
        show_until(line.line, line.cost);
    }
}

std::string source_text(const Profile& profile, const isa::SourceReader& source) {
    std::span<const LineCost> lines = profile.lines;
    const Cost unplaced = !lines.empty() && lines.front().line == 0 ? lines.front().cost : Cost{};
    if (!lines.empty() && lines.front().line == 0) lines = lines.subspan(1);
    if (lines.empty()) return "";

    Table table = cost_table({{"Line"}, {"Source", left}});
    while (!lines.empty()) {
        const auto count = std::ranges::count(lines, lines.front().file, &LineCost::file);
        annotate(table, profile, lines.first(count), source);
        lines = lines.subspan(count);
    }
    if (unplaced.clocks() != 0) table.rows.push_back(cost_row(profile, unplaced, {"", "(code of no line)"}));
    if (profile.idle != 0) {
        table.rows.push_back({format_share(profile.idle, all_clocks(profile)), with_commas(profile.idle), "", "", "",
                              "(idle, while other QPUs run)"});
    }
    return "\nBy source line\n" + to_text(table);
}

std::string place_of(const Profile& profile, const isa::SourceLine& source) {
    if (source.line == 0) return "";
    if (profile.files.size() == 1) return std::to_string(source.line);
    return fmt::format("{}:{}", std::filesystem::path(profile.files.at(source.file)).filename().string(), source.line);
}

std::string instructions_text(const Profile& profile, Instructions which) {
    constexpr std::size_t few = 10;
    std::vector<InstructionCost> instructions = profile.instructions;
    if (which == Instructions::costliest) {
        std::ranges::stable_sort(instructions, std::greater{},
                                 [](const auto& instruction) { return instruction.cost.clocks(); });
        instructions.resize(std::min(instructions.size(), few));
    }
    Table table = cost_table({{"Line"}, {"Address"}, {"Instruction", left}});
    for (const auto& [pc, word, source, cost] : instructions) {
        table.rows.push_back(
            cost_row(profile, cost, {place_of(profile, source), fmt::format("{:04x}", pc), isa::disassemble(word)}));
    }
    return (which == Instructions::all ? "\nBy instruction\n" : "\nThe costliest instructions\n") + to_text(table);
}

}  // namespace

std::string to_text(const Profile& profile, const emulator::Board& board, Instructions instructions,
                    const isa::SourceReader& source) {
    std::string text;
    if (profile.bound) {
        text = "\nWhat holds it back\n" + limit_text(profile) + floor_text(profile.bound->floor, profile.cycles, board);
    }
    return text + what_if_text(profile) + source_text(profile, source) + instructions_text(profile, instructions);
}

}  // namespace qpulab::profile
