#include "compiler/select/memory_operations.h"

#include <llvm/IR/Instructions.h>

#include "compiler/middle/primitives.h"

namespace qpulab::select {
namespace {

using namespace mir;
using llvm::AtomicRMWInst;

Operand apply(Builder& builder, AtomicRMWInst::BinOp operation, Operand old, Operand operand) {
    switch (operation) {
        case AtomicRMWInst::Add:
            return builder.add(old, operand);
        case AtomicRMWInst::Sub:
            return builder.sub(old, operand);
        case AtomicRMWInst::And:
            return builder.compute(Opcode::bit_and, old, operand);
        case AtomicRMWInst::Or:
            return builder.compute(Opcode::bit_or, old, operand);
        case AtomicRMWInst::Xor:
            return builder.compute(Opcode::bit_xor, old, operand);
        case AtomicRMWInst::Min:
            return builder.compute(Opcode::min, old, operand);
        case AtomicRMWInst::Max:
            return builder.compute(Opcode::max, old, operand);
        case AtomicRMWInst::UMin:
            return builder.select(Test::below(old, operand), old, operand);
        case AtomicRMWInst::UMax:
            return builder.select(Test::below(old, operand), operand, old);
        default:
            return operand;
    }
}

}  // namespace

bool MemoryOperations::select(const llvm::Instruction& instruction, const LaneMask& mask) {
    MemoryAccess memory(builder_, mask);
    const auto primitive = middle::called_primitive(instruction);
    if (const auto* load = llvm::dyn_cast<llvm::LoadInst>(&instruction)) {
        select_load(*load, memory);
    } else if (const auto* store = llvm::dyn_cast<llvm::StoreInst>(&instruction)) {
        select_store(*store, memory);
    } else if (const auto* atomic = llvm::dyn_cast<AtomicRMWInst>(&instruction)) {
        select_atomic(*atomic, memory);
    } else if (primitive == middle::Primitive::compare_exchange) {
        select_compare_exchange(instruction, memory);
    } else if (primitive == middle::Primitive::barrier) {
        tiles_.barrier(mask);
    } else if (primitive == middle::Primitive::fence) {
        builder_.perform(Opcode::wait_store);
    } else {
        return false;
    }
    return true;
}

// LLVM moves every constant offset out of its loop, though each then holds a register to save one addition. It is
// added again here, and `hoist-invariants`, which counts registers, decides.
Operand MemoryOperations::address_in(const llvm::Value* pointer) {
    const auto* step = llvm::dyn_cast<llvm::GetElementPtrInst>(pointer);
    if (step == nullptr || !step->hasAllConstantIndices()) return values_[pointer];
    const Operand base = address_in(step->getPointerOperand());
    return builder_.add(base, values_[step->getOperand(1)]);
}

Access MemoryOperations::access_to(const llvm::Value* pointer, const llvm::Type* type) {
    Access access{address_in(pointer), divergence_.shape_of(pointer),
                  type->isIntegerTy() ? type->getIntegerBitWidth() / 8 : 4};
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

void MemoryOperations::select_load(const llvm::LoadInst& load, MemoryAccess& memory) {
    const Access access = access_to(load.getPointerOperand(), load.getType());
    const bool is_signed = load.hasOneUser() && llvm::isa<llvm::SExtInst>(load.user_back());
    const Extension extension = is_signed ? Extension::sign : Extension::zero;
    if (const auto field = plan_.field_loads.find(&load); field != plan_.field_loads.end()) {
        const auto [kind, argument, offset] = field->second;
        const Operand word = builder_.uniform({kind, argument, offset & ~3U});
        values_.define(load, extract(builder_, word, Operand::constant(offset), access.size, extension));
    } else if (plan_.tmu_loads.contains(&load)) {
        if (memory.must_redirect_idle_lanes(access)) {
            remarks_.mirror_idle_lanes.add(builder_.origin(),
                                           "idle lanes are given another address: their own may be no good");
        }
        values_.define(load, memory.load_by_tmu(access, extension));
    } else {
        remarks_.selection.add(builder_.origin(),
                               "loaded by DMA: the TMU's caches would not see a store that may reach it");
        values_.define(load, memory.load_by_dma(access, extension));
    }
}

void MemoryOperations::select_store(const llvm::StoreInst& store, MemoryAccess& memory) {
    const auto found = plan_.store_groups.find(&store);
    const std::vector group = found == plan_.store_groups.end() ? std::vector{&store} : found->second;
    if (group.empty()) return;
    std::vector<Operand> data;
    data.reserve(group.size());
    for (const llvm::StoreInst* member : group) data.push_back(values_[member->getValueOperand()]);
    const Access access = access_to(group.front()->getPointerOperand(), store.getValueOperand()->getType());
    if (access.shape.kind > Shape::Kind::scaled) {
        remarks_.selection.add(builder_.origin(), "scattered store: each run of adjacent lanes takes a transfer");
    }
    memory.store(access, data);
}

void MemoryOperations::select_atomic(const AtomicRMWInst& atomic, MemoryAccess& memory) {
    const Operand operand = values_[atomic.getValOperand()];
    const Access access = access_to(atomic.getPointerOperand(), atomic.getType());
    values_.define(atomic, memory.update_atomically(access.address, [&](Operand old) {
        return apply(builder_, atomic.getOperation(), old, operand);
    }));
}

void MemoryOperations::select_compare_exchange(const llvm::Instruction& call, MemoryAccess& memory) {
    const Operand expected = values_[call.getOperand(1)];
    const Operand desired = values_[call.getOperand(2)];
    const Access access = access_to(call.getOperand(0), call.getType());
    values_.define(call, memory.update_atomically(access.address, [&](Operand old) {
        return builder_.select(Test::equal(old, expected), desired, old);
    }));
}

}  // namespace qpulab::select
