#include "compiler/emit/debug_info.h"

#include <algorithm>
#include <bit>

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

void count_registers(std::span<const Occupant> occupants, isa::RegisterCounts& peak) {
    const auto live_in = [&](Location::Kind kind) -> std::uint32_t {
        return std::ranges::count_if(occupants, [&](const Occupant& occupant) {
            return occupant.is_live && occupant.location.kind == kind && occupant.location != r4 &&
                   occupant.location != r5;
        });
    };
    peak = {std::max(peak.a, live_in(Location::Kind::file_a)), std::max(peak.b, live_in(Location::Kind::file_b)),
            std::max(peak.accumulators, live_in(Location::Kind::accumulator))};
}

/// Where each value is, word by word.
class Whereabouts {
public:
    explicit Whereabouts(const Function& function)
        : function_(function), ranges_(function.value_count), readable_(function.value_count) {}

    void record(std::uint32_t word, std::span<const Occupant> occupants) {
        last_segments_.resize(occupants.size());
        for (std::size_t index = 0; index < occupants.size(); ++index) {
            const Occupant& occupant = occupants[index];
            if (occupant.value == Occupant::nameless) continue;
            const isa::Storage storage = storage_of(function_, occupant.location);
            // A dead value can still be read until something overwrites it.
            std::vector<Residence>& readable = readable_[occupant.value];
            if (readable.empty() || readable.back().end <= word) extend(readable, {word, word + 1, storage});
            if (occupant.is_live) extend_range(occupant, {word, word + 1, storage}, last_segments_[index]);
        }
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
    void extend_range(const Occupant& occupant, const Residence& now, std::size_t& last_segment) {
        std::vector<isa::LiveRange::Segment>& segments = ranges_[occupant.value];
        if (last_segment < segments.size()) {
            auto& [residence, only_for_masks] = segments[last_segment];
            if (residence.end == now.begin && residence.storage == now.storage &&
                only_for_masks == occupant.only_for_masks) {
                residence.end = now.end;
                return;
            }
        }
        last_segment = segments.size();
        segments.push_back({now, occupant.only_for_masks});
    }

    const Function& function_;
    std::vector<std::vector<isa::LiveRange::Segment>> ranges_;
    std::vector<std::vector<Residence>> readable_;
    std::vector<std::size_t> last_segments_;  ///< For each location, among the segments of the value in it.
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

    Whereabouts whereabouts(function);
    isa::RegisterCounts& peak = variant.peak_registers.emplace();
    trace_occupancy(function, layout, [&](std::uint32_t word, std::span<const Occupant> occupants) {
        whereabouts.record(word, occupants);
        count_registers(occupants, peak);
    });
    debug.live_ranges = whereabouts.live_ranges();
    place_bindings(function, layout, whereabouts, debug);
}

}  // namespace qpulab::emit
