#include "compiler/emit/occupancy.h"

// Worked out from the final code alone, so that no earlier pass has to keep it up to date.

#include <algorithm>
#include <ranges>

#include "compiler/emit/hazards.h"
#include "compiler/mir/control_flow.h"
#include "compiler/mir/machine.h"

namespace qpulab::emit {
namespace {

using namespace mir;

constexpr std::uint32_t first_of_a = r5.index + 1;
constexpr std::uint32_t first_of_b = first_of_a + isa::file_registers;
constexpr std::uint32_t first_slot = first_of_b + isa::file_registers;

std::uint32_t index_of(Location location) {
    if (location.is_accumulator()) return location.index;
    if (location.is_slot()) return first_slot + location.index;
    return (location.kind == Location::Kind::file_a ? first_of_a : first_of_b) + location.index;
}

Location location_at(std::uint32_t index) {
    if (index >= first_slot) return Location::slot(index - first_slot);
    if (index >= first_of_b) return Location::file_b(index - first_of_b);
    return index >= first_of_a ? Location::file_a(index - first_of_a) : Location::accumulator(index);
}

ValueId name_of(const Operand& operand) { return operand.is_value() ? operand.number : Occupant::nameless; }

Operand written_by(const Instruction& operation) {
    if (operation.fills_slot()) return operation.slot;
    if (starts_special_function(operation)) return Operand::fixed(r4);
    return operation.result.location.is_register() ? operation.result : Operand{};
}

/// For every location: whether it is live, and the name by which it is next read.
using Demand = std::vector<Occupant>;

void step_back(Bundle operations, Demand& demand) {
    for (const Instruction& operation : operations) {
        if (const Operand written = written_by(operation); written.exists()) {
            demand[index_of(written.location)] = {written.location};
        }
    }
    for (const Instruction& operation : operations) {
        const auto read = [&](const Operand& operand) {
            if (!operand.location.is_register() && !operand.location.is_slot()) return;
            Occupant& occupant = demand[index_of(operand.location)];
            const bool for_masks = &operand == &operation.kept && operation.is_masked;
            occupant = {operand.location, name_of(operand), true,
                        for_masks && (!occupant.is_live || occupant.only_for_masks)};
        };
        for_each_use(operation, read);
        if (!operation.fills_slot()) read(operation.slot);
    }
}

/// In ascending order.
std::vector<std::uint32_t> locations_touched_by(Bundle operations) {
    std::vector<std::uint32_t> indices;
    const auto add = [&](const Operand& operand) {
        if (operand.location.is_register() || operand.location.is_slot()) indices.push_back(index_of(operand.location));
    };
    for (const Instruction& operation : operations) {
        add(written_by(operation));
        add(operation.slot);
        for_each_use(operation, add);
        if (operation.opcode == Opcode::switch_turn) indices.insert(indices.end(), {scratch.index, r4.index, r5.index});
    }
    std::ranges::sort(indices);
    return indices;
}

class Tracer {
public:
    Tracer(const Function& function, const Layout& layout) : function_(function), layout_(layout), flow_(function) {
        std::uint32_t location_count = first_slot;
        for (const Word& word : layout.words) {
            for (const Instruction& operation : word.operations) {
                if (operation.slot.exists())
                    location_count = std::max(location_count, index_of(operation.slot.location) + 1);
            }
        }
        for (std::uint32_t index = 0; index < location_count; ++index) nothing_.push_back({location_at(index)});
        demand_at_start_.assign(function.blocks.size(), nothing_);
        names_at_end_.resize(function.blocks.size());
        find_demand();
        find_names();
        find_written();
    }

    std::vector<Tenancy> run() && {
        current_.assign(nothing_.size(), vacant);
        for (BlockId block = 0; block < function_.blocks.size(); ++block) trace_block(block);
        for (const Occupant& nobody : nothing_) move_in(nobody, layout_.block_starts.back());
        return std::move(tenancies_);
    }

private:
    static constexpr std::size_t vacant = SIZE_MAX;

    void move_in(const Occupant& occupant, std::uint32_t word) {
        std::size_t& current = current_[index_of(occupant.location)];
        if (current != vacant) {
            if (tenancies_[current].occupant == occupant) return;
            tenancies_[current].end = word;
        }
        current = occupant.is_live || occupant.value != Occupant::nameless ? tenancies_.size() : vacant;
        if (current != vacant) tenancies_.push_back({occupant, word});
    }

    // There can be hundreds of spill slots, so within a block only the locations that a word touches are looked at.
    void trace_block(BlockId block) {
        const std::span<const Word> words = words_of(block);
        if (words.empty()) return;
        Demand demand = demand_at_end(block);
        std::vector<Demand> changes_after(words.size());
        for (std::size_t word = words.size(); word-- > 0;) {
            for (const std::uint32_t index : locations_touched_by(words[word].operations))
                changes_after[word].push_back(demand[index]);
            step_back(words[word].operations, demand);
        }
        Names names = names_at_start(block);
        Written written = written_at_start_[block];
        for (std::size_t word = 0; word < words.size(); ++word) {
            for (Occupant occupant : word == 0 ? demand : changes_after[word - 1]) {
                const std::uint32_t index = index_of(occupant.location);
                if (names[index] != Occupant::nameless) occupant.value = names[index];
                move_in(written[index] != 0 ? occupant : nothing_[index], layout_.block_starts[block] + word);
            }
            step_forward(words[word].operations, names);
            note_writes(words[word].operations, written);
        }
    }

    /// For every location, the value that was last written to it.
    using Names = std::vector<ValueId>;

    /// For every location, whether any path has written it. A masked write keeps what its other lanes held, even if
    /// that is nothing yet.
    using Written = std::vector<std::uint8_t>;

    static void note_writes(Bundle operations, Written& written) {
        for (const Instruction& operation : operations) {
            if (const Operand result = written_by(operation); result.exists()) written[index_of(result.location)] = 1;
        }
    }

    void find_written() {
        written_at_start_.assign(function_.blocks.size(), Written(nothing_.size()));
        for (bool changed = true; changed;) {
            changed = false;
            for (const BlockId block : flow_.order()) {
                Written written = written_at_start_[block];
                for (const Word& word : words_of(block)) note_writes(word.operations, written);
                for (const BlockId successor : function_.blocks[block].successors) {
                    Written& there = written_at_start_[successor];
                    if (there == written) continue;
                    for (std::size_t index = 0; index < written.size(); ++index) {
                        changed |= written[index] > there[index];
                        there[index] |= written[index];
                    }
                }
            }
        }
    }

    [[nodiscard]] std::span<const Word> words_of(BlockId block) const {
        const std::vector<std::uint32_t>& starts = layout_.block_starts;
        return std::span(layout_.words).subspan(starts[block], starts[block + 1] - starts[block]);
    }

    [[nodiscard]] Demand demand_at_end(BlockId block) const {
        const std::vector<BlockId>& successors = function_.blocks[block].successors;
        Demand demand = successors.empty() ? nothing_ : demand_at_start_[successors.front()];
        for (const BlockId successor : successors | std::views::drop(1)) {
            for (std::size_t index = 0; index < demand.size(); ++index) {
                const Occupant& wanted = demand_at_start_[successor][index];
                Occupant& known = demand[index];
                if (wanted.is_live && (!known.is_live || known.only_for_masks)) known = wanted;
            }
        }
        return demand;
    }

    void find_demand() {
        const auto lives = [](const Occupant& occupant) {
            return std::pair(occupant.is_live, occupant.only_for_masks);
        };
        for (bool changed = true; changed;) {
            changed = false;
            for (const BlockId block : flow_.order() | std::views::reverse) {
                Demand demand = demand_at_end(block);
                for (const Word& word : words_of(block) | std::views::reverse) step_back(word.operations, demand);
                changed |= !std::ranges::equal(demand, demand_at_start_[block], {}, lives, lives);
                demand_at_start_[block] = std::move(demand);
            }
        }
    }

    static void step_forward(Bundle operations, Names& names) {
        for (const Instruction& operation : operations) {
            if (const Operand written = written_by(operation); written.exists())
                names[index_of(written.location)] = name_of(written);
            if (operation.opcode == Opcode::switch_turn)
                std::fill(&names[index_of(scratch)], &names[first_of_a], Occupant::nameless);
        }
    }

    /// Where paths bring different values to a location it was a phi's, whose name only its readers still know.
    Names names_at_start(BlockId block) {
        Names names;
        for (const BlockId predecessor : flow_.predecessors(block)) {
            const Names& arriving = names_at_end_[predecessor];
            if (names.empty()) names = arriving;
            if (names == arriving) continue;
            for (std::size_t index = 0; index < arriving.size(); ++index) {
                if (arriving[index] != names[index]) is_contested_[block][index] = true;
            }
        }
        names.resize(nothing_.size(), Occupant::nameless);
        for (std::size_t index = 0; index < names.size(); ++index) {
            if (is_contested_[block][index]) names[index] = demand_at_start_[block][index].value;
        }
        return names;
    }

    void find_names() {
        is_contested_.assign(function_.blocks.size(), std::vector<bool>(nothing_.size()));
        for (bool changed = true; changed;) {
            changed = false;
            for (const BlockId block : flow_.order()) {
                Names names = names_at_start(block);
                for (const Word& word : words_of(block)) step_forward(word.operations, names);
                changed |= names != names_at_end_[block];
                names_at_end_[block] = std::move(names);
            }
        }
    }

    const Function& function_;
    const Layout& layout_;
    ControlFlow flow_;
    Demand nothing_;
    std::vector<Demand> demand_at_start_;
    std::vector<Names> names_at_end_;
    std::vector<std::vector<bool>> is_contested_;
    std::vector<Written> written_at_start_;
    std::vector<Tenancy> tenancies_;
    std::vector<std::size_t> current_;  ///< For each location, among `tenancies_`.
};

}  // namespace

std::vector<Tenancy> trace_occupancy(const Function& function, const Layout& layout) {
    return Tracer(function, layout).run();
}

}  // namespace qpulab::emit
