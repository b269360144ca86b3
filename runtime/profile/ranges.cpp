#include "runtime/profile/ranges.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>
#include <sstream>
#include <utility>

#include "runtime/profile/register_use.h"
#include "runtime/report/table.h"

namespace qpulab::profile {
namespace {

using isa::RegisterCounts;
using isa::Storage;

constexpr std::string_view key =
    "# A, B and r count the live registers of file A (of 32), file B (of 32) and r0 to r3 as an instruction is about\n"
    "# to run; * marks the most in all. Each register or spill slot that is used has a column, and then comes the "
    "line:\n"
    "#   ^ written   v read   x both   | live   : live only for lanes that are masked off\n";

constexpr char live_mark = '|';
constexpr char masked_mark = ':';

/// For each place that holds something, a mark for each instruction.
using Columns = std::map<Storage, std::string>;

/// The last passes borrow an accumulator for a few instructions, with no value of the machine IR in it.
void add_borrowed(Columns& columns, const std::vector<RegisterUse>& accesses) {
    for (std::uint32_t number = 0; number < r4_number; ++number) {
        bool is_wanted = false;
        for (std::size_t at = accesses.size(); at-- > 0;) {
            is_wanted = accesses[at].read[number] || (is_wanted && !accesses[at].written[number]);
            if (!is_wanted) continue;
            char& mark =
                columns.try_emplace({Storage::Kind::accumulator, number}, accesses.size(), ' ').first->second[at];
            is_wanted = mark == ' ';
            if (is_wanted) mark = live_mark;
        }
    }
}

Columns values_of(const isa::Variant& variant) {
    Columns columns;
    for (const isa::LiveRange& range : variant.debug.live_ranges) {
        for (const auto& [residence, only_for_masks] : range.segments) {
            std::string& column = columns.try_emplace(residence.storage, variant.code.size(), ' ').first->second;
            for (std::size_t at = residence.begin; at < residence.end; ++at) {
                column.at(at) = only_for_masks ? masked_mark : live_mark;
            }
        }
    }
    return columns;
}

Columns liveness_of(const isa::Variant& variant) {
    Columns columns = values_of(variant);
    add_borrowed(columns, registers_used(variant.code));
    return columns;
}

void mark_accesses(Columns& columns, const std::vector<RegisterUse>& accesses) {
    for (auto& [storage, column] : columns) {
        const auto number = register_number(storage);
        for (std::size_t at = 0; number && at < accesses.size(); ++at) {
            const bool is_read = accesses[at].read.test(*number);
            if (is_read) column[at] = 'v';
            if (accesses[at].written.test(*number)) column[at] = is_read ? 'x' : '^';
        }
    }
}

std::uint32_t total_of(const RegisterCounts& counts) { return counts.a + counts.b + counts.accumulators; }

/// What stands to the left of the listing.
class Margin {
public:
    explicit Margin(const isa::Variant& variant)
        : pressure_(pressure_of(variant)), live_(liveness_of(variant)), marks_(live_) {
        mark_accesses(marks_, registers_used(variant.code));
        for (const RegisterCounts& counts : pressure_) peak_ = std::max(peak_, total_of(counts));
    }

    /// The registers' names, written downwards.
    [[nodiscard]] std::string heading() const {
        std::size_t height = 1;
        for (const auto& [storage, column] : live_) height = std::max(height, name_of(storage).size());
        std::string text;
        for (std::size_t row = 0; row < height; ++row) {
            text += row + 1 == height ? " A  B r " : blank_counts;
            text += across(live_, [&](const Storage& storage, const std::string& /*column*/) {
                return fmt::format("{:>{}}", name_of(storage), height)[row];
            });
            text.erase(text.find_last_not_of(' ') + 1) += '\n';
        }
        return text;
    }

    [[nodiscard]] std::string beside(std::size_t at) const {
        const RegisterCounts& counts = pressure_[at];
        return fmt::format("{:2} {:2} {}{}", counts.a, counts.b, counts.accumulators,
                           total_of(counts) == peak_ ? '*' : ' ') +
               across(marks_, [&](const Storage& /*storage*/, const std::string& column) { return column[at]; });
    }

    /// Beside a label or a comment, where the bars go on.
    [[nodiscard]] std::string before(std::size_t at) const {
        return blank_counts + across(live_, [&](const Storage& /*storage*/, const std::string& column) {
                   return at < column.size() ? column[at] : ' ';
               });
    }

private:
    static constexpr const char* blank_counts = "        ";

    static std::string across(const Columns& columns,
                              const std::function<char(const Storage&, const std::string&)>& mark) {
        std::string text;
        std::optional<Storage::Kind> group;
        for (const auto& [storage, column] : columns) {
            if (std::exchange(group, storage.kind) != storage.kind) text += ' ';
            text += mark(storage, column);
        }
        return text;
    }

    std::vector<RegisterCounts> pressure_;
    Columns live_;
    Columns marks_;
    std::uint32_t peak_ = 0;
};

void add_once(std::vector<std::string>& words, const std::string& word) {
    if (std::ranges::find(words, word) == words.end()) words.push_back(word);
}

/// Short lives are plain from the columns; these are the ones that make the pressure.
std::string values_text(const isa::DebugInfo& debug) {
    constexpr std::uint32_t short_life = 4;
    constexpr auto left = runtime::Table::Align::left;
    std::multimap<std::uint32_t, std::vector<std::string>, std::greater<>> by_length;
    for (const isa::LiveRange& range : debug.live_ranges) {
        std::uint32_t first = UINT32_MAX;
        std::uint32_t last = 0;
        std::uint32_t length = 0;
        std::uint32_t masked = 0;
        std::vector<std::string> places;
        for (const auto& [residence, only_for_masks] : range.segments) {
            first = std::min(first, residence.begin);
            last = std::max(last, residence.end - 1);
            length += residence.end - residence.begin;
            masked += only_for_masks ? residence.end - residence.begin : 0;
            add_once(places, name_of(residence.storage));
        }
        const std::vector<std::string> variables = variables_in(range, debug);
        if (length <= short_life && variables.empty()) continue;
        by_length.insert({length,
                          {fmt::format("%{}", range.value), fmt::format("{:04x}", first * isa::instruction_bytes),
                           fmt::format("{:04x}", last * isa::instruction_bytes), std::to_string(length),
                           masked == 0 ? "" : std::to_string(masked), fmt::to_string(fmt::join(places, ", ")),
                           fmt::to_string(fmt::join(variables, ", "))}});
    }
    runtime::Table table{
        {{"Value", left}, {"From"}, {"To"}, {"Live for"}, {"For masks"}, {"In", left}, {"Variable", left}}};
    for (auto& [length, row] : by_length) table.rows.push_back(std::move(row));
    return fmt::format("\n# The values that hold a variable or live for more than {} instructions, longest first\n{}",
                       short_life, to_text(table));
}

/// In a listing, only instructions are indented. The comments before the first are about the launch.
std::string variant_ranges(isa::Kernel kernel, const isa::Variant& variant, const isa::SourceReader& source) {
    kernel.variants = {variant};
    const Margin margin(variant);
    std::istringstream listing(isa::listing(isa::Program{{std::move(kernel)}}, source));
    std::string text;
    std::getline(listing, text);
    if (const auto& peak = variant.peak_registers) {
        text += fmt::format("\n# at most {} of file A, {} of file B and {} of r0 to r3", peak->a, peak->b,
                            peak->accumulators);
    }
    text += '\n' + margin.heading();
    std::size_t at = 0;
    std::set<std::string> quoted;  // scheduled code keeps coming back to a line
    for (std::string line; std::getline(listing, line);) {
        if (line.starts_with(' ')) {
            const std::uint32_t number = at < variant.debug.lines.size() ? variant.debug.lines[at].line : 0;
            text += fmt::format("{}{:>5}{}\n", margin.beside(at++), number == 0 ? "" : std::to_string(number), line);
        } else if (!line.starts_with("#   uniform") && quoted.insert(line).second) {
            text += fmt::format("{}       {}\n", margin.before(at), line);
        }
    }
    return text + values_text(variant.debug);
}

}  // namespace

std::vector<RegisterCounts> pressure_of(const isa::Variant& variant) {
    std::vector<RegisterCounts> pressure(variant.code.size());
    for (const auto& [storage, column] : liveness_of(variant)) {
        for (std::size_t at = 0; at < column.size(); ++at) {
            if (column[at] == ' ') continue;
            pressure[at].a += storage.kind == Storage::Kind::file_a ? 1 : 0;
            pressure[at].b += storage.kind == Storage::Kind::file_b ? 1 : 0;
            pressure[at].accumulators +=
                storage.kind == Storage::Kind::accumulator && storage.index < r4_number ? 1 : 0;
        }
    }
    return pressure;
}

std::vector<isa::Residence> borrowed_accumulators(const isa::Variant& variant) {
    Columns of_values = values_of(variant);
    std::vector<isa::Residence> stretches;
    for (const auto& [storage, column] : liveness_of(variant)) {
        const std::string& of_value = of_values.try_emplace(storage, column.size(), ' ').first->second;
        for (std::uint32_t at = 0; at < column.size(); ++at) {
            if (column[at] == of_value[at]) continue;
            if (stretches.empty() || stretches.back().end != at || stretches.back().storage != storage)
                stretches.push_back({at, at, storage});
            ++stretches.back().end;
        }
    }
    return stretches;
}

std::vector<std::string> variables_in(const isa::LiveRange& range, const isa::DebugInfo& debug) {
    const auto holds = [&](const isa::Variable::Piece& piece) {
        return std::ranges::any_of(range.segments, [&](const isa::LiveRange::Segment& segment) {
            const isa::Residence& live = segment.residence;
            return live.storage == piece.residence.storage && live.begin < piece.residence.end &&
                   piece.residence.begin < live.end;
        });
    };
    std::vector<std::string> names;
    for (const isa::Variable& variable : debug.variables) {
        if (std::ranges::any_of(variable.pieces, holds)) add_once(names, variable.name);
    }
    return names;
}

std::string ranges_listing(const isa::Program& program, const isa::SourceReader& source) {
    std::string text(key);
    for (const isa::Kernel& kernel : program.kernels) {
        for (const isa::Variant& variant : kernel.variants) text += '\n' + variant_ranges(kernel, variant, source);
    }
    return text;
}

}  // namespace qpulab::profile
