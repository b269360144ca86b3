#pragma once

#include <llvm/ADT/DenseMap.h>

#include "compiler/mir/builder.h"
#include "compiler/select/memory_layout.h"
#include "compiler/select/tile_loop.h"

namespace llvm {
class BasicBlock;
class BinaryOperator;
class CallInst;
class CmpInst;
class Instruction;
}  // namespace llvm

namespace qpulab::select {

/// Turns LLVM's values into machine IR's, and selects the instructions that touch no memory. They run in all lanes,
/// masked off or not. An i1 is all ones or zero.
class Values {
public:
    Values(mir::Builder& builder, const TileLoop& tiles, const MemoryLayout& layout)
        : builder_(builder), tiles_(tiles), layout_(layout) {}

    /// Zero stands for an undefined value.
    mir::Operand operator[](const llvm::Value* value);
    /// The same, for a use that gains from knowing that a value is undefined.
    mir::Operand or_undefined(const llvm::Value* value);
    /// What is known of a value without emitting code for it; else an operand that does not exist.
    [[nodiscard]] mir::Operand find(const llvm::Value* value) const;

    /// The test of an i1 that `user` reads. A comparison nearby is made again rather than read from a register.
    mir::Test test_of(const llvm::Value* condition, const llvm::Instruction& user);

    void define(const llvm::Value& value, mir::Operand operand) { operands_[&value] = operand; }
    void select(const llvm::Instruction& instruction);

private:
    mir::Operand compute(const llvm::Instruction& instruction);
    mir::Operand compute_logic(const llvm::BinaryOperator& operation);
    mir::Operand compute_call(const llvm::CallInst& call);
    mir::Operand address_of(const llvm::Value& object);
    mir::Operand name_test(const llvm::Instruction& instruction, const mir::Test& test);

    mir::Builder& builder_;
    const TileLoop& tiles_;
    const MemoryLayout& layout_;
    llvm::DenseMap<const llvm::Value*, mir::Operand> operands_;
    llvm::DenseMap<const llvm::Value*, mir::Test> tests_;
};

}  // namespace qpulab::select
