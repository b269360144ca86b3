#include "compiler/middle/speculation.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>

#include "compiler/frontend/frontend.h"
#include "compiler/middle/aliasing.h"
#include "compiler/middle/primitives.h"
#include "compiler/middle/target_costs.h"

namespace qpulab::middle {
namespace {

llvm::SmallVector<const llvm::Value*, 2> objects_behind(const llvm::Value* pointer) {
    llvm::SmallVector<const llvm::Value*, 2> objects;
    llvm::getUnderlyingObjects(pointer, objects, nullptr, 0);
    return objects;
}

}  // namespace

Speculation::Speculation(llvm::Function& kernel) {
    for (const llvm::Instruction& instruction : llvm::instructions(kernel)) {
        if (!instruction.mayWriteToMemory()) continue;
        for (const llvm::Value* operand : instruction.operand_values()) {
            const llvm::Type* type = operand->getType();
            if (!type->isPointerTy() || type->getPointerAddressSpace() != frontend::global_space) continue;
            for (const llvm::Value* object : objects_behind(operand)) {
                const auto* argument = llvm::dyn_cast<llvm::Argument>(object);
                writes_unknown_buffer_ |= argument == nullptr || !is_distinct_buffer(*argument);
                written_.insert(object);
            }
        }
    }
}

llvm::Value* Speculation::read_only_object_of(const llvm::LoadInst& load) const {
    const unsigned space = load.getPointerAddressSpace();
    if (!load.isSimple() || (space != frontend::global_space && space != frontend::constant_space)) return nullptr;
    const auto objects = objects_behind(load.getPointerOperand());
    const auto is_read_only = [&](const llvm::Value* object) {
        return llvm::isa<llvm::Argument, llvm::GlobalVariable>(object) &&
               (space == frontend::constant_space || (!writes_unknown_buffer_ && !written_.contains(object)));
    };
    // The constants are only sure to have one word.
    const bool fits = load.getType()->getScalarSizeInBits() <= 32;
    return fits && !objects.empty() && llvm::all_of(objects, is_read_only) ? const_cast<llvm::Value*>(objects.front())
                                                                           : nullptr;
}

std::optional<Speculation::Cost> Speculation::cost_of(const llvm::BasicBlock& block) const {
    Cost cost;
    for (const llvm::Instruction& instruction :
         llvm::make_range(block.getFirstNonPHIIt(), block.getTerminator()->getIterator())) {
        const auto* load = llvm::dyn_cast<llvm::LoadInst>(&instruction);
        if (load != nullptr ? read_only_object_of(*load) == nullptr : !llvm::isSafeToSpeculativelyExecute(&instruction))
            return std::nullopt;
        cost.loads += load != nullptr ? 1 : 0;
        cost.operations += load != nullptr ? 3 : operations_per_component(instruction);
    }
    return cost;
}

void Speculation::make_harmless(llvm::Instruction& instruction, llvm::Value* is_wanted) const {
    instruction.dropUBImplyingAttrsAndMetadata();
    auto* load = llvm::dyn_cast<llvm::LoadInst>(&instruction);
    if (load == nullptr) return;
    llvm::IRBuilder<> builder(load);
    llvm::Value* spare = read_only_object_of(*load);
    // A buffer may be null. Reaching the constants as an offset from it keeps plain which buffer the load reads.
    if (llvm::isa<llvm::Argument>(spare)) {
        llvm::Value* constants = make_uniform(builder, {isa::UniformKind::constants_address});
        spare = builder.CreatePtrAdd(spare,
                                     builder.CreateSub(constants, builder.CreatePtrToInt(spare, builder.getInt32Ty())));
    }
    load->setAlignment(std::min(load->getAlign(), llvm::Align(4)));
    load->setOperand(0, builder.CreateSelect(is_wanted, load->getPointerOperand(), spare));
}

}  // namespace qpulab::middle
