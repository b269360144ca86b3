#include "compiler/select/memory_operations.h"

#include <llvm/IR/DataLayout.h>
#include <llvm/IR/Instructions.h>

#include <numeric>

#include "compiler/frontend/frontend.h"
#include "compiler/middle/primitives.h"

namespace qpulab::select {
namespace {

using namespace mir;

Extension extension_of(const llvm::Instruction& load) {
    return load.hasOneUser() && llvm::isa<llvm::SExtInst>(load.user_back()) ? Extension::sign : Extension::zero;
}

}  // namespace

HeldWrites::HeldWrites(Builder& builder, const MemoryPlan& plan) {
    for (const QueuedStore& store : plan.queued_stores) {
        queues.emplace_back(builder, store, VpmRows::own(builder, rows));
        rows += store.members * store.passes;
    }
    // A single word goes out through the first row, which by then is free.
    for (const DeferredAtomics& atomics : plan.deferred_atomics) {
        totals.emplace_back(builder, atomics, VpmRows::own(builder, atomics.table_rows == 0 ? 0 : rows));
        rows += atomics.table_rows;
    }
}

void HeldWrites::write_out(const LaneMask& tile) {
    for (StoreQueue& queue : queues) queue.flush(tile);
    for (const bool tables : {true, false}) {
        for (PartialTotals& total : totals) {
            if ((total.plan().table_rows != 0) == tables) total.finish();
        }
    }
}

bool MemoryOperations::select(const llvm::Instruction& instruction, const LaneMask& mask) {
    if (!instruction.mayReadOrWriteMemory()) return false;
    if (const auto group = plan_.groups.lookup(&instruction)) {
        if (group->leader == &instruction) select_group(*group, mask);
        return true;
    }
    flush_for(instruction);
    if (local_ != nullptr && (!llvm::isa<llvm::LoadInst>(instruction) || instruction.isVolatile()))
        local_->memory.forget_rows();
    const auto primitive = middle::called_primitive(instruction);
    if (llvm::isa<llvm::LoadInst>(instruction)) {
        select_load(instruction, mask);
    } else if (llvm::isa<llvm::StoreInst>(instruction)) {
        select_store(instruction, mask);
    } else if (const auto* atomic = llvm::dyn_cast<llvm::AtomicRMWInst>(&instruction)) {
        select_atomic(*atomic, updaters(mask));
    } else if (primitive == middle::Primitive::compare_exchange) {
        const Operand expected = values_[instruction.getOperand(1)];
        const Operand desired = values_[instruction.getOperand(2)];
        values_.define(instruction, update(instruction, updaters(mask), [&](Operand old) {
                           return builder_.select(Test::equal(old, expected), desired, old);
                       }));
    } else if (primitive == middle::Primitive::barrier) {
        tiles_.barrier(mask);
    } else if (primitive == middle::Primitive::fence) {
        builder_.perform(Opcode::wait_store);
    } else {
        return false;
    }
    return true;
}

void MemoryOperations::end_block(const llvm::BasicBlock& block) {
    if (local_ != nullptr) local_->memory.forget_rows();
    if (const auto start = plan_.stream.starts.find(&block); start != plan_.stream.starts.end())
        builder_.perform(Opcode::stream_seek, builder_.add(values_[start->second.pointer], start->second.offset));
}

/// A value that its block may not have come to yet.
Operand MemoryOperations::early(const llvm::Value* value) {
    const auto* instruction = llvm::dyn_cast<llvm::Instruction>(value);
    if (instruction != nullptr && !values_.find(value).exists()) {
        for (const llvm::Value* operand : instruction->operands()) {
            if (llvm::isa<llvm::Instruction>(operand)) early(operand);
        }
        values_.select(*instruction);
    }
    return values_[value];
}

// LLVM moves every constant offset out of its loop, though each then holds a register to save one addition. It is
// added again here, and `hoist-invariants`, which counts registers, decides.
Operand MemoryOperations::address_in(const llvm::Value* pointer) {
    const auto* step = llvm::dyn_cast<llvm::GetElementPtrInst>(pointer);
    if (step == nullptr || !step->hasAllConstantIndices()) return early(pointer);
    const Operand base = address_in(step->getPointerOperand());
    return builder_.add(base, values_[step->getOperand(1)]);
}

Access MemoryOperations::access_of(const llvm::Instruction& instruction) {
    const llvm::Value* pointer = accessed_pointer(instruction);
    Access access{address_in(pointer), divergence_.shape_of(pointer), accessed_bytes(instruction)};
    if (!is_private(pointer)) return access;

    const Operand own_column =
        builder_.add(builder_.shl(builder_.lane(), 2), builder_.uniform({isa::UniformKind::private_address}));
    const Operand offset = builder_.sub(access.address, Operand::constant(private_pointer_bias));
    const Operand in_word = access.size == 4 ? zero : builder_.bit_and(offset, 3);
    const Operand row = builder_.shl(builder_.sub(offset, in_word), 4);
    access.address = builder_.add(own_column, builder_.add(row, in_word));
    access.shape = access.shape.is_uniform() ? Shape::affine(4) : Shape::varying();
    return access;
}

Rows MemoryOperations::rows_of(const AccessGroup& group) {
    Rows rows{access_of(*group.members[0]), zero, std::vector<std::uint32_t>(group.members.size())};
    rows.pitch = group.pitch ? Operand::constant(*group.pitch)
                             : builder_.compute(Opcode::broadcast,
                                                builder_.sub(access_of(*group.members[1]).address, rows.first.address));
    std::iota(rows.order.begin(), rows.order.end(), 0);
    llvm::sort(rows.order,
               [&](std::uint32_t a, std::uint32_t b) { return group.members[a]->comesBefore(group.members[b]); });
    return rows;
}

bool MemoryOperations::is_in_vpm(const llvm::Instruction& instruction) const {
    return local_ != nullptr &&
           accessed_pointer(instruction)->getType()->getPointerAddressSpace() == frontend::local_space;
}

LocalAccess MemoryOperations::local_access_of(const llvm::Instruction& instruction) {
    const llvm::Value* pointer = accessed_pointer(instruction);
    llvm::APInt offset(32, 0);
    const llvm::Value* root = pointer->stripAndAccumulateConstantOffsets(instruction.getDataLayout(), offset, true);
    const LocalAccess local{access_of(instruction), local_->patterns.of(pointer), root,
                            static_cast<std::uint32_t>(offset.getZExtValue())};
    if (!local_->memory.is_direct(local, !llvm::isa<llvm::LoadInst>(instruction)))
        remarks_.local_in_vpm.add(builder_.origin(), "takes a loop: the lanes' addresses follow no simple pattern");
    return local;
}

// Lanes past the end of a small group have the address of its last work-item. While that is active they can keep it,
// and the TMU is spared a line.
LaneMask MemoryOperations::with_mirrors(const LaneMask& mask, const Access& access) {
    const LaneMask& tile = tiles_.mask();
    if (mask.is_prefix() || !tile.idle_lanes_mirror || !tile.count.is_constant() || tile.lanes == all_ones ||
        access.shape == Shape::varying())
        return mask;
    const Operand of_last = read_lane(builder_, mask.lanes, Operand::constant(tile.count.number - 1));
    return {builder_.select(Test::is_set(tile.lanes), mask.lanes, of_last)};
}

LaneMask MemoryOperations::updaters(const LaneMask& mask) {
    return plan_.runs_one_item ? first_lanes(builder_, 1) : mask;
}

MemoryAccess MemoryOperations::through_own_rows(const LaneMask& mask) {
    return {builder_, mask, VpmRows::own(builder_, held_.rows)};
}

StoreQueue* MemoryOperations::queue_for(const llvm::Instruction& store) {
    const auto queue =
        llvm::find_if(held_.queues, [&](const StoreQueue& other) { return other.plan().store == &store; });
    return queue == held_.queues.end() ? nullptr : &*queue;
}

void MemoryOperations::flush_for(const llvm::Instruction& instruction) {
    for (StoreQueue& queue : held_.queues) {
        if (queue.plan().observers.contains(&instruction)) queue.flush(tiles_.mask());
    }
}

void MemoryOperations::select_load(const llvm::Instruction& load, const LaneMask& mask) {
    if (const auto step = plan_.stream.steps.find(&load); step != plan_.stream.steps.end()) {
        select_streamed(load, step->second);
        return;
    }
    const Access access = access_of(load);
    const Extension extension = extension_of(load);
    MemoryAccess memory = through_own_rows(mask);
    if (const auto field = plan_.field_loads.find(&load); field != plan_.field_loads.end()) {
        const auto [kind, argument, offset] = field->second;
        const Operand word = builder_.uniform({kind, argument, offset & ~3U});
        values_.define(load, extract(builder_, word, Operand::constant(offset), access.size, extension));
    } else if (is_in_vpm(load)) {
        const Operand word = local_->memory.load(local_access_of(load), mask);
        values_.define(load, extract(builder_, word, access.address, access.size, extension));
    } else if (plan_.tmu_loads.contains(&load)) {
        if (memory.must_redirect_idle_lanes(access)) {
            remarks_.mirror_idle_lanes.add(builder_.origin(),
                                           "idle lanes are given another address: their own may be no good");
        }
        values_.define(load, through_own_rows(with_mirrors(mask, access)).load_by_tmu(access, extension));
    } else {
        if (!plan_.cacheable_loads.contains(&load))
            remarks_.selection.add(builder_.origin(),
                                   "loaded by DMA: the TMU's caches would not see a store that may reach it");
        values_.define(load, extract(builder_, memory.load(access), zero, access.size, extension));
    }
}

void MemoryOperations::select_streamed(const llvm::Instruction& load, const StreamStep& step) {
    if (step.seek) builder_.perform(Opcode::stream_seek, builder_.add(access_of(load).address, *step.seek));
    for (const llvm::Instruction* reader : step.words) {
        const Operand word = builder_.compute(Opcode::stream_read);
        if (reader != nullptr) values_.define(*reader, word);
    }
}

void MemoryOperations::select_store(const llvm::Instruction& store, const LaneMask& mask) {
    const Operand value = values_[store.getOperand(0)];
    if (is_in_vpm(store)) {
        local_->memory.store(local_access_of(store), value, mask);
        return;
    }
    const Access access = access_of(store);
    if (StoreQueue* queue = queue_for(store)) {
        queue->push({access}, std::array{value}, mask, tiles_.mask());
        return;
    }
    if (access.shape.kind > Shape::Kind::scaled)
        remarks_.selection.add(builder_.origin(), "scattered store: each run of adjacent lanes takes a transfer");
    through_own_rows(mask).store(access, std::array{value});
}

void MemoryOperations::select_group(const AccessGroup& group, const LaneMask& mask) {
    for (const llvm::Instruction* member : group.members) flush_for(*member);
    const bool is_in_rows = group.layout == AccessGroup::Layout::rows;
    const llvm::Instruction& leader = *group.leader;
    const bool loads = llvm::isa<llvm::LoadInst>(leader);
    // The lowest address may not have been worked out yet, but its distance from the leader's is known.
    Access access = access_of(leader);
    const auto before_leader = static_cast<std::uint32_t>(llvm::find(group.members, &leader) - group.members.begin());
    access.address = builder_.add(access.address, -before_leader * access.size);

    MemoryAccess memory = group.uses_shared_block ? MemoryAccess(builder_, mask, VpmRows::shared_block(builder_))
                                                  : through_own_rows(mask);
    std::vector<Operand> data;
    if (loads) {
        data = is_in_rows            ? memory.load(rows_of(group))
               : group.is_transposed ? memory.load_transposed_by_tmu(access, group.members.size())
                                     : memory.load_adjacent(access, group.members.size());
        for (const auto& [load, value] : llvm::zip(group.members, data))
            values_.define(*load, extract(builder_, value, zero, access.size, extension_of(*load)));
        return;
    }
    for (const llvm::Instruction* store : group.members) data.push_back(values_[store->getOperand(0)]);
    if (StoreQueue* queue = queue_for(leader)) {
        queue->push(rows_of(group), data, mask, tiles_.mask());
    } else if (is_in_rows) {
        memory.store(rows_of(group), data);
    } else if (group.is_transposed) {
        memory.store_interleaved(access, data);
    } else {
        memory.store(access, data);
    }
}

void MemoryOperations::select_atomic(const llvm::AtomicRMWInst& atomic, const LaneMask& mask) {
    const Operand operand = AtomicOperation::prepare(builder_, atomic, values_[atomic.getValOperand()]);
    const auto totals = llvm::find_if(
        held_.totals, [&](const PartialTotals& other) { return llvm::is_contained(other.plan().members, &atomic); });
    if (totals == held_.totals.end()) {
        values_.define(atomic, update_combined(atomic, operand, mask));
        return;
    }
    const Operand left_over = totals->add(access_of(atomic).address, operand, mask);
    if (totals->plan().may_miss_table)
        builder_.if_any(Test::is_set(left_over), [&] { update_combined(atomic, operand, {left_over}); });
}

Operand MemoryOperations::update_combined(const llvm::AtomicRMWInst& atomic, Operand operand, const LaneMask& mask) {
    const AtomicOperation operation(atomic.getOperation());
    const auto adding = [&](Operand amount) {
        return [&, amount](Operand old) { return operation.apply(builder_, old, amount); };
    };
    const Shape shape = divergence_.shape_of(atomic.getPointerOperand());
    const bool may_share = shape.is_uniform() || (!shape.has_known_stride() && !is_in_vpm(atomic));
    if (!plan_.combines_atomics || !may_share) return update(atomic, mask, adding(operand));
    if (!operation.can_combine()) {
        remarks_.combine_atomics.add(builder_.origin(), "not combined: each lane's exchange must see the one before");
        return update(atomic, mask, adding(operand));
    }
    remarks_.combine_atomics.add(builder_.origin(), shape.is_uniform() ? "all lanes share one update"
                                                                       : "lanes with one address share an update");
    if (shape.is_uniform()) {
        const Operand operands = operation.only_active(builder_, operand, mask);
        const Operand before = operation.running_total(builder_, operands);
        const Operand old = update(atomic, first_lanes(builder_, 1), adding(operation.total(builder_, operands)));
        return operation.apply(builder_, builder_.compute(Opcode::broadcast, old), before);
    }
    const Access access = access_of(atomic);
    const auto [before, last] = operation.find_sharing(builder_, access.address, operand, mask);
    const Operand old = through_own_rows(atomic.use_empty() ? last : mask)
                            .update_together(access, last, adding(operation.apply(builder_, before, operand)));
    return operation.apply(builder_, old, before);
}

Operand MemoryOperations::update(const llvm::Instruction& atomic, const LaneMask& mask, const Update& change) {
    const Access access = access_of(atomic);
    if (is_in_vpm(atomic)) return local_->memory.update(access, mask, change);
    const bool are_distinct =
        mask.count.is_constant(1) || (access.shape.has_known_stride() && access.shape.stride != 0);
    MemoryAccess memory = through_own_rows(mask);
    return plan_.combines_atomics && are_distinct ? memory.update_together(access, mask, change)
                                                  : memory.update_in_turn(access.address, change);
}

}  // namespace qpulab::select
