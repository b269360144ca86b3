#include "compiler/select/access_groups.h"

#include <fmt/core.h>
#include <llvm/Analysis/ScalarEvolution.h>
#include <llvm/IR/Instructions.h>

#include <algorithm>
#include <numeric>
#include <span>

#include "compiler/frontend/frontend.h"
#include "compiler/middle/polynomial.h"
#include "compiler/select/lane_transposes.h"
#include "compiler/select/unit_costs.h"
#include "compiler/select/vpm_rows.h"

namespace qpulab::select {
namespace {

using middle::Polynomial;

/// Bounds the work for each access in a very long block.
constexpr std::size_t furthest_move = 128;

/// Whether `value` can be worked out ahead of `place`, which is in the same block as its user.
bool can_compute_before(const llvm::Value* value, const llvm::Instruction& place, int depth = 0) {
    constexpr int deepest = 8;
    const auto* instruction = llvm::dyn_cast<llvm::Instruction>(value);
    if (instruction == nullptr || instruction->getParent() != place.getParent() || instruction->comesBefore(&place))
        return true;
    return depth < deepest && !instruction->mayReadOrWriteMemory() &&
           llvm::all_of(
               instruction->operands(),
               [&](const llvm::Value* operand) { return can_compute_before(operand, place, depth + 1); });
}

/// Groups the events of one block. An index is a place among them.
class BlockGrouper {
public:
    BlockGrouper(const KernelFacts& facts, std::span<const MemoryEvent> events, const LoadSet& tmu_loads,
                 const GroupingLimits& limits, mir::Remarks& remarks, mir::Remarks& transposes, AccessGroups& groups)
        : facts_(facts),
          events_(events),
          tmu_loads_(tmu_loads),
          limits_(limits),
          remarks_(remarks),
          transposes_(transposes),
          groups_(groups),
          done_at_(events.size()) {
        std::iota(done_at_.begin(), done_at_.end(), 0);
    }

    void run() {
        // Loads come second, so that they see where the stores have gone.
        for (const bool loads : {false, true}) {
            for (Indices& family : families(loads, true)) group_rows(family);
            for (Indices& family : families(loads, false)) group_adjacent(family);
        }
    }

private:
    using Indices = std::vector<std::size_t>;

    [[nodiscard]] bool is_candidate(const MemoryEvent& event, bool loads) const {
        // The words of a private array are a row apart, and a by-value struct is read from the uniforms.
        const unsigned space = event.footprint.address_space;
        return event.is_plain() && event.is_load() == loads && space != frontend::private_space &&
               !(limits_.skips_local_memory && space == frontend::local_space);
    }

    /// Accesses of one size to one object, in the order of the code. No place comes twice in a family.
    [[nodiscard]] std::vector<Indices> families(bool loads, bool contiguous) const {
        std::vector<Indices> found;
        std::map<std::tuple<const void*, std::uint32_t, bool>, std::size_t> open;
        for (std::size_t index = 0; index < events_.size(); ++index) {
            const MemoryEvent& event = events_[index];
            if (!is_candidate(event, loads) || event.is_contiguous() != contiguous) continue;
            const Footprint& footprint = event.footprint;
            const bool is_cached = tmu_loads_.contains(event.instruction);
            if (is_cached && (contiguous || event.shape.is_uniform())) continue;
            const void* name = contiguous ? static_cast<const void*>(footprint.objects.front()) : footprint.base;
            const auto [entry, is_new] = open.try_emplace({name, footprint.size, is_cached}, found.size());
            const auto repeats = [&](std::size_t other) {
                return events_[other].footprint.base == footprint.base &&
                       events_[other].footprint.offset == footprint.offset;
            };
            if (is_new || index - found[entry->second].front() > furthest_move ||
                llvm::any_of(found[entry->second], repeats)) {
                entry->second = found.size();
                found.emplace_back();
            }
            found[entry->second].push_back(index);
        }
        return found;
    }

    [[nodiscard]] std::size_t leader_of(const Indices& members) const {
        return events_[members.front()].is_load() ? std::ranges::min(members) : std::ranges::max(members);
    }

    /// Whether all can be done at their leader's place. If not, it says what is in the way.
    bool can_gather(const Indices& members) {
        const std::size_t leader = leader_of(members);
        const auto [first, last] = std::ranges::minmax(members);
        for (std::size_t other = first - std::min(first, furthest_move); other < last; ++other) {
            const MemoryEvent& obstacle = events_[other];
            if (llvm::is_contained(members, other)) continue;
            for (const std::size_t member : members) {
                const MemoryEvent& moved = events_[member];
                if (done_at_[other] <= std::min(member, leader) || done_at_[other] >= std::max(member, leader))
                    continue;
                if (!obstacle.is_plain()) return false;
                if ((obstacle.is_load() && moved.is_load()) || !obstacle.footprint.may_share_object(moved.footprint) ||
                    obstacle.footprint.lies_beside(moved.footprint)) {
                    continue;
                }
                remarks_.add(facts_.origin_of(moved), fmt::format("not combined: line {} may touch the same bytes",
                                                                  facts_.origin_of(obstacle).line.line));
                return false;
            }
        }
        return true;
    }

    /// Takes neighbours in the code only, so that stores which may overlap keep their order.
    void group_rows(const Indices& family) {
        if (family.size() < 2) return;
        for (const std::size_t index : family) {
            addresses_.emplace(index, *facts_.evolution.getSCEV(accessed_pointer(*events_[index].instruction)));
        }
        for (std::span rest(family); rest.size() > 1;) {
            std::size_t count = std::min<std::size_t>(rest.size(), limits_.own_rows);
            while (count > 1 && !try_rows({rest.begin(), rest.begin() + static_cast<std::ptrdiff_t>(count)})) --count;
            rest = rest.subspan(count);
        }
    }

    bool try_rows(Indices members) {
        const auto step = [&](std::size_t row) {
            return addresses_.at(members[row + 1]) - addresses_.at(members[row]);
        };
        const auto is_regular = [&] {
            const Polynomial pitch = step(0);
            for (std::size_t row = 1; row + 1 < members.size(); ++row) {
                if (step(row) != pitch) return false;
            }
            return !pitch.looks_negative();
        };
        while (!is_regular()) {
            if (!std::ranges::next_permutation(members).found) return false;
        }
        const llvm::Instruction& leader = *events_[leader_of(members)].instruction;
        const auto has_address = [&](std::size_t member) {
            return can_compute_before(accessed_pointer(*events_[member].instruction), leader);
        };
        if (!llvm::all_of(members, has_address) || !can_gather(members)) return false;
        record(members, {.layout = AccessGroup::Layout::rows, .pitch = step(0).constant()});
        return true;
    }

    void group_adjacent(Indices& family) {
        std::ranges::sort(
            family, {}, [&](std::size_t index) { return static_cast<std::int32_t>(events_[index].footprint.offset); });
        const MemoryEvent& model = events_[family.front()];
        const std::uint32_t size = model.footprint.size;
        // One row holds the words that all lanes share. Words of their own come in a row for each lane.
        const bool takes_one_row = model.is_load() && model.shape.is_uniform();
        const bool is_cached = tmu_loads_.contains(model.instruction);
        const bool has_room = takes_one_row || is_cached || limits_.has_shared_block;
        if (model.is_load() && (size != 4 || !has_room)) return;
        const std::uint32_t most_words = has_room ? isa::lane_count : limits_.own_rows;

        Indices members;
        for (const std::size_t index : family) {
            const bool follows = !members.empty() && members.size() * size < 4 * most_words &&
                                 events_[index].footprint.offset == events_[members.back()].footprint.offset + size;
            members.push_back(index);
            if (members.size() == 1 || (follows && can_gather(members))) continue;
            members.pop_back();
            close_adjacent(std::exchange(members, {index}));
        }
        close_adjacent(members);
    }

    void close_adjacent(const Indices& members) {
        const MemoryEvent& first = events_[members.front()];
        const std::uint32_t bytes = members.size() * first.footprint.size;
        const bool needs_block = first.is_load() ? !first.shape.is_uniform() : bytes > 4 * limits_.own_rows;
        // Even a lone word gains from the block, if the lanes' words are a fixed way apart.
        if (members.size() == 1 && (!needs_block || first.shape.kind > Shape::Kind::scaled)) return;
        if (tmu_loads_.contains(first.instruction) && !is_cheaper_by_dma(first, members.size())) {
            transpose_lookups(members);
            return;
        }
        const bool is_transposed = first.is_store() && !needs_block && gains_as_rows(first, bytes);
        record(members, {.uses_shared_block = needs_block, .is_transposed = is_transposed});
    }

    /// Whether a unit that is busy for so long for each QPU in turn holds up the code round an event.
    [[nodiscard]] bool holds_up(const MemoryEvent& event, double clocks) const {
        return clocks > costs::instruction * facts_.work_in(facts_.order.loop_of(event.place));
    }

    bool gains_as_rows(const MemoryEvent& store, std::uint32_t bytes) {
        const bool may_be_dense = store.shape == Shape::affine(bytes) || store.shape == Shape::irregular();
        if (!limits_.may_transpose || !may_be_dense || !can_interleave(bytes)) return false;
        // One word for each lane is a row already.
        const bool gains =
            bytes == 4 || holds_up(store, costs::dma_store(isa::lane_count, bytes) * facts_.expected_qpus());
        transposes_.add(facts_.origin_of(store),
                        gains ? fmt::format("{} bytes of each work-item are stored as whole rows", bytes)
                              : "not transposed: the work between stores takes longer than they do");
        return gains;
    }

    void transpose_lookups(const Indices& members) {
        const MemoryEvent& first = events_[members.front()];
        const bool has_own_lines = !first.shape.has_known_stride() || first.shape.stride >= costs::line_bytes;
        if (!limits_.may_transpose || members.size() < 2 || !has_own_lines) return;
        // A QPU seldom has other work to hide slow lookups behind, unless they are a small part of its time.
        if (!holds_up(first, 6 * costs::tmu_lookup(costs::line_bytes) * static_cast<double>(members.size()))) {
            transposes_.add(facts_.origin_of(first), "not transposed: the lookups are a small part of the work");
            return;
        }
        transposes_.add(facts_.origin_of(first),
                        fmt::format("neighbouring lanes look up {} adjacent words for one another", members.size()));
        for (auto next = members.begin(); members.end() - next > 1;) {
            const Indices part(next, next + (members.end() - next < 4 ? 2 : 4));
            if (can_gather(part)) record(part, {.is_transposed = true});
            next += std::ssize(part);
        }
    }

    bool is_cheaper_by_dma(const MemoryEvent& first, std::uint32_t words) {
        if (!limits_.may_leave_tmu || first.shape.kind != Shape::Kind::affine || first.shape.stride > max_load_pitch)
            return false;
        constexpr std::uint32_t instructions_under_mutex = 12;
        const double by_tmu = words * costs::tmu_lookup(first.shape.stride, limits_.may_transpose && words > 1) /
                              std::min(costs::tmus, 2 * facts_.expected_qpus());
        const double by_dma =
            costs::dma_load(isa::lane_count, 4 * words) + costs::instruction * (words + instructions_under_mutex);
        if (words > 1 || by_dma < by_tmu) {
            remarks_.add(facts_.origin_of(first),
                         fmt::format("loaded by {}: about {:.0f} clocks through the TMUs, and {:.0f} by DMA",
                                     by_dma < by_tmu ? "DMA" : "TMU", by_tmu, by_dma));
        }
        return by_dma < by_tmu;
    }

    void record(const Indices& members, AccessGroup group) {
        const std::size_t leader = leader_of(members);
        group.leader = events_[leader].instruction;
        for (const std::size_t member : members) {
            group.members.push_back(events_[member].instruction);
            done_at_[member] = leader;
        }
        const auto shared = std::make_shared<const AccessGroup>(std::move(group));
        for (const llvm::Instruction* member : shared->members) groups_[member] = shared;
        if (members.size() == 1 || (shared->is_transposed && events_[leader].is_load())) return;
        const bool may_not_fit = shared->layout == AccessGroup::Layout::rows && !shared->pitch;
        remarks_.add(
            facts_.origin_of(events_[leader]),
            fmt::format("{} {} share one transfer{}", members.size(), events_[leader].is_load() ? "loads" : "stores",
                        may_not_fit ? ", if the pitch fits when the kernel runs" : ""));
    }

    const KernelFacts& facts_;
    std::span<const MemoryEvent> events_;
    const LoadSet& tmu_loads_;
    const GroupingLimits& limits_;
    mir::Remarks& remarks_;
    mir::Remarks& transposes_;
    AccessGroups& groups_;
    std::vector<std::size_t> done_at_;  ///< For each event, its own index or its leader's.
    std::map<std::size_t, Polynomial> addresses_;
};

}  // namespace

AccessGroups group_accesses(const KernelFacts& facts, const LoadSet& tmu_loads, const GroupingLimits& limits,
                            mir::Remarks& remarks, mir::Remarks& transposes) {
    AccessGroups groups;
    for (std::span rest(facts.events()); !rest.empty();) {
        const auto end = std::ranges::upper_bound(rest, rest.front().place, {}, &MemoryEvent::place);
        BlockGrouper(facts, {rest.begin(), end}, tmu_loads, limits, remarks, transposes, groups).run();
        rest = {end, rest.end()};
    }
    return groups;
}

}  // namespace qpulab::select
