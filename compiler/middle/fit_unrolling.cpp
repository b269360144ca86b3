// A slice's instruction cache holds 512 instructions, and code that passes through it runs several times slower. A
// `#pragma unroll` with no count asks for speed, so it gets as many copies as fit; or all, where it has the other
// purpose of making a private array's indices constant.

#include <fmt/core.h>
#include <llvm/IR/Instructions.h>
#include <llvm/Transforms/Utils/LoopUtils.h>

#include "compiler/middle/loop_analyses.h"
#include "compiler/middle/passes.h"
#include "compiler/middle/target_costs.h"

namespace qpulab::middle {
namespace {

bool asks_for_all_passes(const llvm::Loop& loop) {
    return llvm::getBooleanLoopAttribute(&loop, "llvm.loop.unroll.enable") ||
           llvm::getBooleanLoopAttribute(&loop, "llvm.loop.unroll.full");
}

/// Once the loops within it are unrolled.
std::uint64_t size_of_pass(const llvm::Loop& loop, LoopAnalyses& analyses) {
    std::uint64_t size = 0;
    for (const llvm::BasicBlock* block : loop.blocks()) {
        if (analyses.loops.getLoopFor(block) != &loop) continue;
        for (const llvm::Instruction& instruction : *block) size += operations_of(instruction);
    }
    for (const llvm::Loop* inner : loop) {
        const std::uint64_t pass = size_of_pass(*inner, analyses);
        const std::uint64_t whole = pass * analyses.evolution.getSmallConstantTripCount(inner);
        const auto count = llvm::getOptionalIntLoopAttribute(inner, "llvm.loop.unroll.count");
        const bool is_whole = whole != 0 && !count && (asks_for_all_passes(*inner) || whole <= size_unrolled_unasked);
        size += is_whole ? whole : pass * count.value_or(1);
    }
    return size;
}

}  // namespace

void fit_unrolling(llvm::Function& kernel, const Remark& remark) {
    // Unrolling folds some of each pass away, so the first is above the cache's size. The second leaves room.
    constexpr std::uint64_t too_large = 900;
    constexpr std::uint64_t size_wanted = 240;
    LoopAnalyses analyses(kernel);
    for (const auto loops = analyses.loops.getLoopsInPreorder(); llvm::Loop * loop : llvm::reverse(loops)) {
        if (!asks_for_all_passes(*loop)) continue;
        const unsigned passes = analyses.evolution.getSmallConstantMaxTripCount(loop);
        const std::uint64_t size = size_of_pass(*loop, analyses);
        if (passes < 2 || passes * size <= too_large) continue;
        const llvm::Instruction& place = *loop->getHeader()->getFirstNonPHI();
        if (indexes_small_private_array(*loop)) {
            remark(place, "unrolled in full, past the size of the instruction cache, to keep an array in registers");
            continue;
        }
        unsigned copies = std::max<std::uint64_t>(size_wanted / size, 1);
        while (passes % copies != 0) --copies;
        loop->setLoopID(
            llvm::makePostTransformationMetadata(kernel.getContext(), loop->getLoopID(), {"llvm.loop.unroll."}, {}));
        llvm::addStringMetadataToLoop(loop, "llvm.loop.unroll.count", copies);
        remark(place, fmt::format("unrolled {0} at a time: all {1} iterations would overflow the instruction cache; "
                                  "'#pragma unroll {1}' insists",
                                  copies, passes));
    }
}

}  // namespace qpulab::middle
