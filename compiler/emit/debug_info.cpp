#include "compiler/emit/debug_info.h"

#include <algorithm>
#include <bit>
#include <numeric>
#include <span>
#include <utility>

#include "compiler/emit/occupancy.h"
#include "compiler/emit/turns.h"
#include "compiler/mir/machine.h"

namespace qpulab::emit {
namespace {

using namespace mir;
using isa::Residence;

void extend(std::vector<Residence>& residences, const Residence& next) {
    if (!residences.empty() && residences.back().end == next.begin && residences.back().storage == next.storage) {
        residences.back().end = next.end;
    } else {
        residences.push_back(next);
    }
}

isa::RegisterCounts count_peak_registers(std::span<const Tenancy> tenancies, std::size_t word_count) {
    const auto peak_in = [&](Location::Kind kind) -> std::uint32_t {
        std::vector<std::int32_t> changes(word_count + 1);
        for (const auto& [occupant, begin, end] : tenancies) {
            const Location location = occupant.location;
            if (!occupant.is_live || location.kind != kind || location == r4 || location == r5) continue;
            ++changes[begin];
            --changes[end];
        }
        std::partial_sum(changes.begin(), changes.end(), changes.begin());
        return std::ranges::max(changes);
    };
    return {peak_in(Location::Kind::file_a), peak_in(Location::Kind::file_b), peak_in(Location::Kind::accumulator)};
}

/// Where each value is, word by word.
class Whereabouts {
public:
    Whereabouts(const Function& function, std::span<const Tenancy> tenancies)
        : function_(function), ranges_(function.value_count), readable_(function.value_count) {
        std::vector<std::vector<const Tenancy*>> by_value(function.value_count);
        for (const Tenancy& tenancy : tenancies) {
            const Occupant& occupant = tenancy.occupant;
            if (occupant.value == Occupant::nameless) continue;
            by_value[occupant.value].push_back(&tenancy);
            if (occupant.is_live) {
                ranges_[occupant.value].push_back(
                    {{tenancy.begin, tenancy.end, storage_of(function, occupant.location)}, occupant.only_for_masks});
            }
        }
        for (ValueId value = 0; value < by_value.size(); ++value) choose_readable(by_value[value], readable_[value]);
    }

    /// Where it can be read, among the first `word_count` words.
    [[nodiscard]] std::vector<Residence> residences_of(const Operand& value, std::uint32_t word_count) const {
        if (value.is_constant()) return {{0, word_count, {isa::Storage::Kind::constant, value.number}}};
        return value.is_value() ? readable_[value.number] : std::vector<Residence>{};
    }

    [[nodiscard]] std::vector<isa::LiveRange> live_ranges() const {
        std::vector<isa::LiveRange> ranges;
        for (ValueId value = 0; value < ranges_.size(); ++value) {
            if (!ranges_[value].empty()) ranges.push_back({value, ranges_[value]});
        }
        return ranges;
    }

private:
    /// A dead value can still be read until something overwrites it. Of several places, a register is preferred.
    void choose_readable(std::span<const Tenancy* const> to_come, std::vector<Residence>& readable) const {
        std::vector<const Tenancy*> current;
        for (std::uint32_t word = 0; !to_come.empty() || !current.empty();) {
            if (current.empty()) word = to_come.front()->begin;
            for (; !to_come.empty() && to_come.front()->begin == word; to_come = to_come.subspan(1))
                current.push_back(to_come.front());
            const Tenancy* best =
                std::ranges::min(current, {}, [](const Tenancy* of) { return of->occupant.location; });
            const std::uint32_t end = std::min(best->end, to_come.empty() ? UINT32_MAX : to_come.front()->begin);
            extend(readable, {std::exchange(word, end), end, storage_of(function_, best->occupant.location)});
            std::erase_if(current, [&](const Tenancy* of) { return of->end <= end; });
        }
    }

    const Function& function_;
    std::vector<std::vector<isa::LiveRange::Segment>> ranges_;
    std::vector<std::vector<Residence>> readable_;
};

/// The least and the greatest step in each half of the code, each half of those, and so on. A variable's scope is a
/// range of steps, and is found without a look at each of its words.
class StepTree {
public:
    explicit StepTree(std::span<const Word> words) : leaves_(std::bit_ceil(words.size())), nodes_(2 * leaves_) {
        for (std::size_t word = 0; word < words.size(); ++word)
            nodes_[leaves_ + word] = {words[word].origin.step, words[word].origin.step};
        for (std::size_t node = leaves_; --node > 0;) {
            nodes_[node] = {std::min(nodes_[2 * node].least, nodes_[2 * node + 1].least),
                            std::max(nodes_[2 * node].greatest, nodes_[2 * node + 1].greatest)};
        }
    }

    /// Appends the parts of `residence` whose steps are the binding's.
    void select(const Binding& binding, const Residence& residence, std::vector<Residence>& parts,
                std::uint32_t node = 1) const {
        const std::uint32_t size = leaves_ / std::bit_floor(node);
        const std::uint32_t begin = std::max(residence.begin, node * size - leaves_);
        const std::uint32_t end = std::min(residence.end, (node + 1) * size - leaves_);
        const auto [least, greatest] = nodes_[node];
        if (begin >= end || greatest < binding.begin || least >= binding.end) return;
        if (least >= binding.begin && greatest < binding.end) {
            extend(parts, {begin, end, residence.storage});
        } else {
            select(binding, residence, parts, 2 * node);
            select(binding, residence, parts, 2 * node + 1);
        }
    }

private:
    struct Steps {
        std::uint32_t least = UINT32_MAX;
        std::uint32_t greatest = 0;
    };

    std::uint32_t leaves_;
    std::vector<Steps> nodes_;
};

void place_bindings(const Function& function, const Layout& layout, const Whereabouts& whereabouts,
                    isa::DebugInfo& debug) {
    const std::uint32_t word_count = layout.block_starts.back();
    const StepTree steps(std::span(layout.words).first(word_count));
    for (const Binding& binding : function.bindings) {
        std::vector<Residence> residences;
        for (const Residence& residence : whereabouts.residences_of(binding.value, word_count))
            steps.select(binding, residence, residences);
        for (const Residence& residence : residences) {
            switch (binding.subject) {
                case Binding::Subject::variable:
                    debug.variables[binding.variable].pieces.push_back({binding.offset, binding.size, residence});
                    break;
                case Binding::Subject::tiles_left:
                    debug.tiles_left.push_back(residence);
                    break;
                case Binding::Subject::tiles_after:
                    debug.tiles_after.push_back(residence);
                    break;
                case Binding::Subject::active_lanes:
                    debug.active_lanes.push_back(residence);
                    break;
            }
        }
    }
    std::ranges::sort(debug.active_lanes, {}, &Residence::begin);
}

/// Finds what `arrive` was lowered to: the one wait that is not a move.
void note_barrier(const Function& function, const Instruction& operation, std::uint32_t word, isa::DebugInfo& debug) {
    const auto& [wait, mask] = operation.operands;
    if (operation.opcode != Opcode::bit_or || wait != Operand::of(Port::store_wait)) return;
    const isa::Storage every_lane{isa::Storage::Kind::constant, all_ones.number};
    debug.barriers.push_back(
        {word, word + 1, mask.location.is_register() ? storage_of(function, mask.location) : every_lane});
}

}  // namespace

void describe_code(const Function& function, const Layout& layout, isa::Variant& variant) {
    isa::DebugInfo& debug = variant.debug;
    for (const Word& word : layout.words) {
        if (std::ranges::any_of(word.operations, &Instruction::fills_slot)) debug.spills.push_back(debug.lines.size());
        for (const Instruction& operation : word.operations)
            note_barrier(function, operation, debug.lines.size(), debug);
        debug.lines.push_back(word.origin.line);
    }

    if (variant.takes_turns)
        debug.turn = {{layout.block_starts.front(), layout.block_starts.back(), storage_of(function, turn_register)}};

    const std::vector<Tenancy> tenancies = trace_occupancy(function, layout);
    variant.peak_registers = count_peak_registers(tenancies, layout.words.size());
    const Whereabouts whereabouts(function, tenancies);
    debug.live_ranges = whereabouts.live_ranges();
    place_bindings(function, layout, whereabouts, debug);
}

}  // namespace qpulab::emit
