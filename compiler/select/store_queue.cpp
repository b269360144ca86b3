#include "compiler/select/store_queue.h"

#include <fmt/core.h>
#include <llvm/IR/Instructions.h>

#include <algorithm>
#include <utility>

#include "compiler/frontend/frontend.h"
#include "compiler/select/unit_costs.h"

namespace qpulab::select {
namespace {

using namespace mir;

/// The lanes of a row that may wait: those of the tile if they are always the same, and otherwise all.
LaneMask full_row(const LaneMask& tile) {
    return tile.count.is_constant() ? tile : LaneMask{all_ones, Operand::constant(isa::lane_count)};
}

bool is_bound_by_stores(const KernelFacts& facts, const llvm::Loop* loop) {
    constexpr double instructions_to_queue = 14;
    double engine = 0;
    double qpu = costs::instruction * facts.work_in(loop);
    for (const MemoryEvent& event : facts.events()) {
        if (!event.is_store() || facts.order.loop_of(event.place) != loop) continue;
        engine += costs::dma_store(1, isa::lane_count * event.footprint.size) * facts.expected_qpus();
        qpu += costs::instruction * instructions_to_queue;
    }
    return engine > qpu;
}

/// Fills in the observers, unless one would empty the queue in every pass or they would take too much code.
bool find_observers(const KernelFacts& facts, const LoadSet& cacheable_loads, const AccessGroups& groups,
                    const MemoryEvent& store, QueuedStore& plan, Remarks& remarks) {
    constexpr std::size_t most_observers = 4;
    const llvm::Loop* loop = facts.order.loop_of(store.place);
    for (const MemoryEvent& other : facts.events()) {
        const auto group = groups.lookup(other.instruction);
        if (&other == &store || (group && group->leader == store.instruction) ||
            cacheable_loads.contains(other.instruction) ||
            (other.is_plain() && !other.footprint.may_share_object(store.footprint))) {
            continue;
        }
        if (loop == nullptr || loop->contains(other.instruction) || plan.observers.size() == most_observers) {
            remarks.add(facts.origin_of(store), fmt::format("not batched: line {} needs each row to be in memory",
                                                            facts.origin_of(other).line.line));
            return false;
        }
        plan.observers.insert(other.instruction);
    }
    return true;
}

}  // namespace

std::vector<QueuedStore> choose_queued_stores(const KernelFacts& facts, const LoadSet& cacheable_loads,
                                              const AccessGroups& groups, std::uint32_t rows, Remarks& remarks) {
    // Each has at least two rows, and beyond the rows given each one more leaves room for fewer QPUs.
    constexpr std::uint32_t most_members = 4;
    std::vector<QueuedStore> queued;
    std::uint32_t members = 0;
    llvm::DenseMap<const llvm::Loop*, bool> is_bound;
    for (const MemoryEvent& event : facts.events()) {
        if (!event.is_store() || !event.is_plain() || !event.is_contiguous() ||
            event.footprint.address_space != frontend::global_space)
            continue;
        const llvm::Loop* loop = facts.order.loop_of(event.place);
        QueuedStore plan{event.instruction, event.footprint.size};
        if (const auto group = groups.lookup(event.instruction)) {
            // In an inner loop, one member might overwrite what another stored for the same work-item a pass before.
            if (group->leader != event.instruction || loop != nullptr ||
                group->pitch.value_or(UINT32_MAX) <= isa::VdwStride::max_gap)
                continue;
            plan.members = group->members.size();
        }
        if (!is_bound.contains(loop)) is_bound[loop] = is_bound_by_stores(facts, loop);
        if (!is_bound[loop]) {
            remarks.add(facts.origin_of(event), "not batched: the work between stores takes longer than they do");
        } else if (members + plan.members > most_members) {
            remarks.add(facts.origin_of(event), "not batched: other stores have the VPM rows");
        } else if (find_observers(facts, cacheable_loads, groups, event, plan, remarks)) {
            members += plan.members;
            queued.push_back(std::move(plan));
        }
    }
    for (QueuedStore& plan : queued) {
        plan.passes = std::max<std::uint32_t>(2, rows / members);
        plan.line = facts.sources.origin_of(*plan.store).line;
        remarks.add(facts.sources.origin_of(*plan.store),
                    fmt::format("the rows of up to {} iterations share one transfer", plan.passes));
    }
    return queued;
}

StoreQueue::StoreQueue(Builder& builder, const QueuedStore& plan, const VpmRows& rows)
    : builder_(builder),
      plan_(plan),
      rows_(rows),
      waiting_(builder.new_variable(zero)),
      last_address_(builder.new_variable(zero)),
      pitch_(builder.new_variable(Operand::constant(isa::vpm_row_bytes))),
      spacing_(plan.members == 1 ? zero : builder.new_variable(Operand::constant(0x80000000))) {
    rows.reserve(plan.members * plan.passes);
}

void StoreQueue::push(const Rows& rows, std::span<const Operand> values, const LaneMask& mask, const LaneMask& tile) {
    const BlockId out_of_step = builder_.new_block();
    const BlockId new_pitch = builder_.new_block();
    const BlockId at_once = builder_.new_block();
    const BlockId append = builder_.new_block();
    const BlockId full = builder_.new_block();
    const BlockId done = builder_.new_block();
    const Operand step = builder_.sub(rows.first.address, last_address_);
    const Operand missing = builder_.compute(Opcode::bit_xor, mask.lanes, full_row(tile).lanes);
    const Operand moved = builder_.compute(Opcode::bit_xor, rows.pitch, spacing_);
    const Operand changes = builder_.compute(Opcode::bit_or, builder_.compute(Opcode::bit_xor, step, pitch_), moved);
    builder_.branch_if_any({Opcode::bit_or, changes, missing}, out_of_step, append);

    builder_.begin(out_of_step);
    builder_.mark_cold([&] {
        const std::uint32_t widest = isa::VdwStride::max_gap + full_row(tile).count.number * plan_.size;
        const Test is_near = Test::below(rows.pitch, Operand::constant(plan_.members == 1 ? 0 : widest + 1));
        builder_.branch_if_any(Test::is_set(builder_.select(is_near, all_ones, missing)), at_once, new_pitch);
        builder_.begin(at_once);
        flush(tile);
        MemoryAccess(builder_, mask, rows_).store(rows, values);
        builder_.jump(done);
        builder_.begin(new_pitch);
        change_pitch(builder_.compute(Opcode::broadcast, step), rows.pitch, tile);
        builder_.jump(append);
    });

    builder_.begin(append);
    std::vector<Operand> setups;
    setups.reserve(values.size());
    for (std::uint32_t member = 0; member < values.size(); ++member)
        setups.push_back(rows_.row_setup(builder_.add(waiting_, member * plan_.passes), plan_.size));
    builder_.assign(last_address_, rows.first.address);
    builder_.assign(waiting_, builder_.add(waiting_, 1));
    builder_.perform(Opcode::wait_store);
    for (const auto& [setup, value] : llvm::zip(setups, values)) builder_.perform(Opcode::vpm_write, setup, value);
    builder_.branch_if_any(Test::equal(waiting_, Operand::constant(plan_.passes)), full, done);
    builder_.begin(full);
    send(Operand::constant(plan_.passes), tile);
    builder_.jump(done);
    builder_.begin(done);
}

void StoreQueue::change_pitch(Operand pitch, Operand spacing, const LaneMask& tile) {
    const Operand gap = builder_.add(pitch, -full_row(tile).count.number * plan_.size);
    const Test fits = Test::below(gap, Operand::constant(isa::VdwStride::max_gap + 1));
    // A lone row has no pitch yet, and can take any.
    const Operand may_stay =
        builder_.select(Test::equal(spacing, spacing_), builder_.select(fits, Operand::constant(1), zero), zero);
    builder_.if_any(Test::below(may_stay, waiting_), [&] { send(waiting_, tile); });
    builder_.assign(pitch_, builder_.select(fits, pitch, pitch_));
    if (plan_.members > 1) builder_.assign(spacing_, spacing);
}

void StoreQueue::flush(const LaneMask& tile) {
    // A profile or a check should name the store, wherever its rows leave.
    const isa::SourceLine here = std::exchange(builder_.origin().line, plan_.line);
    builder_.if_any(Test::is_set(waiting_), [&] { send(waiting_, tile); });
    builder_.origin().line = here;
}

void StoreQueue::send(Operand passes, const LaneMask& tile) {
    const Operand lanes = full_row(tile).count;
    Operand address = builder_.sub(last_address_, builder_.compute(Opcode::mul24, pitch_, builder_.add(passes, -1)));
    rows_.set_store_gap(builder_.add(pitch_, -lanes.number * plan_.size));
    for (std::uint32_t member = 0; member < plan_.members; ++member) {
        if (member != 0) address = builder_.add(address, spacing_);
        rows_.store_rows({zero, lanes, address}, plan_.size, member * plan_.passes, passes);
    }
    builder_.assign(waiting_, zero);
}

}  // namespace qpulab::select
