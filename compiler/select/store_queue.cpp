#include "compiler/select/store_queue.h"

#include <fmt/core.h>
#include <llvm/IR/Instructions.h>

#include <algorithm>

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
bool find_observers(const KernelFacts& facts, const LoadSet& cacheable_loads, const MemoryEvent& store,
                    QueuedStore& plan, Remarks& remarks) {
    constexpr std::size_t most_observers = 4;
    const llvm::Loop* loop = facts.order.loop_of(store.place);
    for (const MemoryEvent& other : facts.events()) {
        if (&other == &store || cacheable_loads.contains(other.instruction) ||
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
    // Beyond the rows given, each one more leaves room for fewer QPUs.
    constexpr std::size_t most_queues = 3;
    std::vector<QueuedStore> queued;
    llvm::DenseMap<const llvm::Loop*, bool> is_bound;
    for (const MemoryEvent& event : facts.events()) {
        if (!event.is_store() || !event.is_plain() || !event.is_contiguous() || groups.contains(event.instruction) ||
            event.footprint.address_space != frontend::global_space || queued.size() == most_queues) {
            continue;
        }
        const llvm::Loop* loop = facts.order.loop_of(event.place);
        if (!is_bound.contains(loop)) is_bound[loop] = is_bound_by_stores(facts, loop);
        QueuedStore plan{event.instruction, event.footprint.size};
        if (!is_bound[loop]) {
            remarks.add(facts.origin_of(event), "not batched: the work between stores takes longer than they do");
        } else if (find_observers(facts, cacheable_loads, event, plan, remarks)) {
            queued.push_back(std::move(plan));
        }
    }
    for (QueuedStore& plan : queued) {
        plan.rows = std::max<std::uint32_t>(2, rows / queued.size());
        remarks.add(facts.sources.origin_of(*plan.store),
                    fmt::format("the rows of up to {} passes share one transfer", plan.rows));
    }
    return queued;
}

StoreQueue::StoreQueue(Builder& builder, const QueuedStore& plan, const VpmRows& rows)
    : builder_(builder),
      plan_(plan),
      rows_(rows),
      waiting_(builder.new_variable(zero)),
      last_address_(builder.new_variable(zero)),
      pitch_(builder.new_variable(Operand::constant(isa::vpm_row_bytes))) {
    rows.reserve(plan.rows);
}

void StoreQueue::push(const Access& access, Operand value, const LaneMask& mask, const LaneMask& tile) {
    const BlockId out_of_step = builder_.new_block();
    const BlockId new_pitch = builder_.new_block();
    const BlockId partial = builder_.new_block();
    const BlockId append = builder_.new_block();
    const BlockId full = builder_.new_block();
    const BlockId done = builder_.new_block();
    const LaneMask row = full_row(tile);
    const Operand step = builder_.sub(access.address, last_address_);
    const Operand missing = builder_.compute(Opcode::bit_xor, mask.lanes, row.lanes);
    builder_.branch_if_any(!Test::equal(builder_.compute(Opcode::bit_or, step, missing), pitch_), out_of_step, append);

    builder_.begin(out_of_step);
    builder_.mark_cold([&] {
        builder_.branch_if_any(Test::is_set(missing), partial, new_pitch);
        builder_.begin(partial);
        flush(tile);
        MemoryAccess(builder_, mask, rows_).store(access, std::array{value});
        builder_.jump(done);
        builder_.begin(new_pitch);
        change_pitch(builder_.compute(Opcode::broadcast, step), tile);
        builder_.jump(append);
    });

    builder_.begin(append);
    const Operand setup = rows_.row_setup(waiting_, plan_.size);
    builder_.assign(last_address_, access.address);
    builder_.assign(waiting_, builder_.add(waiting_, 1));
    builder_.perform(Opcode::wait_store);
    builder_.perform(Opcode::vpm_write, setup, value);
    builder_.branch_if_any(Test::equal(waiting_, Operand::constant(plan_.rows)), full, done);
    builder_.begin(full);
    send(Operand::constant(plan_.rows), tile);
    builder_.jump(done);
    builder_.begin(done);
}

void StoreQueue::change_pitch(Operand pitch, const LaneMask& tile) {
    const Operand gap = builder_.add(pitch, -full_row(tile).count.number * plan_.size);
    const Test fits = Test::below(gap, Operand::constant(isa::VdwStride::max_gap + 1));
    // A lone row has no pitch yet, and can take any.
    const Operand may_stay = builder_.select(fits, Operand::constant(1), zero);
    builder_.if_any(Test::below(may_stay, waiting_), [&] { send(waiting_, tile); }, [] {});
    builder_.assign(pitch_, builder_.select(fits, pitch, pitch_));
}

void StoreQueue::flush(const LaneMask& tile) {
    builder_.if_any(Test::is_set(waiting_), [&] { send(waiting_, tile); }, [] {});
}

void StoreQueue::send(Operand rows, const LaneMask& tile) {
    const Operand lanes = full_row(tile).count;
    const Operand first_address =
        builder_.sub(last_address_, builder_.compute(Opcode::mul24, pitch_, builder_.add(rows, -1)));
    rows_.set_store_gap(builder_.add(pitch_, -lanes.number * plan_.size));
    rows_.store_rows({zero, lanes, first_address}, plan_.size, 0, rows);
    builder_.assign(waiting_, zero);
}

}  // namespace qpulab::select
