#include "compiler/select/kernel_facts.h"

#include <llvm/IR/Instructions.h>

#include "compiler/loop_estimate.h"
#include "compiler/middle/primitives.h"
#include "compiler/select/memory_layout.h"
#include "compiler/select/unit_costs.h"

namespace qpulab::select {
namespace {

constexpr double upkeep_of_a_loop = 8;

double instructions_for(const llvm::BasicBlock& block) {
    double count = 0;
    for (const llvm::Instruction& instruction : block) {
        if (llvm::isa<llvm::LoadInst>(instruction)) {
            count += accessed_bytes(instruction) == 4 ? 2 : 5;
        } else if (instruction.getOpcode() == llvm::Instruction::Mul || instruction.isTerminator()) {
            count += 4;
        } else if (!llvm::isa<llvm::CastInst, llvm::PHINode>(instruction)) {
            ++count;
        }
    }
    return count;
}

}  // namespace

bool MemoryEvent::is_load() const { return llvm::isa<llvm::LoadInst>(instruction); }

bool MemoryEvent::is_store() const { return llvm::isa<llvm::StoreInst>(instruction); }

bool MemoryEvent::is_plain() const { return (is_load() || is_store()) && !instruction->isVolatile(); }

bool MemoryEvent::is_contiguous() const {
    return footprint.size != 0 && shape == Shape::affine(footprint.size) && !is_private(accessed_pointer(*instruction));
}

KernelFacts::KernelFacts(const BlockOrder& blocks, const Divergence& shapes, llvm::ScalarEvolution& scalars,
                         const SourceMap& map)
    : order(blocks), divergence(shapes), evolution(scalars), sources(map) {
    for (Place place = 0; place < order.end(); ++place) {
        double work = instructions_for(order.block(place));
        for (const llvm::Loop* loop = order.loop_of(place);;
             loop = loop->getParentLoop(), work *= compiler::passes_of_a_loop) {
            work_.try_emplace(loop, upkeep_of_a_loop).first->second += work;
            if (loop == nullptr) break;
        }
        for (llvm::Instruction& instruction : order.block(place)) {
            if (middle::called_primitive(instruction) == middle::Primitive::tile) expected_qpus_ = isa::qpu_count;
            if (const llvm::Value* pointer = accessed_pointer(instruction)) {
                events_.push_back(
                    {&instruction, place, footprint_of(instruction, evolution), divergence.shape_of(pointer)});
            } else if (instruction.mayReadOrWriteMemory()) {
                events_.push_back({&instruction, place});
            }
        }
    }
}

}  // namespace qpulab::select
