#include "runtime/debug/lives.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "runtime/profile/ranges.h"
#include "runtime/profile/register_use.h"

namespace qpulab::debug {
namespace {

using isa::Storage;
using Kind = Life::Mark::Kind;

/// Before allocation, a short life needs a row for its definition and one to stand apart from the next.
constexpr std::uint32_t rows_between_lives = 1;

class MarkFinder {
public:
    MarkFinder(const isa::Variant& variant, const std::map<Storage, std::uint32_t>& columns)
        : variant_(variant), columns_(columns), uses_(profile::registers_used(variant.code)) {
        // Where a block starts just after a spill, many slots come to life. The spill's is that of the value which was
        // last in a register.
        std::map<std::uint32_t, std::uint32_t> latest_in_register;
        for (const std::uint32_t row : variant.debug.spills) latest_in_register[row] = 0;
        for (const isa::LiveRange& range : variant.debug.live_ranges) {
            for (const auto& [stay, only_for_masks] : range.segments) {
                const auto spill = latest_in_register.find(stay.begin - 1);
                if (spill == latest_in_register.end() || profile::register_number(stay.storage)) continue;
                const std::uint32_t until = in_register_until(range, stay.begin);
                if (until >= spill->second) spilled_to_[spill->first] = stay.storage;
                spill->second = std::max(spill->second, until);
            }
        }
    }

    [[nodiscard]] std::vector<Life::Mark> marks_of(const isa::LiveRange& range) const {
        std::vector<Life::Mark> marks;
        for (const isa::LiveRange::Segment& segment : range.segments) mark_register(range, segment.residence, marks);
        for (const isa::LiveRange::Segment& segment : range.segments) mark_slot(segment.residence, marks);
        const auto key = [](const Life::Mark& mark) { return std::tuple(mark.row, mark.column, mark.kind); };
        std::ranges::sort(marks, {}, key);
        marks.erase(std::ranges::unique(marks, {}, key).begin(), marks.end());
        return marks;
    }

private:
    /// What writes the value comes just before it is live. A write by its last reader is the next value's.
    void mark_register(const isa::LiveRange& range, const isa::Residence& stay, std::vector<Life::Mark>& marks) const {
        const auto number = profile::register_number(stay.storage);
        const std::uint32_t column = columns_.at(stay.storage);
        for (std::uint32_t row = std::max(stay.begin, 1U) - 1; number && row < stay.end; ++row) {
            // A write to a register that is live is conditional, and uses what it keeps.
            const bool is_kept = row + 1 == stay.end && uses_[row].written[*number];
            if (row >= stay.begin && (uses_[row].read[*number] || is_kept)) marks.push_back({row, column, Kind::use});
            if (!uses_[row].written[*number] || !is_in(range, row + 1, [&](Storage at) { return at == stay.storage; }))
                continue;
            const bool is_reload =
                reads_vpm(row) && is_in(range, row, [](Storage at) { return !profile::register_number(at); });
            marks.push_back({row, column, is_reload ? Kind::reload : Kind::definition});
        }
    }

    /// A slot's last reload can go straight to another value, or to an operation.
    void mark_slot(const isa::Residence& stay, std::vector<Life::Mark>& marks) const {
        if (profile::register_number(stay.storage)) return;
        const std::uint32_t column = columns_.at(stay.storage);
        const std::uint32_t last = stay.end - 1;
        const auto is_marked = [&](const Life::Mark& mark) { return mark.row == last && mark.kind == Kind::reload; };
        const auto spill = spilled_to_.find(stay.begin - 1);
        if (spill != spilled_to_.end() && spill->second == stay.storage)
            marks.push_back({spill->first, column, Kind::spill});
        if (reads_vpm(last) && std::ranges::none_of(marks, is_marked)) marks.push_back({last, column, Kind::reload});
    }

    static std::uint32_t in_register_until(const isa::LiveRange& range, std::uint32_t row) {
        std::uint32_t until = 0;
        for (const auto& [stay, only_for_masks] : range.segments) {
            if (stay.begin < row && profile::register_number(stay.storage))
                until = std::max(until, std::min(stay.end, row));
        }
        return until;
    }

    static bool is_in(const isa::LiveRange& range, std::uint32_t row, auto accepts) {
        return std::ranges::any_of(range.segments, [&](const isa::LiveRange::Segment& segment) {
            return row >= segment.residence.begin && row < segment.residence.end && accepts(segment.residence.storage);
        });
    }

    /// Every slot is read through the VPM.
    [[nodiscard]] bool reads_vpm(std::uint32_t row) const {
        return isa::reads_address(isa::decode(variant_.code[row]), isa::raddr::vpm);
    }

    const isa::Variant& variant_;
    const std::map<Storage, std::uint32_t>& columns_;
    std::map<std::uint32_t, Storage> spilled_to_;  ///< By row.
    std::vector<profile::RegisterUse> uses_;
};

std::uint32_t length_of(const std::vector<Life::Segment>& segments, auto counts) {
    std::vector<std::pair<std::uint32_t, std::uint32_t>> stretches;
    for (const Life::Segment& segment : segments) {
        if (counts(segment)) stretches.emplace_back(segment.begin, segment.end);
    }
    // A value can be in a register and in a slot at once.
    std::ranges::sort(stretches);
    std::uint32_t length = 0;
    std::uint32_t reached = 0;
    for (const auto& [begin, end] : stretches) {
        length += std::max(end, reached) - std::max(begin, reached);
        reached = std::max(end, reached);
    }
    return length;
}

}  // namespace

std::string Life::name() const { return value == scratch ? "scratch" : fmt::format("%{}", value); }

std::uint32_t Life::length() const {
    return length_of(segments, [](const Segment&) { return true; });
}

std::uint32_t Life::length_for_masks() const {
    return length_of(segments, [](const Segment& segment) { return segment.only_for_masks; });
}

std::uint32_t Life::count(Mark::Kind kind) const { return std::ranges::count(marks, kind, &Mark::kind); }

bool Life::is_live_at(std::uint32_t row) const {
    return std::ranges::any_of(segments, [&](const Segment& at) { return row >= at.begin && row < at.end; });
}

std::uint32_t LifeChart::total_at(std::uint32_t row) const {
    std::uint32_t total = 0;
    for (const Pressure& pressure : pressures) total += pressure.live.at(row);
    return total;
}

std::uint32_t LifeChart::peak() const {
    std::uint32_t best = 0;
    for (std::uint32_t row = 1; row < rows.size(); ++row) {
        if (total_at(row) > total_at(best)) best = row;
    }
    return best;
}

std::string LifeChart::places_of(const Life& life) const {
    std::vector<std::string> names;
    for (const Life::Segment& segment : life.segments) {
        const std::string& name = columns[segment.column].name;
        if (std::ranges::find(names, name) == names.end()) names.push_back(name);
    }
    return fmt::to_string(fmt::join(names, ", "));
}

LifeChart chart_allocated(const isa::Variant& variant, const CodeMap& code) {
    LifeChart chart{
        .rows = code.rows(),
        .pressures = {
            {"Accumulators", profile::r4_number}, {"File A", isa::file_registers}, {"File B", isa::file_registers}}};
    for (const isa::RegisterCounts& counts : profile::pressure_of(variant)) {
        chart.pressures[0].live.push_back(counts.accumulators);
        chart.pressures[1].live.push_back(counts.a);
        chart.pressures[2].live.push_back(counts.b);
    }

    std::vector<isa::LiveRange> ranges = variant.debug.live_ranges;
    for (const isa::Residence& stay : profile::borrowed_accumulators(variant))
        ranges.push_back({Life::scratch, {{stay}}});
    std::map<Storage, std::uint32_t> columns;
    for (const isa::LiveRange& range : ranges) {
        for (const isa::LiveRange::Segment& segment : range.segments) columns[segment.residence.storage];
    }
    for (auto& [storage, column] : columns) {
        column = chart.columns.size();
        chart.columns.push_back(
            {profile::name_of(storage), std::min(static_cast<std::size_t>(storage.kind), chart.pressures.size())});
    }

    const MarkFinder finder(variant, columns);
    for (const isa::LiveRange& range : ranges) {
        Life& life = chart.lives.emplace_back(Life{.value = range.value, .marks = finder.marks_of(range)});
        life.variables = fmt::to_string(fmt::join(profile::variables_in(range, variant.debug), ", "));
        for (const auto& [residence, only_for_masks] : range.segments) {
            life.segments.push_back({residence.begin, residence.end, columns.at(residence.storage), only_for_masks});
        }
    }
    return chart;
}

LifeChart chart_unallocated(const compiler::UnallocatedCode& code) {
    LifeChart chart{.pressures = {{"Values", code.registers, std::vector<std::uint32_t>(code.rows.size())}}};
    for (const auto& [label, text, line] : code.rows) chart.rows.push_back({label, text, line});

    std::multimap<std::uint32_t, const compiler::UnallocatedCode::Value*> by_first_row;
    for (const auto& value : code.values)
        by_first_row.emplace(std::min(value.definition, value.segments.front().begin), &value);

    std::vector<std::uint32_t> free_from;
    for (const auto& [first_row, value] : by_first_row) {
        const auto free =
            std::ranges::find_if(free_from, [&, first = first_row](std::uint32_t row) { return row <= first; });
        const std::uint32_t column = free - free_from.begin();
        if (free == free_from.end()) free_from.push_back(0);
        free_from[column] = std::max(value->segments.back().end, value->definition + 1) + rows_between_lives;

        Life& life = chart.lives.emplace_back(Life{.value = value->number, .variables = value->variable});
        life.marks.push_back({value->definition, column, Kind::definition});
        for (const std::uint32_t row : value->uses) life.marks.push_back({row, column, Kind::use});
        for (const auto& [begin, end, only_for_masks] : value->segments) {
            life.segments.push_back({begin, end, column, only_for_masks});
            for (std::uint32_t row = begin; row < end; ++row) ++chart.pressures[0].live[row];
        }
    }
    chart.columns.resize(free_from.size());
    return chart;
}

}  // namespace qpulab::debug
