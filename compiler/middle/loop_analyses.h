#pragma once

#include <llvm/Analysis/AssumptionCache.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/ScalarEvolution.h>
#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/IR/Dominators.h>

namespace qpulab::middle {

/// Scalar evolution and all that it stands on, for use outside a pass manager.
struct LoopAnalyses {
    explicit LoopAnalyses(llvm::Function& kernel)
        : dominators(kernel),
          loops(dominators),
          library(no_library),
          assumptions(kernel),
          evolution(kernel, library, assumptions, dominators, loops) {}

    llvm::DominatorTree dominators;
    llvm::LoopInfo loops;
    llvm::TargetLibraryInfoImpl no_library;
    llvm::TargetLibraryInfo library;
    llvm::AssumptionCache assumptions;
    llvm::ScalarEvolution evolution;
};

}  // namespace qpulab::middle
