#include "compiler/frontend/module_limits.h"

#include <fmt/core.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>

#include "compiler/frontend/frontend.h"
#include "compiler/frontend/limits.h"

namespace qpulab::frontend {
namespace {

/// LLVM obeys a count in `#pragma unroll`, whatever it costs.
void check_unrolling(const llvm::Loop& loop, std::size_t copies) {
    copies *= static_cast<unsigned>(std::max(llvm::getIntLoopAttribute(&loop, "llvm.loop.unroll.count", 1), 1));
    if (copies > max_unrolled_copies) {
        fail_at(*loop.getHeader()->getTerminator(),
                fmt::format("unrolling asks for {} copies of this loop; the limit is {}", copies, max_unrolled_copies));
    }
    for (const llvm::Loop* inner : loop) check_unrolling(*inner, copies);
}

/// Each word of a value becomes code of its own.
void check_values(const llvm::Instruction& instruction) {
    const auto check = [&](const llvm::Value* value) {
        llvm::Type* type = value->getType();
        if (type->getScalarSizeInBits() > max_integer_bits) {
            fail_at(instruction, fmt::format("an integer may have at most {} bits", max_integer_bits));
        }
        if (type->isSized() &&
            instruction.getDataLayout().getTypeStoreSize(type).getKnownMinValue() > max_value_bytes) {
            fail_at(instruction, fmt::format("a value may have at most {} bytes", max_value_bytes));
        }
    };
    check(&instruction);
    for (const llvm::Value* operand : instruction.operand_values()) check(operand);
}

}  // namespace

void check_limits(llvm::Module& module) {
    for (llvm::Function& function : module) {
        if (function.isDeclaration()) continue;
        for (const llvm::Instruction& instruction : llvm::instructions(function)) check_values(instruction);
        const llvm::DominatorTree dominators(function);
        for (const llvm::Loop* loop : llvm::LoopInfo(dominators)) check_unrolling(*loop, 1);
    }
}

}  // namespace qpulab::frontend
