#pragma once

// A word that all lanes want takes a TMU as long as 16 different ones. The uniform stream gives it in no time, but only
// in order of address, and a jump to another address stalls.

#include <llvm/ADT/DenseMap.h>

#include <vector>

#include "compiler/mir/pass.h"
#include "compiler/select/cached_loads.h"
#include "compiler/select/kernel_facts.h"

namespace qpulab::select {

/// What is read from the stream where one load stands.
struct StreamStep {
    std::optional<std::uint32_t> seek;            ///< From the address of that load.
    std::vector<const llvm::Instruction*> words;  ///< Null for one that is skipped.
};

/// A loop that reads on from where its last pass stopped, so that only its preheader seeks.
struct StreamStart {
    const llvm::Value* pointer = nullptr;
    std::uint32_t offset = 0;
};

struct StreamPlan {
    /// For every load that the stream serves. One that an earlier step has read has an empty step.
    llvm::DenseMap<const llvm::Instruction*, StreamStep> steps;
    llvm::DenseMap<const llvm::BasicBlock*, StreamStart> starts;  ///< By preheader.
};

[[nodiscard]] StreamPlan plan_uniform_loads(const KernelFacts& facts, const LoadSet& cacheable_loads,
                                            mir::Remarks& remarks);

}  // namespace qpulab::select
