#include <llvm/IR/Instructions.h>
#include <llvm/Transforms/Utils/LoopUtils.h>

#include <algorithm>
#include <bit>

#include "compiler/frontend/frontend.h"
#include "compiler/middle/llvm_passes.h"
#include "compiler/middle/loop_analyses.h"
#include "compiler/middle/passes.h"
#include "compiler/middle/primitives.h"

namespace qpulab::middle {
namespace {

/// A guess that errs towards yes, since only speed depends on it.
bool may_differ_between_lanes(const llvm::Value* value, llvm::SmallPtrSetImpl<const llvm::Value*>& seen) {
    const auto* instruction = llvm::dyn_cast<llvm::Instruction>(value);
    if (instruction == nullptr || !seen.insert(value).second) return false;
    if (called_primitive(*value) == Primitive::lane || instruction->mayReadOrWriteMemory()) return true;
    return llvm::any_of(instruction->operands(),
                        [&](const llvm::Value* operand) { return may_differ_between_lanes(operand, seen); });
}

/// How many passes of the loop to make one.
unsigned passes_to_overlap(const llvm::Loop& loop, llvm::ScalarEvolution& evolution) {
    constexpr unsigned lookups_in_flight = 8;
    constexpr unsigned instructions_allowed = 96;
    constexpr unsigned most_passes = 4;
    const llvm::BasicBlock& body = *loop.getHeader();
    if (loop.getNumBlocks() != 1 || llvm::hasUnrollTransformation(&loop) != llvm::TM_Unspecified ||
        !evolution.hasLoopInvariantBackedgeTakenCount(&loop)) {
        return 1;
    }
    unsigned loads = 0;
    for (const llvm::Instruction& instruction : body) {
        const auto* load = llvm::dyn_cast<llvm::LoadInst>(&instruction);
        const unsigned space = load == nullptr ? unsigned{frontend::global_space} : load->getPointerAddressSpace();
        if (instruction.mayHaveSideEffects() || (space != frontend::global_space && space != frontend::constant_space))
            return 1;
        loads += load == nullptr ? 0 : 1;
    }
    llvm::SmallPtrSet<const llvm::Value*, 16> seen;
    if (loads == 0 || may_differ_between_lanes(body.getTerminator(), seen)) return 1;
    return std::bit_floor(
        std::min({most_passes, lookups_in_flight / loads, instructions_allowed / static_cast<unsigned>(body.size())}));
}

}  // namespace

void overlap_loads(llvm::Function& kernel) {
    // More would be far past the instruction cache, and each has scalar evolution forget all that follows it.
    constexpr std::size_t most_unrolled = 32;
    std::size_t marked = 0;
    {
        LoopAnalyses analyses(kernel);
        auto deepest_first = analyses.loops.getLoopsInPreorder();
        std::ranges::stable_sort(deepest_first, std::greater{}, &llvm::Loop::getLoopDepth);
        for (llvm::Loop* loop : deepest_first) {
            const unsigned passes = passes_to_overlap(*loop, analyses.evolution);
            if (passes <= 1) continue;
            llvm::addStringMetadataToLoop(loop, "llvm.loop.unroll.count", passes);
            if (++marked == most_unrolled) break;
        }
    }
    if (marked != 0)
        run_llvm_passes(kernel,
                        "loop-unroll<O2;no-partial;no-peeling;full-unroll-max=0>,loop(indvars),simplifycfg,early-cse");
}

}  // namespace qpulab::middle
